# A plain fine-tuned classifier on the first token: HSAN's passages and backbone, and none of its layers.
backbone: cross-encoder/nli-MiniLM2-L6-H768
tuning: full
backbone_dropout: false

config:
  head: mch  # one logit for each label
  use_shared_adapter: false
  use_source_adapter: false
  use_target_adapter: false
  use_spans: false
  use_attribution: false

target:
  data:
    - {corpus: rumours}
  epochs: 2
  backbone_layers: 3
  backbone_learning_rate: 5.0e-5
  learning_rate: 1.0e-4
