extends: ../en/ext-squad.yaml
config: {use_source_adapter: false}
