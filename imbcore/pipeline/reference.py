"""What a model keeps of its training rows, for reasons to start from and for later rows to be compared with."""

from typing import NamedTuple, Self

import attrs
import numpy as np
from scipy import sparse, special

from imbcore.arrays import Array, Matrix
from imbcore.components.encoder import Encoder
from imbcore.data.dataset import Dataset
from imbcore.data.levels import MISSING_LEVEL
from imbcore.data.schema import TypedRows
from imbcore.pipeline.rates import effective_rows

N_TYPICAL_ROWS, MOST_ROWS, MOST_CELLS = 32, 20_000, 1 << 22
QUANTILES = np.array([0.02, *np.arange(1, 10) / 10, 0.98])
MOST_LEVELS, FEWEST_ROWS_OF_LEVEL = 30, 5
FARTHEST, STEP = 12.0, 0.01
"""In log-odds: the bins of a tally."""


@attrs.frozen(eq=False)
class Distribution:
    """One column's share of the rows by bin. The last bin is for missing values. Text goes by its length."""

    edges: Array
    """Each bin's greatest value or, for a category, its level's number. One more bin takes the rest."""
    shares: Array

    @classmethod
    def of(cls, rows: TypedRows, index: int, weights: Array) -> Self:
        values = quantities(rows, index)
        present = values[~np.isnan(values)]
        if rows.schema.content(index) == "categories":
            counts = np.bincount(present.astype(np.intp))
            common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            edges = np.sort(common[counts[common] >= FEWEST_ROWS_OF_LEVEL]).astype(np.float64)
        else:
            edges = np.unique(np.quantile(present, QUANTILES, method="lower")) if len(present) else np.empty(0)
        bins = cls(edges, np.empty(0)).bins(rows, index)
        return cls(edges, np.bincount(bins, weights, len(edges) + 2) / weights.sum())

    def bins(self, rows: TypedRows, index: int) -> Array:
        """Each row's bin."""
        values = quantities(rows, index)
        if rows.schema.content(index) == "categories":
            bins = np.where(np.isin(values, self.edges), np.searchsorted(self.edges, values), len(self.edges))
        else:  # Another format may have kept fewer digits of a value that many rows share.
            bins = np.searchsorted(self.edges + 1e-6 * np.abs(self.edges), values)
        return np.where(np.isnan(values), len(self.edges) + 1, bins)


def quantities(rows: TypedRows, index: int) -> Array:
    """A column's cells, with NaN for the missing level too, and with its length for a text."""
    cells: Array = rows.cells[:, index].astype(np.float64)
    if index not in rows.schema.levels:
        return cells
    levels = [*rows.schema.levels[index], *rows.unseen.get(index, ())]
    by_level = np.array(list(map(len, levels)) if index in rows.schema.texts else range(len(levels)), np.float64)
    if MISSING_LEVEL in levels:
        by_level[levels.index(MISSING_LEVEL)] = np.nan
    return np.asarray(by_level.take(cells.astype(np.intp)))


@attrs.frozen(eq=False)
class Tally:
    """Predictions beside the truth, in a size that does not grow with the rows. Classes go by their codes."""

    weights: Array
    """By class and bin of its log-odds: the weight of the other classes' rows, and that of its own."""
    probabilities: Array
    """By class and bin, the weighted sum of the probabilities."""
    confusion: Array

    @classmethod
    def empty(cls, n_classes: int) -> Self:
        shape = n_classes, round(2 * FARTHEST / STEP) + 1
        return cls(np.zeros((*shape, 2)), np.zeros(shape), np.zeros((n_classes, n_classes)))

    @property
    def middles(self) -> Array:
        """The probability that each bin stands for."""
        middles: Array = special.expit(np.linspace(-FARTHEST, FARTHEST, self.probabilities.shape[1]))
        return middles

    def add(self, probabilities: Array, decisions: Array, truth: Array, weights: Array) -> None:
        """Count these rows too."""
        (n_classes, n_bins), log_odds = self.probabilities.shape, special.logit(probabilities)
        bins = np.rint((log_odds.clip(-FARTHEST, FARTHEST) + FARTHEST) / STEP).astype(np.intp)
        for code in range(n_classes):
            self.weights[code] += np.bincount(2 * bins[:, code] + (truth == code), weights, 2 * n_bins).reshape(-1, 2)
            self.probabilities[code] += np.bincount(bins[:, code], weights * probabilities[:, code], n_bins)
        np.add.at(self.confusion, (truth, decisions), weights)


