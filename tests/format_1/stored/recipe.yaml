backbone: backbone
precision: float32
config: {adapter_size: 8, num_heads: 2, max_event_tokens: 32}
lora: {rank: 2, alpha: 4}
calibration: []
target:
  data: [{path: rows.jsonl}]
  batch_size: 4
  checkpoint_every: 3
  learning_rate: 0.01
  backbone_learning_rate: 0.01
