"""Checks of the values that a sampler returns. One that returns a `Plan` of its pool's rows passes them all."""

import importlib.util

import numpy as np
import polars as pl
from scipy import sparse

from imbcore.components.sampler import Sampler
from imbcore.testing.cases import check, expect, refusal
from imbcore.testing.data import blobs, mixed_frame, mixed_pandas_frame
from imbcore.testing.runs import resampled


@check(Sampler)
def integers(sampler: Sampler) -> None:
    """New integers keep their dtype, are unbiased, and lie among their class's values.

    Take parents from the pool with shares of 0 or more, or else declare `extrapolates = True`.
    """
    rng = np.random.default_rng(0)
    _, y = blobs(400, 80)
    X = np.column_stack([rng.integers(100, 121, len(y)), rng.integers(0, 2, len(y)), rng.integers(5, 7, len(y))])
    result = resampled(sampler, X.astype(np.uint8), y)
    expect(result.X.dtype == np.uint8, f"uint8 came back as {result.X.dtype}")
    new = result.X[result.is_new]
    expect(np.isin(new[:, 1], (0, 1)).all(), "a 0/1 flag got another value")
    if len(new) and not sampler.extrapolates:
        expect((new >= X.min(axis=0)).all() and (new <= X.max(axis=0)).all(), "new values lie outside the real ones")
    if len(new) >= 100:
        drift = np.abs(new.mean(axis=0) - X[result.sources[result.is_new]].mean(axis=0))[1:].max()
        expect(drift < 0.2, f"the mean of a two-valued column moved by {drift:.2f}")


@check(Sampler)
def categories(sampler: Sampler) -> None:
    """One-hot blocks stay valid, and a category comes from a row of the same class. Take donors from the pool."""
    X, y = blobs(90, 20)
    hot = np.eye(3)[np.random.default_rng(0).integers(3, size=len(y))]
    expect((resampled(sampler, np.hstack([X, hot]), y).X[:, 3:].sum(axis=1) == 1).all(), "a one-hot block broke")
    frame, y = mixed_frame()
    for table in (frame, frame.select("colour", "grade")):
        result = resampled(sampler, table, y)
        expect("red" not in result.X["colour"].filter(result.y == 1), "the minority got the majority's category")


@check(Sampler)
def real_rows(sampler: Sampler) -> None:
    """Kept rows come back bit for bit, in input order, before the new ones, and the input is left as it was.

    Do not write to `data.cells`, and keep rows with `Plan.keep`.
    """
    frame, y = mixed_frame()
    result = resampled(sampler, frame, y)
    kept = result.sources[~result.is_new]
    expect(not result.is_new[: len(kept)].any() and (np.diff(kept) > 0).all(), "the kept rows are out of order")
    expect(result.X[: len(kept)].equals(frame[kept]), "kept rows changed")
    expect((result.y == y[result.sources])[result.sources >= 0].all(), "a row has another label than its source")
    X, y = blobs(60, 15)
    resampled(sampler, X, y)
    expect(np.array_equal(X, blobs(60, 15)[0]), "the input was written to")


@check(Sampler)
def containers(sampler: Sampler) -> None:
    """What goes in comes out, with the same schema. `data.cells` and `data.points` may be sparse."""
    frame, y = mixed_frame()
    for table in (frame, frame.select("member")):
        expect(resampled(sampler, table, y).X.schema == table.schema, "a polars schema changed")
    X, y = blobs(60, 15)
    X[np.abs(X) < 0.5] = 0
    expect(resampled(sampler, X.astype(np.float32), y).X.dtype == np.float32, "float32 was widened")
    for layout in (sparse.csr_array, sparse.csc_matrix):
        expect(type(resampled(sampler, layout(X), y).X) is layout, f"{layout.__name__} came back as another type")


@check(Sampler, only_if=lambda _: importlib.util.find_spec("pandas") is not None)
def pandas_frames(sampler: Sampler) -> None:
    """A pandas frame keeps its dtypes, and kept rows their index labels."""
    frame, y = mixed_pandas_frame()
    result = resampled(sampler, frame, y)
    kept = result.sources[~result.is_new]
    expect(result.X.dtypes.equals(frame.dtypes), "the dtypes changed")
    expect(result.X.iloc[: len(kept)].equals(frame.iloc[kept]), "kept rows or their labels changed")


@check(Sampler)
def missing_values(sampler: Sampler) -> None:
    """NaN works, and infinity gets an error that names the column.

    `data.cells` may hold NaN. `data.space` and `data.points` hold none.
    """
    X, y = blobs(60, 15)
    X[::7, 1], X[:, 2] = np.nan, np.nan
    result = resampled(sampler, X, y)
    is_known = result.sources >= 0
    expect(
        np.array_equal(np.isnan(result.X[is_known]), np.isnan(X[result.sources[is_known]])), "NaN spread or vanished"
    )
    with refusal(naming="income"):
        resampled(sampler, pl.DataFrame({"age": X[:, 0], "income": np.where(y, np.inf, 1.0)}), y)


@check(Sampler)
def weights(sampler: Sampler) -> None:
    """Sample weights follow their rows. A new row has its donor's, or the sum of the rows that it stands for."""
    X, y = blobs(60, 15)
    given = np.arange(1.0, len(y) + 1)
    result = resampled(sampler, X, y, given)
    assert result.weights is not None
    follows = (result.weights == given[result.sources]) | (result.sources < 0)
    is_conserved = np.allclose(np.bincount(result.y, result.weights), np.bincount(y, given))
    expect(follows[~result.is_new].all() and (follows.all() or is_conserved), "weights landed on other rows")
