# w/o tsk2
extends: full.yaml
config: {use_hallucination_task: false}
