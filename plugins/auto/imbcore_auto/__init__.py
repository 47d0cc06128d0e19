"""A learner that chooses for itself."""

from imbcore_auto.auto import Auto
from imbcore_auto.ridge import KernelRidge

__all__ = ["Auto", "KernelRidge"]
