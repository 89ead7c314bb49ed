extends: ext.yaml
config: {head: mch-sep}
