# Figure 4: vary source.data.0.limit.
extends: ../en/ext-squad.yaml
source:
  data: [{corpus: squad, limit: 5000}]
