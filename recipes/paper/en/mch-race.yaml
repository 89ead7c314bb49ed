extends: [mch.yaml, ../transfer.yaml]
source:
  data: [{corpus: race, limit: 15000}]
