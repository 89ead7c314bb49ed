extends: ../en/ext-squad.yaml
target: {distillation: 0.0}
