"""Checks of which rows a sampler keeps and seeds."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from imbcore.arrays import Array
from imbcore.components.families import Cleaner, OverSampler
from imbcore.components.parameters import parameters_of
from imbcore.components.sampler import Sampler
from imbcore.components.selector import Selection
from imbcore.data.dataset import Dataset
from imbcore.pipeline.model import Pipeline
from imbcore.testing.cases import check, expect, refusal
from imbcore.testing.data import awkward_shapes, blobs
from imbcore.testing.runs import expect_linear_memory, expect_no_leak, resampled


def takes_ratios(sampler: Sampler) -> bool:
    declared = {parameter.name: parameter for parameter in parameters_of(type(sampler))}
    return "sampling_strategy" in declared and declared["sampling_strategy"].constraint.accepts(0.5)


def counts_after(sampler: Sampler, strategy: Any, X: Array, y: Array) -> list[int]:
    result = resampled(clone(sampler).set_params(sampling_strategy=strategy), X, y)
    return [int(count) for count in np.bincount(result.y)]


def grows(sampler: Sampler) -> bool:
    return counts_after(sampler, "auto", *blobs(40, 10))[1] > 10


@check(Sampler)
def seeding(sampler: Sampler) -> None:
    """The same seed gives the same rows. Draw all randomness from the `rng` argument."""
    X, y = blobs(60, 15)
    expect(np.array_equal(resampled(sampler, X, y).X, resampled(sampler, X, y).X), "two runs differ")


@check(Sampler)
def tiny_classes(sampler: Sampler) -> None:
    """A class of one or two rows works, and stays. Let k shrink, as `data.space.nearest` does."""
    for size in (1, 2, 4):
        result = resampled(sampler, *blobs(40, size))
        expect(set(result.y) == {0, 1} and np.isfinite(result.X).all(), f"a class of {size} vanished or gave NaN")


@check(Sampler, only_if=takes_ratios)
def counts(sampler: Sampler) -> None:
    """Counts are exact, and a target that is met changes nothing. Plan exactly `pool.count` rows."""
    X, y = blobs(100, 20)
    wanted = [100, 29] if grows(sampler) else [68, 20]
    expect((found := counts_after(sampler, 0.29, X, y)) == wanted, f"the ratio 0.29 gave {found}, not {wanted}")
    met = resampled(sampler.set_params(sampling_strategy=0.1), X, y)
    expect(np.array_equal(met.X, X), "a target that was already met changed the rows")
    for shape, (X, y) in awkward_shapes().items():
        expect(len(set(found := counts_after(sampler, "auto", X, y))) == 1, f"{shape} gave {found}")


@check(OverSampler)
def even_seeds(sampler: OverSampler) -> None:
    """Equally weighted seeds are used evenly. Take them from `pool.seeds`, and make them the donors."""
    X, y = blobs(100, 20)
    result = resampled(sampler.set_params(selector=None), X, y)
    uses = np.bincount(result.sources[result.is_new], minlength=len(y))[y == 1]
    expect(np.ptp(uses) <= 1, f"seeds were used from {uses.min()} to {uses.max()} times")


@check(Sampler, only_if=takes_ratios)
def many_classes(sampler: Sampler) -> None:
    """Ratios and counts, one or per class, work for any number of classes, and tied classes are treated alike."""
    X, y = blobs(60, 60, 12, 12)
    if grows(sampler):
        wanted: Any = [(0.5, [60, 60, 30, 30]), ({2: 0.5, 3: 20}, [60, 60, 30, 20]), ({3: 5}, [60, 60, 12, 12])]
    else:
        wanted = [(0.5, [24, 24, 12, 12]), ({0: 0.5, 1: 20}, [24, 20, 12, 12]), ({0: 500}, [60, 60, 12, 12])]
    for strategy, sizes in wanted:
        expect((found := counts_after(sampler, strategy, X, y)) == sizes, f"{strategy} gave {found}, not {sizes}")


@check(Sampler)
def vanishing_classes(sampler: Sampler) -> None:
    """No class vanishes, however the classes overlap, and no shape of data is refused."""
    for shape, (X, y) in (awkward_shapes() | {"heavy overlap": blobs(60, 9, 7, 6, gap=0)}).items():
        result = resampled(sampler, X, y)
        expect(set(result.y) == set(y) and np.isfinite(result.X).all(), f"with {shape}, a class vanished or gave NaN")


@check(Sampler, only_if=lambda sampler: not sampler.combiner)
def selections(sampler: Sampler) -> None:
    """A selection is used or refused, never ignored, and an empty one stands for all rows. Read `pool.weights`."""
    X, y = blobs(100, 20)
    data, is_chosen = Dataset(X, y), X[:, 1] > 0
    if not sampler.uses_selection:
        with refusal(naming="cannot use"):
            sampler.resample(data, sampler.random_stream(), selection=Selection(is_chosen))
        return
    shares = []
    for weights in (is_chosen, ~is_chosen, np.zeros(len(y))):
        made = sampler.resample(data, sampler.random_stream(), selection=Selection(weights))
        acted_on = made.is_new if made.is_new.any() else made.y == 0
        shares.append(is_chosen[made.sources[acted_on]].mean())
    expect(shares[0] > shares[1] + 0.3, "opposite selections give much the same rows")


@check(Sampler)
def labels(sampler: Sampler) -> None:
    """Renaming the labels changes nothing else. Work with `data.y`, whose codes do not depend on the names."""
    for sizes, names in (((60, 15), (1, -1)), ((50, 15, 15), ("c", "b", "a"))):
        X, y = blobs(*sizes)
        plain, renamed = resampled(sampler, X, y), resampled(sampler, X, np.array(names)[y])
        expect(np.array_equal(plain.X, renamed.X), f"the labels {names} give other rows")
        expect((np.array(names)[plain.y] == renamed.y).all(), f"the labels {names} land on other rows")


@check(Cleaner)
def ties(sampler: Cleaner) -> None:
    """A cleaner that draws no random numbers keeps the same rows in any order, duplicates and ties too.

    Let rows at equal distances count alike.
    """
    X, y = blobs(160, 40)
    X = X.round()

    def kept(cleaner: Sampler, order: Array) -> list[list[float]]:
        result = resampled(cleaner, X[order], y[order])
        return sorted(np.column_stack([result.X, result.y]).tolist())

    rows = np.arange(len(y))
    expected = kept(sampler, rows)
    if all(kept(clone(sampler).set_params(random_state=seed), rows) == expected for seed in (1, 2)):
        for seed in range(3):
            expect(kept(sampler, np.random.default_rng(seed).permutation(rows)) == expected, "row order matters")


@check(Sampler)
def units(sampler: Sampler) -> None:
    """A column's unit and offset change nothing. Measure with `data.space` or `data.points`, not on raw cells."""
    X, y = blobs(80, 20)
    X = (X * 2**16).round() / 2**16  # So that adding 1e9 loses no digit.
    factors, offsets = np.array([1, 1000, 1]), np.array([0, 0, 1e9])
    plain, converted = resampled(sampler, X, y), resampled(sampler, X * factors + offsets, y)
    expect(np.array_equal(plain.sources, converted.sources), "other rows are kept or seeded")
    expect(np.allclose(plain.X, (converted.X - offsets) / factors, atol=1e-4), "the new rows differ")


@check(Sampler)
def leakage(sampler: Sampler) -> None:
    """Pure noise scores an AUC near 0.5. Keep no rows from one fit to the next."""
    expect_no_leak(Pipeline(sampler=sampler, learner=KNeighborsClassifier(3)))


@check(Sampler)
def memory(sampler: Sampler) -> None:
    """Memory is linear in the rows, plus one fixed block. Ask `data.space`, and build no matrix of distances."""
    expect_linear_memory(lambda X, y: resampled(sampler, X, y))
