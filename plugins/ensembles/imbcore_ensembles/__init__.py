"""Ensemble schemes, each over any sampler and any learner."""

from imbcore_ensembles.boost import Boost
from imbcore_ensembles.cascade import BalanceCascade
from imbcore_ensembles.class_weight import ClassWeight
from imbcore_ensembles.presets import BalancedForest, EasyEnsemble, RUSBoost, SMOTEBagging, SMOTEBoost, UnderBagging
from imbcore_ensembles.self_paced import SelfPaced
from imbcore_ensembles.vote import Vote

__all__ = [
    "BalanceCascade",
    "BalancedForest",
    "Boost",
    "ClassWeight",
    "EasyEnsemble",
    "RUSBoost",
    "SMOTEBagging",
    "SMOTEBoost",
    "SelfPaced",
    "UnderBagging",
    "Vote",
]
