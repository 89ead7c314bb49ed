# Text-to-graph contrastive learning. The backbone is tuned as HSAN's is.
extends: base.yaml
system: code
network: {hidden_size: 768, layers: 2, augmentation: 0.2, temperature: 0.2, text_weight: 0.1, graph_weight: 0.1}
