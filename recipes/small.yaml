# The shipped small model, for English. The default model is its teacher.
backbone: cross-encoder/nli-deberta-v3-xsmall
backbone_dropout: false
tuning: lora
config: {languages: [en], passage_tokens: 112, adapter_size: 64}

source:
  data: [{corpus: squad, split: validation, limit: 480}]
  passage_tokens: 64
  backbone_layers: 0
  learning_rate: 5.0e-4

target:
  teacher: default
  data:
    - {corpus: written, options: {language: en}}
    - {corpus: real, options: {language: en}}
    - {corpus: edited, options: {language: en}, limit: 120}
    - {corpus: rumour_headlines, limit: 400}
    - {corpus: rumours_cued}
  validation:
    - {corpus: written, split: validation, options: {language: en}, limit: 300}
  validate_every: 10000  # that is, at the end
  lowercase: 0.08
  backbone_learning_rate: 7.0e-4
  learning_rate: 7.0e-4
  distillation: 0.05
  evidence_weight: 0.3

calibration:
  - {corpus: written, split: validation, options: {language: en, kind: article}}
