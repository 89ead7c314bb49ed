# The source stage. It is not a recipe by itself.
config: {use_source_adapter: true}
source: {epochs: 2, learning_rate: 1.0e-4, backbone_learning_rate: 2.0e-5}
