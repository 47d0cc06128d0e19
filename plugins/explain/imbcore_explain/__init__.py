"""Why a row has its probability, and what drives a model, in the user's own columns."""

from typing import Any

import imbcore
from imbcore_explain.effects import Effect, effects
from imbcore_explain.explanation import Explanation, explain
from imbcore_explain.game import Game, Points

__all__ = ["Effect", "Explanation", "Game", "Points", "effects"]


@imbcore.hookimpl
def imbcore_explain(model: Any, X: Any, label: Any, background: Any) -> Explanation:
    return explain(model, X, label, background)
