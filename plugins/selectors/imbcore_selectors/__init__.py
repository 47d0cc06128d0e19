"""Selectors: each says which rows matter, to any sampler that can use a selection."""

from imbcore_selectors import kmeans
from imbcore_selectors.cluster import Cluster
from imbcore_selectors.local import Borderline, Density
from imbcore_selectors.misclassified import Misclassified
from imbcore_selectors.support_vectors import SupportVectors

__all__ = ["Borderline", "Cluster", "Density", "Misclassified", "SupportVectors", "kmeans"]
