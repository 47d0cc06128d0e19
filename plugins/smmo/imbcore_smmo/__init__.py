"""SMMO: over-sample the minority rows that bagged locally weighted regression gets wrong."""

from imbcore_smmo.lwlr import LWLR
from imbcore_smmo.samplers import SMMO, DistanceSMOTE

__all__ = ["LWLR", "SMMO", "DistanceSMOTE"]
