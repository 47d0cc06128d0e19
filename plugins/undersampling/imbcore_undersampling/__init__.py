"""Under-samplers and cleaners, and SMOTE followed by a cleaner."""

from imbcore_undersampling.centroids import ClusterCentroids
from imbcore_undersampling.combined import SMOTEENN, SMOTETomek
from imbcore_undersampling.condensing import CondensedNearestNeighbour, OneSidedSelection
from imbcore_undersampling.editing import AllKNN, EditedNearestNeighbours, RepeatedEditedNearestNeighbours
from imbcore_undersampling.hardness import InstanceHardnessThreshold
from imbcore_undersampling.ncr import NeighbourhoodCleaningRule
from imbcore_undersampling.nearmiss import NearMiss
from imbcore_undersampling.random_under import RandomUnderSampler
from imbcore_undersampling.tomek import TomekLinks

__all__ = [
    "SMOTEENN",
    "AllKNN",
    "ClusterCentroids",
    "CondensedNearestNeighbour",
    "EditedNearestNeighbours",
    "InstanceHardnessThreshold",
    "NearMiss",
    "NeighbourhoodCleaningRule",
    "OneSidedSelection",
    "RandomUnderSampler",
    "RepeatedEditedNearestNeighbours",
    "SMOTETomek",
    "TomekLinks",
]
