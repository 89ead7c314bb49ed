# The paper's Ext model without transfer, shrunk to what one CPU core trains in two minutes.
extends: ../paper/en/ext.yaml
backbone: sentence-transformers/all-MiniLM-L6-v2
backbone_dropout: false
config: {passage_tokens: 80, adapter_size: 128, num_heads: 4}
target:
  data: [{corpus: rumours}]
  holdout: 0
  epochs: 2
  learning_rate: 5.0e-4
  backbone_learning_rate: 1.5e-4
calibration: []
