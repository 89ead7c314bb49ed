# Also called Att_2+LSTM. The frozen backbone stands in for word embeddings.
extends: base.yaml
system: lstm-attn
network: {hidden_size: 100, layers: 2}
tuning: adapters
target: {learning_rate: 1.0e-3}
