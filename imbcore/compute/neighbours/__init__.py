"""The exact neighbour queries that all plugins share."""

from imbcore.compute.neighbours.space import Neighbours, Space

__all__ = ["Neighbours", "Space"]
