"""Encoders: from typed columns to the named features that a learner sees."""

from imbcore_encoders.standard import Standard

__all__ = ["Standard"]
