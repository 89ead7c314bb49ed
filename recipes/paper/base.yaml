# HSAN as the paper has it. The paper states no optimiser settings, ε, T or N_ft: those below are our choices.
tuning: full
config:
  prompt: paper
  passage_tokens: 512
  adapter_size: 768
  num_heads: 12
  num_spans: 2
  use_source_adapter: false  # only a source stage trains it: see transfer.yaml
  use_attribution: false
target:
  epochs: 10
  patience: 3
  holdout: 0.1
  learning_rate: 1.0e-4
  backbone_learning_rate: 2.0e-5
  backbone_layers: 4
  evidence_weight: 0.0  # the paper has no evidence labels
