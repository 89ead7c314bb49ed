# The shipped chooser of passages, which serves every reader.
model: chooser
data:
  - {corpus: real}
  - {corpus: parallel, limit: 5000}
  - {corpus: written, limit: 7000}
  - {corpus: frames, options: {kind: sequel}}
  - {corpus: frames, options: {kind: other_story}}
  - {corpus: frames, options: {kind: statement}, limit: 800}
  - {corpus: wice}
  - {corpus: rumours_cued, limit: 1000}
translations:
  - {corpus: ntrex}
validation:
  as worded: [{corpus: real, split: validation, options: {wording: text}}]
  own words: [{corpus: real, split: validation, options: {wording: own}}]
  other language: [{corpus: real, split: validation, options: {wording: foreign}}]
  bare clause: [{corpus: real, split: validation, options: {events: bare}}]
  late verdict: [{corpus: real, split: validation, options: {events: late}}]
  five languages: [{corpus: parallel, split: validation, limit: 1000}]
  rumours: [{corpus: rumours, split: validation}]
ordinary:
  - {corpus: real, split: validation, options: {wording: text}, limit: 300}
  - {corpus: rumours, split: validation, limit: 200}
