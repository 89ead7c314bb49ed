# The frozen backbone stands in for word and character embeddings.
extends: base.yaml
system: bidaf
network: {hidden_size: 200, modeling_layers: 2, end_layers: 1, dropout: 0.2}
tuning: adapters
target: {learning_rate: 1.0e-3}
