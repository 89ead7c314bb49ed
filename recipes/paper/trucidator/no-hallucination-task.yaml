# w/o tsk2: no hallucination loss, within a document or across the cluster
extends: full.yaml
config: {use_hallucination_task: false}
alpha: 0.0
