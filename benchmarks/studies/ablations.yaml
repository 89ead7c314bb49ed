# What the adapters, the source stage, the backbone and each part of the data add.
recipe: recipes/experiments/mix.yaml
seeds: [0]
variants:
  Everything, on DeBERTa-xsmall: []
  Backbone MiniLM2: [backbone=cross-encoder/nli-MiniLM2-L6-H768]
  No adapters or source stage:
    - source=null
    - config.use_shared_adapter=false
    - config.use_source_adapter=false
    - config.use_target_adapter=false
  No source stage: [source=null]
  No written news: [target.data.0.limit=0]
  No hard or late cases: [target.data.1.limit=0, target.data.2.limit=0]
  No real articles: [target.data.3.limit=0]
  No rumours or edited statements: [target.data.4.limit=0, target.data.5.limit=0, target.data.6.limit=0]
scored_on:
  Articles: {corpus: written, split: validation, options: {language: en, kind: article}, limit: 150}
  Hard cases: {corpus: written, split: validation, options: {language: en, kind: hard}}
  Real text: {corpus: real, split: validation, options: {language: en}, limit: 200}
  Rumours: {corpus: rumours, split: validation, limit: 150}
