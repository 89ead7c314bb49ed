extends: ../en/ext-squad.yaml
config: {use_target_adapter: false}
