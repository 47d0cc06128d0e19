"""A table of points that a person can add up."""

from imbcore_scorecard.scorecard import Scorecard

__all__ = ["Scorecard"]
