# The shipped Trucidator, over the shipped default model.
model: trucidator
reader: default
backend: auto
precision: float32
config: {use_states: false}
keep: 0.8
agreeing:
  - {corpus: written, options: {kind: hard}, limit: 160}
target:
  data:
    - {corpus: rumours}
    - {corpus: rumours, split: validation}
  epochs: 40
  learning_rate: 3.0e-3
  checkpoint_every: 200
