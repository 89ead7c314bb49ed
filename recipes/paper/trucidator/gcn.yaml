# The plain GCN baseline: no graph within a document, and no hallucination loss at all.
extends: no-mild.yaml
alpha: 0.0
