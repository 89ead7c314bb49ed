# A plain fine-tuned classifier on the first token: HSAN's passages and backbone, and none of its layers.
backbone: cross-encoder/nli-MiniLM2-L6-H768
tuning: full

config:
  head: mch  # one logit for each label
  use_shared_adapter: false
  use_source_adapter: false
  use_target_adapter: false
  use_spans: false

target:
  data:
    - {corpus: rumours}
  validation:
    - {corpus: rumours, split: validation}
  epochs: 2
  backbone_layers: 6  # all but the embeddings
  backbone_learning_rate: 3.0e-5
  learning_rate: 1.0e-4
