extends: [ext.yaml, ../transfer.yaml]
source:
  data: [{corpus: squad, limit: 15000}]
