# The shipped default model, for English, Chinese, Spanish, French and German.
backbone: MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7
backbone_dropout: false  # one pass does not overfit, and dropout is slow on a CPU
tuning: lora
config: {languages: [en, zh, es, fr, de], max_event_tokens: 192, passage_tokens: 96}

source:
  data:
    - {corpus: squad, split: validation, limit: 2000}
    - {corpus: cmrc2018, split: validation, limit: 1400}
  holdout: 0.03
  passage_tokens: 56
  backbone_layers: 0  # keeps what the backbone knows of entailment
  batch_size: 8
  learning_rate: 1.0e-3
  spectral_learning_rate: 2.0e-2

target: &target
  data:
    # Real text, model-labelled
    - {corpus: real, options: {wording: text}}
    - {corpus: real, options: {wording: own}}
    - {corpus: real, options: {wording: foreign}, limit: 2400}
    - {corpus: parallel, limit: 2400}
    # Real text, labelled by people
    - {corpus: chef, labels: [CT+, CT-], limit: 1500}
    - {corpus: guokr, labels: [CT+, CT-], limit: 700}
    - {corpus: wice}
    - {corpus: rumours_cued}
    - {corpus: rumours_cued, options: {wording: own}, limit: 600}
    - {corpus: rumours_cued, options: {wording: foreign}, limit: 400}
    - {corpus: rumour_headlines, limit: 800}
    # Written text
    - {corpus: frames}
    - {corpus: written, options: {kind: hard}, limit: 3600}
    - {corpus: written, options: {kind: late}, limit: 500}
  validation:
    - {corpus: real, split: validation, options: {batch: third}, limit: 100}
    - {corpus: frames, split: validation, limit: 50}
  min_passage_tokens: 56
  unrelated: 0.03
  lowercase: 0.04
  backbone_layers: 6  # the tagger reads the layers below
  batch_size: 12
  backbone_learning_rate: 7.0e-4
  learning_rate: 7.0e-4
  spectral_learning_rate: 1.0e-2
  warmup: 0.04
  distillation: 0.3
  source_path_weight: 0.2
  evidence_weight: 0.2
  attribution_weight: 0.2
  checkpoint_every: 100

# One pass leaves late verdicts and small events the weakest kinds, so real text gets a second, slower one.
refinement:
  <<: *target
  data:
    - {corpus: real, options: {events: late}, limit: 600}
    - {corpus: real_sequels, limit: 600}
    - {corpus: written, options: {kind: late}, limit: 300}
    - {corpus: real, options: {events: bare}, limit: 700}
    - {corpus: real, options: {events: side}, limit: 600}
    - {corpus: real, options: {events: main}, limit: 200}
    - {corpus: rumours_cued, limit: 450}
    - {corpus: chef, labels: [CT+, CT-], limit: 100}
    - {corpus: frames, limit: 800}
  validation: []
  backbone_learning_rate: 2.0e-4
  learning_rate: 2.0e-4
  spectral_learning_rate: 2.0e-3

# For `scan`. It depends on none of the other stages.
tagging:
  data:
    - {corpus: tagged}  # four times over: nothing else has every part, or Chinese event words
    - {corpus: tagged}
    - {corpus: tagged}
    - {corpus: tagged}
    - {corpus: ecb}
    - {corpus: polnear, limit: 160}
    - {corpus: uds_ih2, limit: 550}
    - {corpus: real_tagged, options: {batch: third}, limit: 1700}
    - {corpus: real_tagged, options: {events: bare}, limit: 900}
    - {corpus: frames_tagged, limit: 3200}
  validation:
    - {corpus: tagged, split: validation}
    - {corpus: ecb, split: validation, limit: 50}
    - {corpus: polnear, split: validation, limit: 12}
  epochs: 3
  learning_rate: 1.3e-3
  weight_decay: 0.05
  bias: {PS+: 0.5, Uu: -1}  # chosen on the dev set of UW
  checkpoint_every: 200

calibration:
  - {corpus: real, split: validation, options: {batch: third}, limit: 300}
  - {corpus: real, split: validation, options: {batch: fourth}, limit: 250}
  - {corpus: rumours, split: validation, limit: 300}
  - {corpus: chef, split: validation, labels: [CT+, CT-], limit: 50}
calibration_unrelated: 0.2
