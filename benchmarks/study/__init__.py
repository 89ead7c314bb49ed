"""The papers' experiments, over a small frozen encoder."""
