"""A finished comparison, for people and for programs."""

from typing import Any

import numpy as np

from imbcore_compare import statistics
from imbcore_compare.methods import Method
from imbcore_compare.ranking import Ranking
from imbcore_compare.verdict import verdict


class Comparison(Ranking):
    """What `compare` returns."""

    def verdict(self, data_arguments: str = "DATA") -> str:
        """One sentence: what wins, whether the difference is real, and the command that trains it."""
        return verdict(self, data_arguments)

    def as_document(self, data_arguments: str = "DATA") -> dict[str, Any]:
        """What `--json` prints."""
        many = len(self.data_names) > 1
        return {
            "results": [self._result(data, method) for data in self.data_names for method in self.methods],
            "metric": self.metric,
            "ranks": self.ranks,
            "friedman": self.friedman,
            "test": "wilcoxon" if many else "corrected-t",
            "control": self.control,
            "pairs": [{**pair._asdict(), "significant": pair.is_real} for pair in self.pairs],
            "cells": {"total": sum(map(len, self.cells.values())), "reused": self.reused},
            "verdict": self.verdict(data_arguments),
        }

    def _result(self, data: str, method: Method) -> dict[str, Any]:
        result: dict[str, Any] = {"data": data, "method": method.name, "baseline": method.is_baseline, "metrics": {}}
        if not (evaluation := self.evaluation(data, method.name)):
            return result | {"error": self.error(data, method.name)}
        for name, score in evaluation.metrics.items():
            interval = statistics.interval(np.array(score.folds), self.test_shares[data])
            bounded = None if interval is None else np.clip(interval, *self.measures[name].bounds).tolist()
            result["metrics"][name] = score.summary() | {"interval": bounded}
        return result | {"seconds": sum(fold.seconds for fold in evaluation.folds)}

    def __repr__(self) -> str:
        return self.verdict()
