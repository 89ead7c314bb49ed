# The frozen backbone stands in for word and character embeddings.
extends: base.yaml
system: qanet
network: {hidden_size: 128, heads: 8, embedding_convolutions: 4, model_convolutions: 2, model_blocks: 7}
tuning: adapters
target: {learning_rate: 5.0e-4}
