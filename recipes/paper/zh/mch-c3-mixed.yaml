extends: [mch.yaml, ../transfer.yaml]
source:
  data: [{corpus: c3, options: {subset: m}}]
