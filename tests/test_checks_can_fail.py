"""Deliberately broken components, each of which the named check must catch."""

import re
from typing import ClassVar

import numpy as np
import pytest

import imbcore
import imbcore.testing
from imbcore import Plan, component


@component()
class Copying(imbcore.OverSampler):
    """Conforms."""

    def grow(self, data, pool, rng):
        return Plan.copy(pool.rows[pool.seeds(rng)])


class OneShort(Copying):
    def grow(self, data, pool, rng):
        return Plan.copy(pool.rows[pool.seeds(rng)[1:]])


class Unseeded(Copying):
    def grow(self, data, pool, rng):
        return Plan.copy(np.random.default_rng().choice(pool.rows, pool.count))


class Quadratic(Copying):
    def grow(self, data, pool, rng):
        np.subtract.outer(data.cells[:, 0], data.cells[pool.rows, 0])
        return super().grow(data, pool, rng)


class InRawUnits(Copying):
    def grow(self, data, pool, rng):
        return Plan.copy([pool.rows[data.cells[pool.rows].sum(axis=1).argmax()]] * pool.count)


class FiveNeighbours(Copying):
    def grow(self, data, pool, rng):
        return Plan.copy(pool.rows[rng.integers(6, size=pool.count)])


class MajorityDonors(Copying):
    def grow(self, data, pool, rng):
        seeds, others = pool.rows[pool.seeds(rng)], rng.choice(data.rows_of(0), pool.count)
        return Plan.mix(seeds[:, None], np.ones((pool.count, 1)), column_donors={4: others})


class ByPosition(imbcore.Cleaner):
    def unwanted(self, data, codes, rng):
        return data.rows_of(0)[:20]


class Overwriting(Copying):
    def grow(self, data, pool, rng):
        data.cells[:] = 0
        return super().grow(data, pool, rng)


class Means(imbcore.Learner):
    """The nearest class mean, deaf to weights."""

    def learn(self, data, rng):
        self.means_ = np.array([data.features[data.y == code].mean(axis=0) for code in range(len(data.classes))])

    def scores(self, features):
        return -np.linalg.norm(features[:, None] - self.means_, axis=2)


class Backwards(Means):
    def scores(self, features):
        return -super().scores(features)


class Quitting(imbcore.Scheme):
    def learn_with(self, training, rng):
        self.member_ = imbcore.train("logistic", training.draw(rng), rng)

    def scores(self, features):
        return self.member_.scores(features)


@component()
class QuittingEnsemble(Quitting):
    n_estimators: int = imbcore.param(5, imbcore.constraints.whole(), "Ignored.")


class CountingRows(imbcore.Metric):
    def measure(self, outcome):
        return np.mean(outcome.truth == outcome.decisions)


class Errors(imbcore.Metric):
    def measure(self, outcome):
        return 1 - outcome.confusion.trace() / outcome.confusion.sum()


class RawSelector(imbcore.Selector):
    def select(self, data, targets, rng):
        totals = data.cells.sum(axis=1)
        return imbcore.Selection(totals > np.median(totals))


class ReturningRows(Copying):
    def grow(self, data, pool, rng):
        return data.points[pool.rows[pool.seeds(rng)]]


class PositionsAsRows(Copying):
    def grow(self, data, pool, rng):
        seeds = pool.seeds(rng)
        return Plan.between(pool.rows[seeds], seeds, np.full(pool.count, 0.5))


class ReadingLabels(Copying):
    def grow(self, data, pool, rng):
        return Plan.copy(np.roll(pool.rows, ord(str(data.label(0))[0]))[np.arange(pool.count) % 7])


class Inverting(Copying):
    def grow(self, data, pool, rng):
        np.linalg.cholesky(np.cov(data.points[pool.rows].T))
        return super().grow(data, pool, rng)


class BlindToNaN(Copying):
    def grow(self, data, pool, rng):
        return Plan.copy(pool.rows[np.isfinite(data.cells[pool.rows].sum(axis=1))][pool.seeds(rng)])


