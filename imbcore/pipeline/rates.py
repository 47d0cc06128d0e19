"""What held-out rows vouch for: bounds on a rate, such as recall, from rows that need not be independent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from imbcore.arrays import Array
from imbcore.data.dataset import Dataset


def lower_bound(hits: Any, trials: Any, confidence: float) -> Any:
    """The rate that `hits` of `trials` vouch for (Clopper and Pearson, one-sided)."""
    misses = np.maximum(trials - hits, 0)
    return np.where(hits > 0, special.betaincinv(np.maximum(hits, 1e-9), misses + 1, 1 - confidence), 0.0)


def effective_rows(weights: Array) -> float:
    """How many rows of equal weight carry as much evidence (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def clusterings_of(data: Dataset, rows: Array, n_periods: int) -> list[Array]:
    """The ways in which these rows may go together: by block, by instant and by period."""
    clusterings = [] if data.blocks is None else [data.blocks[rows]]
    if data.times is not None and len(rows):
        times = data.times[rows]
        starts = np.sort(times)[np.arange(1, n_periods) * len(times) // n_periods]
        clusterings += [times, np.searchsorted(starts, times, side="right")]
    return clusterings


def design_effect(is_hit: Array, weights: Array, clusterings: Sequence[Array], confidence: float) -> float:
    """How many of these rows are worth one independent row, going by how the rate differs between clusters.

    This is Korn and Graubard's adjustment. Rows of weight 0 are no trials.
    """
    is_trial = weights > 0
    if not is_trial.any():
        return 1.0
    is_hit, weights = is_hit[is_trial], weights[is_trial]
    rate, n_rows, effects = float(np.average(is_hit, weights=weights)), effective_rows(weights), [1.0]
    for clusters in clusterings:
        _, codes = np.unique(clusters[is_trial], return_inverse=True)
        n_clusters, totals = codes.max() + 1, np.bincount(codes, weights)
        if n_clusters < 2 or is_hit.all() or not is_hit.any():  # Nothing shows that a cluster is more than one trial.
            effects.append(n_rows / effective_rows(totals) if n_clusters > 1 else 1.0)
            continue
        gaps = np.bincount(codes, weights * (is_hit - rate))
        variance = gaps @ gaps / weights.sum() ** 2 * n_clusters / (n_clusters - 1)
        level = max(confidence, 0.6)
        doubt = (special.stdtrit(n_clusters - 1, level) / special.ndtri(level)) ** 2
        effects.append(variance / (rate * (1 - rate) / n_rows) * doubt)
    return max(effects)


def rate_with_interval(
    is_hit: Array, weights: Array, clusterings: Sequence[Array], repeats: float = 1
) -> tuple[float, float, float]:
    """The weighted share of hits and its 95% interval. Rows that were tested `repeats` times count once."""
    if not weights.any():
        return 0.0, 0.0, 1.0
    rate = float(np.average(is_hit, weights=weights))
    trials = effective_rows(weights) / max(repeats, design_effect(is_hit, weights, clusterings, 0.975))
    low, low_of_misses = (float(lower_bound(share * trials, trials, 0.975)) for share in (rate, 1 - rate))
    return rate, low, 1 - low_of_misses
