# Runs both stages on a tiny random backbone and the package's own examples. It checks a set-up; it judges badly.
backbone: tiny
tuning: full

source:
  data: [{corpus: written_questions, limit: 320}]
  validation: [{corpus: written_questions, split: validation, limit: 33}]
  learning_rate: 2.0e-3
  backbone_learning_rate: 2.0e-3

target:
  data: [{corpus: written, options: {kind: hard}, limit: 960}]
  validation: [{corpus: written, split: validation, options: {kind: hard}, limit: 101}]
  epochs: 2
  learning_rate: 2.0e-3
  backbone_learning_rate: 2.0e-3
  distillation: 0.1
