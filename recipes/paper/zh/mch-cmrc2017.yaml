extends: [mch.yaml, ../transfer.yaml]
source:
  data: [{corpus: cmrc2017, limit: 15000}]
