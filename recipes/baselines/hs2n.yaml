# Heterogeneous semantics-syntax fusion. The backbone is tuned as HSAN's is.
extends: base.yaml
system: hs2n
network: {hidden_size: 768, layers: 2}
