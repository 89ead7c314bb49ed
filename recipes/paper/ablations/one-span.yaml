# Figure 5: vary config.num_spans.
extends: ../en/ext-squad.yaml
config: {num_spans: 1}
