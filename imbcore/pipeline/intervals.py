"""A 95% interval for any metric, from held-out predictions alone: a jackknife over blocks of rows."""

import contextlib
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs
import numpy as np
from scipy import special

from imbcore.arrays import Array
from imbcore.components.outcome import Outcome
from imbcore.data.dataset import Dataset
from imbcore.data.splits import periods_of
from imbcore.errors import ImbcoreError

N_BLOCKS, N_STRETCHES = 50, 20
"""Over all folds: of rows that are dealt out at random, and of stretches of time."""


class Tested(NamedTuple):
    """Held-out predictions, and the row of the data that each is for."""

    outcome: Outcome
    rows: Array


def blocks_of(data: Dataset | None, rows: Array, n_folds: int) -> Array:
    """Parts of a fold that are nearly independent of each other: whole groups, or stretches of time."""
    if data is not None and data.times is not None:
        return periods_of(data.times[rows], max(2, N_STRETCHES // n_folds))
    units = np.unique(rows if data is None or data.blocks is None else data.blocks[rows], return_inverse=True)[1]
    return np.asarray(np.random.default_rng(0).permutation(units.max() + 1)[units] % max(2, N_BLOCKS // n_folds))


def interval_of(
    measure: Callable[[Outcome], float], bounds: tuple[float, float], folds: Sequence[Tested], data: Dataset | None
) -> tuple[float, float]:
    """Of the mean over the folds. Rows that were tested several times count once."""
    n_distinct = int(np.count_nonzero(np.bincount(np.concatenate([fold.rows for fold in folds]))))
    n_folds = max(1.0, n_distinct / float(np.mean([len(fold.rows) for fold in folds])))
    values = np.array([measure(fold.outcome) for fold in folds])
    variances, biases, n_blocks = np.transpose(
        [
            _jackknife(measure, it.outcome, value, blocks_of(data, it.rows, round(n_folds)))
            for it, value in zip(folds, values, strict=True)
        ]
    )
    freedom = (n_blocks.mean() - 1) * n_folds
    spreads = [_t_quantile(freedom) ** 2 * variances.mean() / n_folds] if freedom >= 1 else []
    if len(folds) > 1:
        # The folds' models differ too, and so may their periods. Few folds show that only roughly. But taking the
        # larger of two spreads is cautious already, so this one gets more degrees of freedom than it has.
        is_timed = data is not None and data.times is not None
        quantile = _t_quantile((len(folds) - 1) * (1 if not spreads else 2 if is_timed else 8))
        spreads.append(quantile**2 * values.var(ddof=1) / n_folds)
    if not spreads:
        return bounds
    mean = float(values.mean())
    low, high = _around(mean - biases.mean(), math.sqrt(max(spreads)), bounds, _fewest_rows(folds, n_distinct))
    return float(min(low, mean)), float(max(high, mean))


def _jackknife(
    measure: Callable[[Outcome], float], outcome: Outcome, value: float, blocks: Array
) -> tuple[float, float, int]:
    """The variance and the bias of a fold's value, and the number of blocks that tell them."""
    values = []
    for block in np.flatnonzero(np.bincount(blocks)):
        rest = attrs.evolve(outcome, weights=np.where(blocks == block, 0, outcome.weights))
        if np.count_nonzero(rest.support) >= min(2, int(np.count_nonzero(outcome.support))):
            with contextlib.suppress(ImbcoreError):  # The block may hold all of the class that the metric is about.
                values.append(measure(rest))
    if len(values) < 2:
        return 0.0, 0.0, 1
    return (len(values) - 1) * float(np.var(values)), (len(values) - 1) * (float(np.mean(values)) - value), len(values)


def _t_quantile(freedom: float) -> float:
    return float(special.stdtrit(freedom, 0.975))


def _fewest_rows(folds: Sequence[Tested], n_distinct: int) -> float:
    counts = np.bincount(np.concatenate([fold.outcome.truth for fold in folds]))
    return float(counts[counts > 0].min() * n_distinct / counts.sum())


def _around(centre: float, reach: float, bounds: tuple[float, float], fewest_rows: float) -> tuple[float, float]:
    """Near a bound the interval leans away from it, as Wilson's does for a share."""
    low, high = bounds
    if not math.isfinite(high - low):
        return max(low, centre - reach), min(high, centre + reach)
    share, reach = min(max((centre - low) / (high - low), 0.0), 1.0), reach / (high - low)
    # A perfect score shows no spread. The rows of the rarest class then say how far to believe it.
    pull = reach**2 / (share * (1 - share)) if reach > 1e-9 and 0 < share < 1 else 1.96**2 / fewest_rows
    middle, half = (share + pull / 2) / (1 + pull), math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return low + (high - low) * max(0.0, middle - half), low + (high - low) * min(1.0, middle + half)
