# What the baselines share with HSAN Ext: corpus, backbone, question, passage and schedule. It is not a recipe by itself.
extends: ../paper/en/ext.yaml
model: baseline
