extends: [mch.yaml, ../transfer.yaml]
source:
  data: [{corpus: dream}, {corpus: dream, split: validation}, {corpus: dream, split: test}]
