# With the source stage of HSAN Ext. For multiple choice: config.head=mch-sep source.data.0.corpus=race
extends: [base.yaml, ../paper/transfer.yaml]
system: bert-mrc
network: {hidden_size: 768, layers: 2}
source:
  data: [{corpus: squad, limit: 15000}]
