extends: [ext.yaml, ../transfer.yaml]
source:
  data: [{corpus: newsqa, limit: 15000}]
