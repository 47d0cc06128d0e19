"""Over-samplers."""

from imbcore_oversampling.moves import ExtrapolatingSMOTE, ReachingSMOTE
from imbcore_oversampling.polynom_fit import PolynomFit
from imbcore_oversampling.presets import ADASYN, SVMSMOTE, BorderlineSMOTE, KMeansSMOTE, ProWSyn
from imbcore_oversampling.proximity import Proximity
from imbcore_oversampling.random_over import RandomOverSampler
from imbcore_oversampling.rose import ROSE
from imbcore_oversampling.smote import SMOTE

__all__ = [
    "ADASYN",
    "ROSE",
    "SMOTE",
    "SVMSMOTE",
    "BorderlineSMOTE",
    "ExtrapolatingSMOTE",
    "KMeansSMOTE",
    "PolynomFit",
    "ProWSyn",
    "Proximity",
    "RandomOverSampler",
    "ReachingSMOTE",
]
