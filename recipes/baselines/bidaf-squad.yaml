extends: [bidaf.yaml, ../paper/transfer.yaml]
source:
  data: [{corpus: squad, limit: 20000}]  # where the paper's Figure 4 finds the light readers at their best
  learning_rate: 1.0e-3