class Converting(Copying):
    """It does what the core is there for, and badly."""

    def fit_resample(self, X, y, sample_weight=None):
        rows, labels, *weights = super().fit_resample(X, y, sample_weight)
        rows = rows.reset_index(drop=True) if hasattr(rows, "index") else np.asarray(rows, float)
        return rows, labels, *(values[::-1] for values in weights)


class Hoarding(Copying):
    """It adds the rows of its earlier fits."""

    seen: ClassVar[list] = []

    def resample(self, data, rng, counts=None, selection=None):
        self.seen.append(data)
        both = (np.concatenate([getattr(it, part) for it in self.seen]) for part in ("features", "y"))
        return imbcore.Dataset(*both)


class OneColumn(Means):
    def scores(self, features):
        return super().scores(features)[:, 1]


class ClaimingSparse(Means):
    accepts_sparse = True


class Whitening(Means):
    def learn(self, data, rng):
        super().learn(data, rng)
        with np.errstate(all="ignore"):
            self.means_ /= data.features[data.y == 1].std(axis=0)


class ByFirstLabel(Means):
    def learn(self, data, rng):
        super().learn(data, rng)
        self.means_ = self.means_[np.argsort(data.classes)]


class OnRawCells(Means):
    def learn(self, data, rng):
        self.means_ = np.array([data.cells[data.y == code].mean(axis=0) for code in range(len(data.classes))])


class Remembering(Means):
    seen: ClassVar[list] = []

    def learn(self, data, rng):
        self.seen.append(data.features[data.y == 1])

    def scores(self, features):
        gaps = np.linalg.norm(features[:, None] - np.concatenate(self.seen), axis=2)
        return imbcore.from_margin(-gaps.min(axis=1))


class ClaimingProbabilities(Means):
    gives_probabilities = True


class HoldingCode(Means):
    def learn(self, data, rng):
        super().learn(data, rng)
        self.link_ = lambda scores: scores


class ReturningWeights(imbcore.Selector):
    def select(self, data, targets, rng):
        return np.ones(len(data))


class AllPairs(imbcore.Selector):
    """It needs five neighbours at different distances, in a dense table of numbers."""

    def select(self, data, targets, rng):
        column = np.asarray(data.cells)[:, 0]
        gaps = np.sort(np.abs(column[:, None] - column[data.y == 1]), axis=1)
        with np.errstate(all="ignore"):
            return imbcore.Selection(gaps[:, 1] / gaps[:, 5])


class SelectingByLabel(imbcore.Selector):
    def select(self, data, targets, rng):
        return imbcore.Selection(data.y == data.classes.argmax())


class UndeclaredNeeds(imbcore.Metric):
    def measure(self, outcome):
        return outcome.probabilities.max(axis=1).mean()


class Dividing(imbcore.Metric):
    def measure(self, outcome):
        with np.errstate(all="ignore"):
            return np.mean(outcome.confusion.diagonal() / outcome.confusion.sum(axis=0))


class OfLastClass(imbcore.Metric):
    def measure(self, outcome):
        return outcome.recalls[-1]


@component()
class PlainField(Copying):
    """It has a docstring."""

    k: int = 5


class Undecorated(Copying):
    """It has a docstring."""

    k: int = imbcore.param(5, imbcore.constraints.whole(), "Never declared.")


class Rates(imbcore.ColumnEncoder):
    """Reads the labels without saying so."""

    takes = ("categories",)

    def learn_column(self, values, y, weights):
        self.rates_ = {level: float(y[values == level].mean()) for level in set(values)}

    def encode_column(self, values):
        return {"rate": [self.rates_[level] for level in values]}


class CentredOnItsBatch(imbcore.ColumnEncoder):
    takes = ("numbers",)

    def encode_column(self, values):
        return {"gap": np.nan_to_num(values) - np.nan_to_num(values).mean()}


class AsItComes(imbcore.ColumnEncoder):
    takes = ("numbers",)

    def encode_column(self, values):
        return {"value": values}


