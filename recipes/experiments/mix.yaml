# The small model's recipe without its teacher or its tagger, on a sample of its data.
extends: ../small.yaml
source:
  data: [{corpus: squad, split: validation, limit: 1000}]
target:
  data:
    - {corpus: real, options: {language: en, wording: text}, limit: 1200}
    - {corpus: real, options: {language: en, wording: own}, limit: 600}
    - {corpus: frames, options: {language: en}, limit: 1200}
    - {corpus: written, options: {language: en, kind: hard}, limit: 600}
refinement: null
tagging: null
calibration: []
