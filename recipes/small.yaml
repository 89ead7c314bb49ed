# The shipped small model, for English. The default model is its teacher.
backbone: cross-encoder/nli-deberta-v3-xsmall
backbone_dropout: false
tuning: lora
config: {languages: [en], passage_tokens: 96, adapter_size: 64}

source:
  data: [{corpus: squad, split: validation, limit: 2000}]
  passage_tokens: 56
  backbone_layers: 0
  batch_size: 8
  learning_rate: 1.0e-3
  spectral_learning_rate: 2.0e-2

target: &target
  data:
    - {corpus: real, options: {language: en, wording: text}}
    - {corpus: real, options: {language: en, wording: own}}
    - {corpus: parallel, options: {language: en, wording: text}}
    - {corpus: parallel, options: {language: en, wording: own}}
    - {corpus: rumours_cued, options: {language: en}}
    - {corpus: rumour_headlines, options: {language: en}, limit: 600}
    - {corpus: frames, options: {language: en}}
    - {corpus: written, options: {language: en, kind: hard}, limit: 2400}
    - {corpus: written, options: {language: en, kind: late}, limit: 400}
  min_passage_tokens: 48
  unrelated: 0.03
  lowercase: 0.04
  backbone_layers: 6  # the tagger reads the layers below
  batch_size: 12
  backbone_learning_rate: 1.0e-3
  learning_rate: 1.0e-3
  spectral_learning_rate: 1.0e-2
  distillation: 0.3
  source_path_weight: 0.2
  evidence_weight: 0.2
  attribution_weight: 0.2
  checkpoint_every: 100

refinement:
  <<: *target
  teacher: default
  data:
    - {corpus: real, options: {language: en, wording: text}, limit: 600}
    - {corpus: real, options: {language: en, wording: own}, limit: 300}
    - {corpus: real_sequels, options: {language: en, wording: text}, limit: 400}
    - {corpus: written, options: {language: en, kind: late}, limit: 300}
    - {corpus: rumours_cued, options: {language: en, wording: own}, limit: 300}
    - {corpus: frames, options: {language: en}, limit: 300}
  backbone_learning_rate: 3.0e-4
  learning_rate: 3.0e-4
  spectral_learning_rate: 3.0e-3

# For `scan`. It depends on none of the other stages.
tagging:
  size: 192
  data:
    - {corpus: tagged, options: {language: en}}
    - {corpus: tagged, options: {language: en}}
    - {corpus: tagged, options: {language: en}}
    - {corpus: ecb}
    - {corpus: polnear, limit: 150}
    - {corpus: uds_ih2, limit: 550}
    - {corpus: real_tagged, options: {language: en, batch: third}, limit: 1200}
    - {corpus: real_tagged, options: {language: en, events: bare}, limit: 400}
    - {corpus: frames_tagged, options: {language: en}, limit: 1800}
  validation:
    - {corpus: tagged, split: validation, options: {language: en}}
    - {corpus: ecb, split: validation, limit: 50}
    - {corpus: polnear, split: validation, limit: 12}
  epochs: 4
  learning_rate: 1.5e-3
  weight_decay: 0.05
  bias: {PS+: 0.5, Uu: -1}  # chosen on the dev set of UW
  checkpoint_every: 200

calibration:
  - {corpus: real, split: validation, options: {language: en, batch: third, wording: text}, limit: 200}
  - {corpus: real, split: validation, options: {language: en, batch: third, wording: own}, limit: 200}
  - {corpus: real, split: validation, options: {language: en, batch: fourth, wording: text}, limit: 200}
  - {corpus: rumours, split: validation, limit: 300}
calibration_unrelated: 0.2
