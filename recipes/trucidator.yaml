# The shipped Trucidator, over the shipped default model.
model: trucidator
reader: default
backend: auto
precision: float32
config: {use_states: false}
beta: 1.0
alpha: 1.0
# The reader has seen the train claims, and is far surer of them than of new text.
held_out:
  - {corpus: rumours, split: validation, limit: 220}
variants: 4
stories:
  - {corpus: rumours}
  - {corpus: ecb_stories}
  - {corpus: news_zh, limit: 60}
forgeries: 100
rewrites:
  - {corpus: rumour_rewrites}
summaries:
  - {corpus: qags, options: {subset: cnndm}, limit: 160}
  - {corpus: qags, options: {subset: xsum}, limit: 60}
scenarios: 800
target:
  data:
    - {corpus: rumours}
  epochs: 12
  batch_size: 32
  learning_rate: 5.0e-3
  checkpoint_every: 200
