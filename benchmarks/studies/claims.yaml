# HSAN's three claims, on the rumours corpus.
recipe: recipes/experiments/rumours.yaml
seeds: [0, 1, 2]
variants:
  Ext: []
  Mch: [config.head=mch]
  Ext after SQuAD:
    - "source={data: [{corpus: squad, split: validation, limit: 1200}], passage_tokens: 80}"
    - source.backbone_layers=4
    - source.backbone_learning_rate=1.0e-4
  Plain classifier:
    - config.head=mch
    - config.prompt=pair
    - config.use_shared_adapter=false
    - config.use_source_adapter=false
    - config.use_target_adapter=false
scored_on:
  rumours, test: {corpus: rumours, split: test}
