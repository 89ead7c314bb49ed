# Uncertain local-to-global network. The backbone is tuned as HSAN's is.
extends: base.yaml
system: ulgn
network: {hidden_size: 768, layers: 2, caution: 1.0, divergence_weight: 0.01}
