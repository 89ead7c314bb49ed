# The shipped default model, for English and Chinese.
backbone: MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7
backbone_dropout: false  # so few passes do not overfit, and dropout is slow on a CPU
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
    - {corpus: written, options: {batch: first, kind: news}}
    - {corpus: written, options: {batch: first, kind: news, language: en, events: main}}
    - {corpus: written, options: {batch: first, kind: hard}}
    - {corpus: written, options: {batch: first, kind: late}, limit: 800}
    - {corpus: real, options: {batch: first}}
    - {corpus: edited, limit: 240}
    - {corpus: rumour_headlines, limit: 500}
    - {corpus: rumours_cued}
  validation:
    - {corpus: written, split: validation, options: {batch: first}, limit: 160}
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

# The second batch, on longer passages, with part of the first again.
refinement:
  data:
    - {corpus: written, options: {batch: second}}
    - {corpus: real, options: {batch: second}}
    - {corpus: written, options: {batch: first, kind: hard}, limit: 2600}
    - {corpus: written, options: {batch: first, kind: late}, limit: 900}
    - {corpus: written, options: {batch: first, kind: news}, limit: 500}
    - {corpus: real, options: {batch: first}, limit: 700}
    - {corpus: rumours_cued, limit: 400}
  passage_tokens: 160
  lowercase: 0.08
  backbone_layers: 8
  backbone_learning_rate: 3.0e-4
  learning_rate: 3.0e-4
  distillation: 0.02
  evidence_weight: 0.3
  checkpoint_every: 20

calibration:
  - {corpus: written, split: validation, options: {kind: article}}
  - {corpus: written, split: validation, options: {kind: hard}, limit: 300}
  - {corpus: real, split: validation, limit: 150}
