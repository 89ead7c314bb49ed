extends: base.yaml
system: rmhan
network: {hidden_size: 256}
target: {learning_rate: 1.0e-3}
