extends: ../base.yaml
backbone: google-bert/bert-base-chinese
config: {head: ext}
target:
  data: [{corpus: table, path: corpora/exdlef/zh.jsonl}]
