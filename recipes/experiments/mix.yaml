# The small model's recipe without its teacher, on a sample of each part of the data.
extends: ../small.yaml
target:
  teacher: null
  data:
    - {corpus: written, options: {language: en, kind: news}, limit: 800}
    - {corpus: written, options: {language: en, kind: hard}, limit: 640}
    - {corpus: written, options: {language: en, kind: late}, limit: 160}
    - {corpus: real, options: {language: en}, limit: 480}
    - {corpus: edited, options: {language: en}, limit: 80}
    - {corpus: rumour_headlines, limit: 120}
    - {corpus: rumours_cued, limit: 280}
  passage_tokens: 80
  backbone_layers: 8
calibration: []
