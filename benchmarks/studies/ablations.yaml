# What the parts add that cannot be switched off after training.
recipe: recipes/experiments/mix.yaml
seeds: [0, 1, 2]
variants:
  Everything: []
  No distillation: [target.distillation=0, target.source_path_weight=0]
  No source stage: [source=null]
  No adapters or source stage:
    - source=null
    - config.use_shared_adapter=false
    - config.use_source_adapter=false
    - config.use_target_adapter=false
scored_on:
  Hard cases: {corpus: written, split: validation, options: {language: en, kind: hard}}
  Real text: {corpus: real, split: validation, options: {language: en, wording: text}, limit: 300}
