"""What a learner may see of the rows that it is to judge."""

from typing import Any

import numpy as np

from imbcore import Array, Dataset, Rng
from imbcore.components import as_learner
from imbcore.data import Split, split_real_rows


def shown_to(learner: Any, data: Dataset) -> Dataset:
    """The same rows, standardised if the sampler's distances are, and weighted if this learner takes weights."""
    view = data.with_weights(data.weights if as_learner(learner).accepts_weights else None)
    return view.with_points_as_features()


def bootstrap_splits(data: Dataset, count: int, rng: Rng) -> list[Split]:
    """Bags of whole groups, drawn with replacement class by class, and the rows outside each. Each has every class."""
    return split_real_rows(data, lambda real: _bags(real.y, real.blocks, count, rng))


def _bags(y: Array, blocks: Array | None, count: int, rng: Rng) -> list[Split]:
    groups, counts = np.arange(len(y)) if blocks is None else blocks, np.bincount(y)
    rarest = np.full(groups.max() + 1, -1)
    np.maximum.at(rarest, groups, y)
    strata = [np.flatnonzero(rarest == code) for code in range(len(counts))]

    def split() -> Split:
        drawn = np.concatenate([rng.choice(stratum, len(stratum)) for stratum in strata])
        times = np.bincount(drawn, minlength=len(rarest))
        for code in np.flatnonzero((np.bincount(y, times[groups]) == 0) & (counts > 0)).tolist():
            times[rng.choice(groups[y == code])] = 1
        return np.repeat(np.arange(len(y)), times[groups]), np.flatnonzero(times[groups] == 0)

    return [split() for _ in range(count)]


def thinned(data: Dataset, rows: Array, max_ratio: float | None, rng: Rng) -> Array:
    """The rows, with a random sample of their largest class if that outnumbers the rest by more than `max_ratio`."""
    if max_ratio is None:
        return rows
    is_largest = data.y[rows] == np.bincount(data.y[rows]).argmax()
    largest, others = rows[is_largest], rows[~is_largest]
    allowed = int(max_ratio * len(others))
    return rows if len(largest) <= allowed else np.append(rng.choice(largest, allowed, replace=False), others)
