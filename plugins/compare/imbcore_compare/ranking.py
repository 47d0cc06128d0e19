"""The methods in order, and the tests between them."""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

import attrs
import numpy as np

from imbcore import Array, Evaluation, Fold, Metric
from imbcore.data import Split
from imbcore_compare import statistics
from imbcore_compare.cells import Cell
from imbcore_compare.methods import Method


class Pair(NamedTuple):
    better: str
    worse: str
    p: float
    """Adjusted by Holm's method."""

    @property
    def is_real(self) -> bool:
        return self.p < statistics.LEVEL


@attrs.frozen(eq=False, repr=False, kw_only=True)
class Ranking:
    methods: list[Method]
    cells: Mapping[tuple[str, str], list[Cell]]
    """By data set and method, the cell of each fold."""
    measures: Mapping[str, Metric]
    folds: Mapping[str, list[Split]]
    control: str | None
    reused: int

    @property
    def data_names(self) -> list[str]:
        return list(self.folds)

    @functools.cached_property
    def test_shares(self) -> dict[str, float]:
        """By data set, a fold's test rows over its training rows."""
        return {
            name: float(np.mean([len(test) / len(train) for train, test in splits]))
            for name, splits in self.folds.items()
        }

    @property
    def metric(self) -> str:
        """The metric that methods are ranked by."""
        return next(iter(self.measures))

    def error(self, data: str, method: str) -> str | None:
        return next((cell for cell in self.cells[data, method] if isinstance(cell, str)), None)

    def evaluation(self, data: str, method: str) -> Evaluation | None:
        """None if the method failed in any fold."""
        folds = [cell for cell in self.cells[data, method] if isinstance(cell, Fold)]
        return None if self.error(data, method) is not None else Evaluation(folds)

    def signed(self, data: str, method: str) -> Array:
        """The ranking metric in each fold, so that greater is better, with -inf for a failure."""
        if not (evaluation := self.evaluation(data, method)):
            return np.array([-np.inf])
        values = np.array(evaluation[self.metric].folds)
        return values if self.measures[self.metric].greater_is_better else -values

    @functools.cached_property
    def means(self) -> dict[str, Array]:
        """By method, the mean of `signed` on each data set."""
        names = [method.name for method in self.methods]
        return {name: np.array([self.signed(data, name).mean() for data in self.data_names]) for name in names}

    @functools.cached_property
    def ranks(self) -> dict[str, float]:
        """Each method's mean rank over the data sets, the best first."""
        names, scores = list(self.means), np.column_stack(list(self.means.values()))
        mean_ranks = statistics.ranks(scores).mean(axis=0)
        return {names[at]: float(mean_ranks[at]) for at in np.lexsort((-scores.mean(axis=0), mean_ranks))}

    @property
    def friedman(self) -> float | None:
        if len(self.data_names) < 2 or len(self.methods) < 2:
            return None
        return statistics.friedman(np.column_stack(list(self.means.values())))

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        """Every pair, or those with the control: by the corrected t-test on one data set, by signed ranks on many."""
        ranked = [name for name in self.ranks if np.isfinite(self.means[name]).any()]
        named = [pair for pair in itertools.combinations(ranked, 2) if self.control in (None, *pair)]
        if len(self.data_names) > 1:
            p_values = [statistics.wilcoxon(self.means[a], self.means[b]) for a, b in named]
        else:
            [(data, share)] = self.test_shares.items()
            p_values = [
                statistics.corrected_t_test(self.signed(data, a) - self.signed(data, b), share) for a, b in named
            ]
        return [Pair(*pair, p) for pair, p in zip(named, statistics.holm(p_values), strict=True)]
