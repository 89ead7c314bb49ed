# The frozen backbone stands in for word embeddings.
extends: base.yaml
system: gcnn
network: {hidden_size: 100, layers: 2, reach: 1}
tuning: adapters
target: {learning_rate: 1.0e-3}
