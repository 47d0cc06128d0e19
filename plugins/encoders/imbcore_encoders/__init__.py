"""Encoders: from typed columns to the named features that a learner sees.

The others are imported from their own modules, so that a table of numbers loads nothing for levels or text.
"""

from imbcore_encoders.adaptive import Adaptive
from imbcore_encoders.standard import Standard

__all__ = ["Adaptive", "Standard"]
