"""CLUS: one over-sampled training set per k-means cluster, and a vote of the models trained on them."""

from imbcore_clus.clus import CLUS

__all__ = ["CLUS"]
