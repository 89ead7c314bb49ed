# w/o tsk1
extends: full.yaml
config: {use_factuality_task: false}
