"""The Dynamic Smote Hybrid Multi Layer Perceptron, its baselines and its extensions."""

from imbcore_dshmlp.dshmlp import DSHMLP
from imbcore_dshmlp.dynamic import Dynamic
from imbcore_dshmlp.hmlp import HMLP
from imbcore_dshmlp.pareto import ParetoHMLP
from imbcore_dshmlp.threshold_moving import ThresholdMoving

__all__ = ["DSHMLP", "HMLP", "Dynamic", "ParetoHMLP", "ThresholdMoving"]
