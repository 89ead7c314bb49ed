extends: ../base.yaml
backbone: google-bert/bert-base-uncased
config: {head: ext}
target:
  data: [{corpus: table, path: corpora/exdlef/en.jsonl}]
