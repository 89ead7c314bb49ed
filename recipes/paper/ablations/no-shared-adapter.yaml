extends: ../en/ext-squad.yaml
config: {use_shared_adapter: false}
