# Fine-tune the shipped model on your own labelled table:
#   hsan train recipes/finetune.yaml --output-dir my-model data_dir=my-table.csv
start_from: default
tuning: lora

target:
  data: [{corpus: table}]
  holdout: 0.15
  epochs: 3
  patience: 2
  learning_rate: 1.0e-4
  backbone_learning_rate: 1.0e-4
