extends: ../en/ext-squad.yaml
config: {use_attention: false}
