"""The feature axis: a token's vector on its way from the embedding to the unpacked output."""

from seqviz.figures.features.scene import embedding_scene, features_scene

__all__ = ["embedding_scene", "features_scene"]
