"""Checks of selectors."""

from typing import Any

import numpy as np
from scipy import sparse

from imbcore.arrays import Array
from imbcore.components.selector import Selector
from imbcore.data.dataset import Dataset
from imbcore.testing.cases import check, expect
from imbcore.testing.data import awkward_shapes, blobs, mixed_frame
from imbcore.testing.probes import Repeat, Thin
from imbcore.testing.runs import expect_linear_memory, resampled


def selected(selector: Selector, X: Any, y: Array) -> Array:
    """The weights and clusters of the minority's rows."""
    data = Dataset(X, y)
    selection = selector.select(data, {1: int(data.counts[0])}, np.random.default_rng(0))
    selection.check(len(data))
    clusters = np.zeros(len(data)) if selection.clusters is None else selection.clusters
    return np.column_stack([selection.weights, clusters]).compress(data.y == 1, axis=0)


def expect_exact_counts(selector: Selector, shape: str, X: Any, y: Array) -> None:
    for sampler in (Repeat(selector=selector, random_state=0), Thin(selector=selector, random_state=0)):
        found = np.bincount(resampled(sampler, X, y).y)
        expect(len(set(found)) == 1, f"with {shape}, the classes end at {found.tolist()} rows")


@check(Selector)
def empty_selections(selector: Selector) -> None:
    """No shape of data is refused. Where no row qualifies, return weights of 0: the sampler then uses all rows."""
    for shape, (X, y) in awkward_shapes().items():
        expect_exact_counts(selector, shape, X, y)


@check(Selector)
def tiny_classes(selector: Selector) -> None:
    """Classes of one or two rows work, among any number of classes. Let k and the number of clusters shrink."""
    for sizes in ((40, 1), (40, 2), (4, 2), (40, 40, 6, 1)):
        expect_exact_counts(selector, f"classes of {sizes}", *blobs(*sizes))


@check(Selector)
def containers(selector: Selector) -> None:
    """Mixed columns, missing values and sparse input work. Use `data.space` or `data.points`."""
    frame, y = mixed_frame()
    expect_exact_counts(selector, "mixed columns", frame, y)
    expect_exact_counts(selector, "categories alone", frame.select("colour", "grade"), y)
    X, y = blobs(60, 15)
    expect_exact_counts(selector, "sparse input", sparse.csr_array(X * (X > 0)), y)


@check(Selector)
def labels(selector: Selector) -> None:
    """Under one seed, renaming the labels changes nothing. Work with `data.y`, and draw from `rng` alone."""
    X, y = blobs(60, 15)
    expect(np.array_equal(selected(selector, X, y), selected(selector, X, np.array(["b", "a"])[y])), "other rows count")


@check(Selector)
def units(selector: Selector) -> None:
    """A column's unit and offset change nothing. Measure with `data.space` or `data.points`, not on raw cells."""
    X, y = blobs(80, 20)
    X = (X * 2**16).round() / 2**16
    converted = X * [1, 1000, 1] + [0, 0, 1e9]
    expect(np.allclose(selected(selector, X, y), selected(selector, converted, y), atol=1e-5), "other rows count")


@check(Selector)
def memory(selector: Selector) -> None:
    """Memory is linear in the rows, plus one fixed block. Ask `data.space`, and build no matrix of distances."""
    expect_linear_memory(lambda X, y: selected(selector, X, y))
