"""The ways of running a component that several checks share."""

import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from imbcore.arrays import Array
from imbcore.components.base import Component
from imbcore.components.encoder import Encoder
from imbcore.components.learner import Learner
from imbcore.components.metric import Metric
from imbcore.components.sampler import Sampler
from imbcore.data.dataset import Dataset
from imbcore.pipeline.model import Pipeline
from imbcore.registry import registry
from imbcore.storage.model_file import load, save
from imbcore.storage.names import dotted_name, records_of
from imbcore.testing.cases import expect
from imbcore.testing.data import blobs
from imbcore.testing.probes import Centroid

FIXED_BLOCK = 48 << 20


class Resampled(NamedTuple):
    X: Any
    y: Array
    sources: Array
    is_new: Array
    weights: Array | None


def resampled(sampler: Sampler, X: Any, y: Array, weights: Array | None = None) -> Resampled:
    """What `fit_resample` returns or, for a sampler that yields several subsets, the first."""
    if sampler.combiner:
        made = sampler.subsets(Dataset(X, y, weights), sampler.random_stream())[0]
        return Resampled(made.as_table().native, made.classes[made.y], made.sources, made.is_new, made.weights)
    rows, labels, *followed = sampler.fit_resample(X, y, weights)
    return Resampled(
        rows, np.asarray(labels), sampler.sample_indices_, sampler.is_synthetic_, next(iter(followed), None)
    )


def fitted(learner: Learner, X: Any, y: Array, sampler: Any = None, weights: Array | None = None) -> Pipeline:
    return Pipeline(sampler=sampler, learner=learner, calibrate=False, random_state=0).fit(X, y, weights)


def encoded_by(encoder: Encoder, X: Any, y: Array) -> Pipeline:
    return Pipeline(encoder=encoder, learner=Centroid(), keep="all", calibrate=False).fit(X, y)


def reloaded(model: Pipeline, component: Component) -> Pipeline:
    """The model by way of a file. A component that is not installed gets the trust that it would then have."""
    trust = [dotted_name(Centroid)]
    if registry.kind_of(component.name) is None:
        trust += [*map(dotted_name, [type(component), *records_of(type(component)).values()]), *component.stored_types]
    with tempfile.TemporaryDirectory() as folder:
        save(model, Path(folder, "model"))
        return load(Path(folder, "model"), trust)


def predictions(metric: Metric, n_classes: int, skill: float, seed: int = 0) -> tuple[Array, Array]:
    """Labels, and what the metric needs of a model with this much skill. The scores have ties."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(n_classes), [40, 15, 9][:n_classes]))
    odds = rng.integers(1, 5, (len(y), n_classes)) + skill * np.eye(n_classes)[y]
    return y, odds.argmax(axis=1) if metric.needs == "decisions" else odds / odds.sum(axis=1, keepdims=True)


def expect_no_leak(model: Pipeline) -> None:
    X, y = blobs(300, 90, width=6, gap=0)
    model.set_params(calibrate=False, random_state=0)
    auc = roc_auc_score(y, cross_val_predict(model, X, y, cv=StratifiedKFold(3), method="decision_function"))
    expect(auc < 0.62, f"pure noise scores an AUC of {auc:.2f}")


def expect_linear_memory(run: Callable[[pl.DataFrame, Array], object]) -> None:
    """A matrix of rows by rows, or of rows by levels, would take several times the allowance."""

    def table(n_rows: int) -> tuple[pl.DataFrame, Array]:
        X, y = blobs(n_rows - n_rows // 4, n_rows // 4, gap=4)
        return pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "town": (np.arange(n_rows) // 2).astype(str)}), y

    run(*table(80))  # Imports and compiling are not the component's memory.
    X, y = table(7000)
    tracemalloc.start()
    try:
        run(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    expect(peak < FIXED_BLOCK, f"{len(y):,} rows of three columns take {peak >> 20} MB")