@attrs.frozen(eq=False, kw_only=True)
class Reference:
    """A summary of the training rows, and of how the model did on those that were held out."""

    cells: Matrix
    """A few typical rows. Each column has its training quantiles, which go together as they do in real rows."""
    features: Matrix
    """Those of the typical rows, whose texts are not kept."""
    distributions: list[Distribution]
    """By column of the cells. A sparse table has none."""
    n_rows: float
    """How many independent rows the distributions are worth."""
    rows_per_group: float
    held_out: Tally | None


class Sample(NamedTuple):
    """Training rows that wait to be summarised, which most fits never need."""

    rows: TypedRows
    y: Array
    weights: Array
    rows_per_group: float
    held_out: tuple[Array, Array, Array, Array] | None
    """The arguments of `Tally.add`."""

    @classmethod
    def of(cls, data: Dataset, held_out: tuple[Array, Array, Array, Array] | None) -> Self:
        size = max(N_TYPICAL_ROWS, min(MOST_ROWS, MOST_CELLS // data.typed.cells.shape[1]))
        rows = np.arange(len(data)) if len(data) <= size else np.random.default_rng(0).choice(len(data), size, False)
        groups = data.groups if data.groups is not None else data.rows.entities
        rows_per_group = 1.0 if groups is None else float(np.mean(np.bincount(groups)[groups]))
        typed = attrs.evolve(data.typed.take(rows), origin=None)
        return cls(typed, data.y[rows], data.row_weights[rows], rows_per_group, held_out)

    def summary(self, encoder: Encoder) -> Reference:
        rows, tally, typical = self.rows, None, typical_rows(self.rows, self.y, self.weights)
        if self.held_out:
            tally = Tally.empty(self.held_out[0].shape[1])
            tally.add(*self.held_out)
        features, cells = encoder.encode(typical), typical.cells.copy()
        for index in rows.schema.texts:
            cells[:, index] = 0
        columns = () if sparse.issparse(cells) else range(len(set(rows.schema.used)))
        return Reference(
            cells=cells,
            features=features,
            distributions=[Distribution.of(rows, index, self.weights) for index in columns],
            n_rows=effective_rows(self.weights) / self.rows_per_group,
            rows_per_group=self.rows_per_group,
            held_out=tally,
        )


def typical_rows(rows: TypedRows, y: Array, weights: Array) -> TypedRows:
    """Real rows at even steps through the classes, each value replaced by the quantile of its rank among them."""
    middles = (np.arange(N_TYPICAL_ROWS) + 0.5) / N_TYPICAL_ROWS

    def at_even_steps(order: Array) -> Array:
        running = np.cumsum(weights[order])
        return np.asarray(order[np.searchsorted(running, middles * running[-1])])

    shuffled = np.random.default_rng(0).permutation(len(y))
    typical = rows.take(at_even_steps(shuffled[np.argsort(y[shuffled], kind="stable")]))
    if sparse.issparse(rows.cells):
        return typical
    cells, used, tamed = typical.cells.astype(np.float64), rows.schema.used, rows.statistics.tamed(rows.cells)
    for index in set(range(len(set(used)))) - set(rows.schema.texts):
        values, ranked = rows.cells[:, index], np.argsort(cells[:, index], kind="stable")
        order, readings = np.argsort(values, kind="stable"), np.flatnonzero(np.equal(used, used[index]))
        cells[np.ix_(ranked, readings)] = rows.cells[np.ix_(at_even_steps(order), readings)]
        is_continuous = len(np.unique(cells[:, index])) > N_TYPICAL_ROWS / 2 and rows.schema.content(index) == "numbers"
        if is_continuous and len(readings) == 1 and not np.isnan(values).any():
            # The means of the slices have the mean of the column, which their middles miss if it is skewed.
            running = np.append(0, np.cumsum(weights[order])) / weights.sum()
            sums = np.append(0, np.cumsum((weights * tamed[:, index])[order])) / weights.sum()
            cells[ranked, index] = (
                np.diff(np.interp(np.linspace(0, 1, N_TYPICAL_ROWS + 1), running, sums)) * N_TYPICAL_ROWS
            )
    return attrs.evolve(typical, cells=cells)
