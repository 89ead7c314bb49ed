extends: ../en/ext-squad.yaml
config: {use_spectral: false}
