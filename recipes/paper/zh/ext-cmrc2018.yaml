extends: [ext.yaml, ../transfer.yaml]
source:
  data: [{corpus: cmrc2018}]
