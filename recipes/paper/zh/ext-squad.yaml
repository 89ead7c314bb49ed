extends: [ext.yaml, ../transfer.yaml]
source:
  data: [{corpus: chinese_squad, limit: 15000}]
