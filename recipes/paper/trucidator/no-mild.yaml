# w/o MILD
extends: full.yaml
config: {use_document_graph: false}
