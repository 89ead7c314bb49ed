extends: ext.yaml
config: {head: mch}
