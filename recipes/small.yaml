# The shipped small model, for English. The default model is its teacher.
backbone: cross-encoder/nli-deberta-v3-xsmall
backbone_dropout: false
tuning: lora
config: {languages: [en], passage_tokens: 104, adapter_size: 64}

source:
  data: [{corpus: squad, split: validation, limit: 320}]
  passage_tokens: 64
  backbone_layers: 0
  learning_rate: 5.0e-4

target:
  teacher: default
  data:
    - {corpus: written, options: {language: en, kind: news, events: main}}
    - {corpus: written, options: {language: en, kind: news, events: side}, limit: 700}
    - {corpus: written, options: {language: en, kind: hard}, limit: 3400}
    - {corpus: written, options: {language: en, kind: late}, limit: 400}
    - {corpus: real, options: {language: en}, limit: 1400}
    - {corpus: rumour_headlines, limit: 200}
    - {corpus: rumours_cued, limit: 400}
  lowercase: 0.08
  backbone_learning_rate: 7.0e-4
  learning_rate: 7.0e-4
  distillation: 0.05
  evidence_weight: 0.3

calibration:
  - {corpus: written, split: validation, options: {language: en, kind: article}}
  - {corpus: written, split: validation, options: {language: en, kind: hard}, limit: 200}
  - {corpus: real, split: validation, options: {language: en}, limit: 150}