class KnownNumbers(imbcore.ColumnEncoder):
    takes = ("numbers",)

    def learn_column(self, values, y, weights):
        self.ranks_ = {value: rank for rank, value in enumerate(np.unique(np.nan_to_num(values)))}
        self.link_ = lambda rank: rank

    def encode_column(self, values):
        return {"rank": [self.ranks_[value] for value in np.nan_to_num(values)]}


class EveryLevel(imbcore.ColumnEncoder):
    takes = ("categories",)

    def learn_column(self, values, y, weights):
        self.levels_ = sorted(set(map(str, values)))

    def encode_column(self, values):
        text = values.astype(str)
        return {level: text == level for level in self.levels_}

    def features(self, columns):
        return [imbcore.Feature("level", columns[0]) for _ in self.levels_]


FAULTS = [
    (AsItComes, "features"),
    (EveryLevel, "named_features"),
    (EveryLevel, "memory"),
    (Rates, "later_rows"),
    (Rates, "own_label"),
    (CentredOnItsBatch, "rows_alone"),
    (KnownNumbers, "new_rows"),
    (KnownNumbers, "saving"),
    (OneShort, "counts"),
    (OneShort, "many_classes"),
    (OneShort, "declaration"),
    (Unseeded, "seeding"),
    (Unseeded, "even_seeds"),
    (Unseeded, "selections"),
    (Quadratic, "memory"),
    (InRawUnits, "units"),
    (FiveNeighbours, "tiny_classes"),
    (MajorityDonors, "categories"),
    (ByPosition, "ties"),
    (Overwriting, "real_rows"),
    (Means, "weights"),
    (Backwards, "learning"),
    (Backwards, "scikit_learn"),
    (QuittingEnsemble, "bad_draws"),
    (CountingRows, "weights"),
    (Errors, "direction"),
    (RawSelector, "units"),
    (PlainField, "declaration"),
    (Undecorated, "declaration"),
    (ReturningRows, "plans"),
    (PositionsAsRows, "plans"),
    (ReadingLabels, "labels"),
    (Inverting, "vanishing_classes"),
    (BlindToNaN, "missing_values"),
    (Converting, "integers"),
    (Converting, "containers"),
    (Converting, "pandas_frames"),
    (Converting, "weights"),
    (Hoarding, "leakage"),
    (OneColumn, "scores"),
    (ClaimingSparse, "containers"),
    (Whitening, "tiny_classes"),
    (ByFirstLabel, "labels"),
    (OnRawCells, "units"),
    (Remembering, "leakage"),
    (ClaimingProbabilities, "probabilities"),
    (HoldingCode, "saving"),
    (ReturningWeights, "selection"),
    (AllPairs, "empty_selections"),
    (AllPairs, "tiny_classes"),
    (AllPairs, "containers"),
    (AllPairs, "memory"),
    (SelectingByLabel, "labels"),
    (UndeclaredNeeds, "measure"),
    (Dividing, "absent_classes"),
    (OfLastClass, "labels"),
]


def case_of(broken, check):
    [case] = [case for case in imbcore.testing.cases(broken()) if case.name == check]
    return case


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("broken", "check"), FAULTS)
def test_a_check_catches_its_fault_and_says_what_is_expected(broken, check):
    case = case_of(broken, check)
    with pytest.raises(imbcore.testing.CheckFailed, match=re.escape(case.check.__doc__[:20])):
        case.run()


def test_every_check_has_a_fault():
    assert {case_of(*fault).check for fault in FAULTS} == {case.check for case in imbcore.testing.cases()}


@pytest.mark.parametrize(
    ("broken", "check", "cause"),
    [
        (ReturningRows, "plans", "must return an imbcore.Plan, not ndarray"),
        (OneColumn, "scores", r"a column per class, \(60, 2\)"),
        (UndeclaredNeeds, "measure", r"in measure, at line \d+ of .*test_checks_can_fail.py"),
        (HoldingCode, "saving", "attribute link_ of HoldingCode"),
    ],
)
def test_a_failure_names_its_cause(broken, check, cause):
    with pytest.raises(imbcore.testing.CheckFailed, match=cause):
        case_of(broken, check).run()
