# The small model's recipe without its teacher, on a sample of each part of the data.
extends: ../small.yaml
tagging: null
source:
  data: [{corpus: squad, split: validation, limit: 240}]
target:
  teacher: null
  data:
    - {corpus: written, options: {language: en, kind: news}, limit: 900}
    - {corpus: written, options: {language: en, kind: hard}, limit: 700}
    - {corpus: written, options: {language: en, kind: late}, limit: 160}
    - {corpus: real, options: {language: en}, limit: 480}
    - {corpus: edited, options: {language: en}, limit: 80}
    - {corpus: rumour_headlines, limit: 120}
    - {corpus: rumours_cued, limit: 280}
  max_steps: 110  # the same for every variant
  passage_tokens: 64
  backbone_layers: 4
  backbone_learning_rate: 1.0e-3
calibration: []
