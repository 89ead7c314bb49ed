# The shipped default model, for English and Chinese.
backbone: MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7
backbone_dropout: false  # one pass does not overfit, and dropout is slow on a CPU
tuning: lora

source:
  data:
    - {corpus: squad, split: validation, limit: 320}
    - {corpus: cmrc2018, split: validation, limit: 320}
  passage_tokens: 64
  backbone_layers: 0  # keeps what the backbone knows of entailment
  learning_rate: 5.0e-4

target:
  data:
    - {corpus: written, options: {kind: news}}
    - {corpus: written, options: {kind: news, language: en, events: main}}
    - {corpus: written, options: {kind: hard}}
    - {corpus: written, options: {kind: late}, limit: 800}
    - {corpus: real}
    - {corpus: edited, limit: 240}
    - {corpus: rumour_headlines, limit: 500}
    - {corpus: rumours_cued}
  validation:
    - {corpus: written, split: validation, limit: 160}
    - {corpus: real, split: validation, limit: 80}
  passage_tokens: 96
  lowercase: 0.08
  backbone_layers: 8
  backbone_learning_rate: 4.0e-4
  learning_rate: 5.0e-4
  distillation: 0.05
  evidence_weight: 0.3
  validate_every: 300
  checkpoint_every: 20

calibration: []
