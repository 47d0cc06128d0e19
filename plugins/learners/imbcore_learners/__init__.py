"""The usual classifiers, with scikit-learn's parameters. Name any other by its import path."""

from imbcore_learners.boosting import Boosting
from imbcore_learners.bounded_logistic import fit_with_signs
from imbcore_learners.ensemble import TreeEnsemble
from imbcore_learners.knn import KNN
from imbcore_learners.logistic import Logistic
from imbcore_learners.mlp import MLP
from imbcore_learners.naive_bayes import NaiveBayes
from imbcore_learners.oblivious import ObliviousBoosting
from imbcore_learners.outliers import clip_outliers
from imbcore_learners.trees import ExtraTrees, Forest, Tree

__all__ = [
    "KNN",
    "MLP",
    "Boosting",
    "ExtraTrees",
    "Forest",
    "Logistic",
    "NaiveBayes",
    "ObliviousBoosting",
    "Tree",
    "TreeEnsemble",
    "clip_outliers",
    "fit_with_signs",
]
