extends: ../en/ext-squad.yaml
config: {use_hygat: false}
