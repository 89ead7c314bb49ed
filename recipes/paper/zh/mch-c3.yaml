extends: [mch.yaml, ../transfer.yaml]
source:
  data: [{corpus: c3, limit: 6013}]
