# Trucidator at the paper's settings, on a corpus that `hsan dataset factualusion` built.
# The reader gives token states alone. For a plain BERT, train one with paper/en/mch.yaml on other documents.
model: trucidator
reader: default
config:
  hidden_size: 768
  dropout: 0.5
  use_scores: false
  use_speakers: false
  weigh_witnesses: false
  merge_duplicates: false
  align_events: false
alpha: 0.5
beta: 0.3
target:
  data: [{corpus: table, path: corpora/factualusion}]
  holdout: 0.1
  epochs: 30
  patience: 5
  learning_rate: 2.0e-5
