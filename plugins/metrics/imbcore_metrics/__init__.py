"""Metrics for two classes and for many."""

from imbcore_metrics.decisions import (
    F1,
    IBA,
    MCC,
    Accuracy,
    BalancedAccuracy,
    FBeta,
    GMean,
    MacroMAE,
    MinSensitivity,
    Precision,
    Recall,
    Specificity,
)
from imbcore_metrics.probabilities import Brier, LogLoss
from imbcore_metrics.rankings import AveragePrecision, PrecisionAt, RocAuc

__all__ = [
    "F1",
    "IBA",
    "MCC",
    "Accuracy",
    "AveragePrecision",
    "BalancedAccuracy",
    "Brier",
    "FBeta",
    "GMean",
    "LogLoss",
    "MacroMAE",
    "MinSensitivity",
    "Precision",
    "PrecisionAt",
    "Recall",
    "RocAuc",
    "Specificity",
]
