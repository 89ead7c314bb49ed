# The [CLS] classifier on equal terms: it differs from the paper's HSAN only in what lies above the backbone.
extends: base.yaml
system: cls
network: {hidden_size: 768}
