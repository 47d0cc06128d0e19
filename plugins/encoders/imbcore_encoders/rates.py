"""Levels as the class rates of their rows, and as how common they are."""

import itertools
from collections.abc import Collection, Mapping
from typing import ClassVar, NamedTuple

import attrs
import numpy as np
from scipy import special

from imbcore import Array, Feature, Matrix, TypedRows, component, parallel_map, param
from imbcore.compute import require_memory
from imbcore.constraints import whole
from imbcore.data import Content, Split
from imbcore_encoders.labels import LEAST_GAIN, Labels, SupervisedEncoder, class_suffixes, priors_of

STRENGTHS = 4.0 ** np.arange(-0.5, 6)
"""The prior's weight, in rows, that is tried."""
LEAST_GAIN_OF_PAIR, LEAST_SHARE_OF_PAIR = 5.0, 0.01
"""What a pair must save: in nats, and as a share of the log loss of knowing nothing."""
MOST_CLASSES_FOR_PAIRS = 5
NO_DAY = -(2.0**30)
CHANCE_OF_COUNT = 0.01
NESTED = 1.05
"""A pair that has hardly more levels than one of its columns tells nothing new."""


@attrs.frozen(eq=False)
class LevelTable:
    """What is known of each level of a column, or of a pair of columns."""

    columns: list[int]
    keys: Array
    """The levels, in order."""
    strength: float
    """Infinite where the levels tell nothing of the class."""
    shifts: Array
    """By level and output, how far its log-odds lie from those of all rows."""
    counts: Array | None
    """Dates have none. Every later day would look like a quiet one."""
    count_scale: tuple[float, float] = (0.0, 0.0)

    def positions(self, cells: Array) -> tuple[Array, Array]:
        """Each row's place among the keys, and whether its level is there."""
        keys = _keys(cells, self.columns)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return places, self.keys[places] == keys

    def with_counts(self, shifts: Array, counts: Array) -> Array:
        mean, factor = self.count_scale
        return shifts if self.counts is None else np.column_stack([shifts, (np.log1p(counts) - mean) * factor])

    def encode(self, cells: Array) -> Array:
        places, is_seen = self.positions(cells)
        counts = is_seen if self.counts is None else self.counts[places] * is_seen
        return self.with_counts(self.shifts[places] * is_seen[:, None], counts)


class Evidence(NamedTuple):
    """For each row, what the rows that its fold trains on show."""

    tallies: Array
    """The weight of each class at the row's level."""
    priors: Array
    counts: Array

    @classmethod
    def of(cls, levels: Array, labels: Labels, folds: list[Split]) -> "Evidence":
        sizes, shape = np.bincount(levels), (len(levels), labels.n_classes)
        tallies, priors = np.zeros(shape), np.full(shape, 1 / labels.n_classes)
        for train, test in folds:
            by_level = labels.tallies(levels, len(sizes), train)
            tallies[test], priors[test] = by_level.take(levels[test], axis=0), priors_of(by_level)
        # The count needs no folds, and is steadier without. But a level of one group or period will be unseen later.
        return cls(tallies, priors, (sizes[levels] - 1) * (_totals(tallies)[:, 0] > 0))

    def gains(self, labels: Labels) -> Array:
        """By strength, the log loss that the rates save."""
        rows = np.flatnonzero(self.counts)
        own = rows, labels.y[rows]
        expected, totals = self.tallies[own] / self.priors[own], _totals(self.tallies)[rows, 0]
        return np.array([labels.weights[rows] @ np.log((expected + it) / (totals + it)) for it in STRENGTHS])


