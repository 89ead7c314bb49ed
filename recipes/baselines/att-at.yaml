# Att_2+AT differs from LSTM-Attn in its loss alone.
extends: lstm-attn.yaml
system: att-at
network: {epsilon: 0.02}
