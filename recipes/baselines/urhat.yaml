# Uncertain relational hypergraph attention. The backbone is tuned as HSAN's is.
extends: base.yaml
system: urhat
network: {hidden_size: 768, layers: 2, caution: 1.0, divergence_weight: 0.01}