@component("rates")
class Rates(SupervisedEncoder):
    """For each level, its rows' class rates and their number. The same for pairs of columns, where that tells.

    A rate is drawn towards that of all rows, as far as serves held-out rows best, and is given as the shift in
    log-odds. So a level that is rare, unseen or uninformative gets 0. A date's level is its day.
    """

    citation: ClassVar[str] = (
        "D. Micci-Barreca, A Preprocessing Scheme for High-Cardinality Categorical Attributes in Classification and "
        "Prediction Problems, SIGKDD Explorations, 2001."
    )
    takes: ClassVar[Collection[Content]] = ("categories", "dates")
    stored_records: ClassVar[Mapping[str, type]] = {"table": LevelTable}

    max_paired: int = param(9, whole(0), "The most columns to make pairs of: those that tell most alone.")

    def learn_from(self, rows: TypedRows, labels: Labels, folds: list[Split]) -> Matrix:
        rows = attrs.evolve(rows, cells=rows.comparable_cells())
        width = rows.cells.shape[1]
        what = f"Rates of {labels.n_classes:,} classes for {width:,} columns"
        require_memory(16 * len(rows) * width * labels.n_classes, what, "Use fewer rows or columns.")
        found = parallel_map(lambda index: _learnt(rows, [index], labels, folds), range(width))
        if labels.n_classes <= MOST_CLASSES_FOR_PAIRS:
            totals = np.bincount(labels.y, labels.weights)
            least_gain = max(
                LEAST_GAIN_OF_PAIR, LEAST_SHARE_OF_PAIR * totals.sum() * special.entr(totals / totals.sum()).sum()
            )
            # Reasons mix the values of different rows, and a model keeps no text to mix.
            pairable = [index for index in range(width) if index not in rows.schema.texts]
            telling = sorted(sorted(pairable, key=lambda index: -found[index].gain)[: self.max_paired])
            for pair in parallel_map(
                lambda it: _learnt(rows, list(it), labels, folds), itertools.combinations(telling, 2)
            ):
                most_levels = max(len(found[index].table.keys) for index in pair.table.columns)
                if pair.gain >= least_gain and len(pair.table.keys) > NESTED * most_levels:
                    found.append(pair)
        self.tables_ = [one.table for one in found]
        return np.hstack([one.features for one in found])

    def refolded(
        self, rows: TypedRows, y: Array, weights: Array | None, features: Matrix, foldings: list[list[Split]]
    ) -> list[Matrix]:
        cells, labels = rows.comparable_cells(), Labels.of(y, weights)

        def refold(table: LevelTable) -> list[Array]:
            levels = _numbered(_keys(cells, table.columns))[1]
            return [_out_of_fold(table, Evidence.of(levels, labels, folds), labels) for folds in foldings]

        return [np.hstack(blocks) for blocks in zip(*parallel_map(refold, self.tables_), strict=True)]

    def encode(self, rows: TypedRows) -> Matrix:
        cells = rows.comparable_cells()
        return np.hstack([table.encode(cells) for table in self.tables_])

    def features(self, columns: list[str]) -> list[Feature]:
        features = []
        for table in self.tables_:
            names = [columns[index] for index in table.columns]
            suffixes = [f"rate{suffix}" for suffix in class_suffixes(table.shifts.shape[1])]
            if table.counts is not None:
                suffixes.append("count")
            source = names[0] if len(names) == 1 else None
            features += [Feature(f"{'_and_'.join(names)}_{suffix}", source) for suffix in suffixes]
        return features


class Learnt(NamedTuple):
    table: LevelTable
    gain: float
    features: Array


def _learnt(rows: TypedRows, columns: list[int], labels: Labels, folds: list[Split]) -> Learnt:
    keys, levels = _numbered(_keys(rows.cells, columns))
    evidence, tallies = Evidence.of(levels, labels, folds), labels.tallies(levels, len(keys), slice(None))
    gains, logs = evidence.gains(labels), np.log1p(evidence.counts)
    strength = float(STRENGTHS[gains.argmax()]) if gains.max() >= LEAST_GAIN else np.inf
    count_tells = np.ptp(logs) > 0 and (strength < np.inf or _goes_with_class(logs, labels))
    table = LevelTable(
        columns=columns,
        keys=keys,
        strength=strength,
        shifts=_shifts(tallies, priors_of(tallies)[None], strength, labels).astype(np.float32),
        counts=None if set(columns) & set(rows.schema.dates) else np.bincount(levels).astype(np.int32),
        count_scale=(float(logs.mean()), float(1 / max(logs.std(), 0.5)) if count_tells else 0.0),
    )
    return Learnt(table, float(gains.max()), _out_of_fold(table, evidence, labels))


def _goes_with_class(values: Array, labels: Labels) -> bool:
    """Whether the classes differ in their means."""
    sizes = np.bincount(labels.y)
    between = np.bincount(labels.y, values - values.mean()) ** 2 @ (1 / np.maximum(sizes, 1))
    return bool(special.chdtrc(len(sizes) - 1, between / values.var()) < CHANCE_OF_COUNT)


def _out_of_fold(table: LevelTable, evidence: Evidence, labels: Labels) -> Array:
    return table.with_counts(_shifts(evidence.tallies, evidence.priors, table.strength, labels), evidence.counts)


def _shifts(tallies: Array, priors: Array, strength: float, labels: Labels) -> Array:
    own, priors = tallies[:, labels.outputs], priors[:, labels.outputs]
    if strength == np.inf:
        return np.zeros(own.shape)
    totals = _totals(tallies)
    shifts: Array = special.logit((own + strength * priors) / (totals + strength)) - special.logit(priors)
    return shifts * (totals > 0)


def _totals(tallies: Array) -> Array:
    """A product is far quicker than a sum across few columns."""
    totals: Array = tallies @ np.ones((tallies.shape[1], 1))
    return totals


def _keys(cells: Array, columns: list[int]) -> Array:
    """One whole number for each row's level, or day, in one column or two."""
    keys = np.zeros(len(cells), np.int64)
    for index in columns:
        keys = (keys << 32) + np.floor(np.fmax(cells[:, index], NO_DAY)).astype(np.int64)
    return keys


def _numbered(keys: Array) -> tuple[Array, Array]:
    """The distinct keys, and each one's position among them. Counting is quicker than sorting."""
    if int(keys.max()) - int(keys.min()) > len(keys):
        return np.unique(keys, return_inverse=True)
    is_present = np.bincount(keys - keys.min()) > 0
    return keys.min() + np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[keys - keys.min()]
