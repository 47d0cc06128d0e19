"""Under-sampling by Stochastic Diffusion Search, and its baseline by full distance."""

from imbcore_sds.euclidean import EuclideanUnderSampler
from imbcore_sds.sds import SDSUnderSampler

__all__ = ["EuclideanUnderSampler", "SDSUnderSampler"]
