"""A finished comparison, for people and for programs."""

from typing import Any

import attrs
import numpy as np

from imbcore.components import TextTable
from imbcore.pipeline import Displayed
from imbcore_compare import statistics, tables
from imbcore_compare.methods import Method
from imbcore_compare.ranking import Ranking
from imbcore_compare.verdict import verdict


@attrs.frozen(eq=False, repr=False, kw_only=True)
class Comparison(Ranking, Displayed):
    """What `compare` returns. It prints as its verdict.

    Attributes
    ----------
    ranks
        Each method's mean rank over the data sets, the best first.
    pairs
        The tested pairs of methods, each with `better`, `worse`, the adjusted `p` and `is_significant`.
    friedman
        With several data sets, the p-value that all methods rank alike.
    reused
        How many cells came from the `results` folder.
    """

    data_arguments: str = "DATA"
    """What stands for the data in the suggested command."""

    def verdict(self, data_arguments: str | None = None) -> str:
        """What leads, which differences are real, and the command that trains the leader on `data_arguments`."""
        return verdict(self, data_arguments or self.data_arguments)

    def as_document(self, data_arguments: str | None = None) -> dict[str, Any]:
        """What `--json` prints."""
        many = len(self.data_names) > 1
        return {
            "results": [self._result(data, method) for data in self.data_names for method in self.methods],
            "metric": self.metric,
            "periods": {data: len(folds) for data, folds in self.folds.items() if data in self.timed},
            "ranks": self.ranks,
            "friedman": self.friedman,
            "test": "wilcoxon" if many else "corrected-t",
            "control": self.control,
            "pairs": [{**pair._asdict(), "significant": pair.is_significant} for pair in self.pairs],
            "cells": {"total": sum(map(len, self.cells.values())), "reused": self.reused},
            "verdict": self.verdict(data_arguments),
        }

    def tables(self) -> list[TextTable]:
        """The summary and, with several data sets, the ranking metric on each."""
        document = self.as_document()
        return [tables.summary(document), *([tables.by_data_set(document)] if len(self.data_names) > 1 else [])]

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
