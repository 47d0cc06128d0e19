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
    """The test between two methods. `better` is the one that this test favours."""

    better: str
    worse: str
    p: float
    """Adjusted by Holm's method."""

    @property
    def is_significant(self) -> bool:
        """Whether the difference passes the test at the level of 5%."""
        return self.p < statistics.LEVEL


@attrs.frozen(eq=False, repr=False, kw_only=True)
class Ranking:
    """The cells of a comparison, and the statistics of them."""

    methods: list[Method]
    cells: Mapping[tuple[str, str], list[Cell]]
    """By data set and method, the cell of each fold."""
    measures: Mapping[str, Metric]
    folds: Mapping[str, list[Split]]
    timed: frozenset[str] = frozenset()
    """The data sets whose folds are periods."""
    control: str | None
    reused: int

    @property
    def data_names(self) -> list[str]:
        """The data sets, in the order given."""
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
        """Why the method failed on this data set, or None if it did not."""
        return next((cell for cell in self.cells[data, method] if isinstance(cell, str)), None)

    def evaluation(self, data: str, method: str) -> Evaluation | None:
        """The folds of one method on one data set, as `imbcore.evaluate` gives them. None if any failed."""
        folds = [cell for cell in self.cells[data, method] if isinstance(cell, Fold)]
        return None if self.error(data, method) is not None else Evaluation(folds)

    def signed_scores(self, data: str, method: str) -> Array:
        """The ranking metric in each fold, so that greater is better, with -inf for a failure or a NaN."""
        if not (evaluation := self.evaluation(data, method)):
            return np.array([-np.inf])
        values = np.array(evaluation[self.metric].folds)
        if np.isnan(values).any():
            return np.array([-np.inf])
        return values if self.measures[self.metric].greater_is_better else -values

    @functools.cached_property
    def means(self) -> dict[str, Array]:
        """By method, the mean of `signed_scores` on each data set."""
        names = [method.name for method in self.methods]
        return {name: np.array([self.signed_scores(data, name).mean() for data in self.data_names]) for name in names}

    @functools.cached_property
    def ranks(self) -> dict[str, float]:
        """Each method's mean rank over the data sets, the best first."""
        names, scores = list(self.means), np.column_stack(list(self.means.values()))
        mean_ranks = statistics.ranks(scores).mean(axis=0)
        return {names[at]: float(mean_ranks[at]) for at in np.lexsort((-scores.mean(axis=0), mean_ranks))}

    def n_failures(self, method: str) -> int:
        """On how many data sets the method has no score."""
        return int(np.isneginf(self.means[method]).sum())

    @property
    def scored(self) -> list[str]:
        """The methods that have a score on some data set, the best first."""
        return [name for name in self.ranks if self.n_failures(name) < len(self.data_names)]

    @property
    def friedman(self) -> float | None:
        """The p-value that all methods rank alike over the data sets. None with one data set or one method."""
        if len(self.data_names) < 2 or len(self.methods) < 2:
            return None
        return statistics.friedman(np.column_stack(list(self.means.values())))

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        """Every pair, or those with the control: by the corrected t-test on one data set, by signed ranks on many."""
        named = list(itertools.combinations(self.scored, 2))
        if self.control is not None:
            named = [pair for pair in named if self.control in pair]
        tested = [self._test(*pair) for pair in named]
        adjusted = statistics.holm([pair.p for pair in tested])
        return [pair._replace(p=p) for pair, p in zip(tested, adjusted, strict=True)]

    def _test(self, higher: str, lower: str) -> Pair:
        if len(self.data_names) == 1:
            [(data, share)] = self.test_shares.items()
            differences = self.signed_scores(data, higher) - self.signed_scores(data, lower)
            return Pair(higher, lower, statistics.corrected_t_test(differences, share))
        p = statistics.wilcoxon(self.means[higher], self.means[lower])
        # A mean rank depends on the other methods too, so the test of the two alone may favour the lower.
        if statistics.signed_rank_sum(self.means[higher], self.means[lower]) < 0:
            return Pair(lower, higher, p)
        return Pair(higher, lower, p)
