extends: ../en/ext-squad.yaml
config: {use_spans: false}
