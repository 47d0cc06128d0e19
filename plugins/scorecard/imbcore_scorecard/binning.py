"""One column cut into a few bins whose class rates differ, and that rise, fall, or turn once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from imbcore import Array

COST_OF_BIN, COST_OF_TURN = 0.1, 4.0
"""In nats of log loss."""
PRIOR_ROWS = 20.0


class Counts(NamedTuple):
    """By bin, the weight of the rows of class code 1, and that of all."""

    hits: Array
    totals: Array

    @classmethod
    def of(cls, bins: Array, y: Array, weights: Array, n_bins: int) -> "Counts":
        return cls(np.bincount(bins, weights * y, n_bins), np.bincount(bins, weights, n_bins))

    def joined(self, groups: Array) -> "Counts":
        return Counts(np.bincount(groups, self.hits), np.bincount(groups, self.totals))

    def losses(self) -> Array:
        """Each bin's log loss under its own rate."""
        rates = np.clip(self.hits / np.maximum(self.totals, 1e-12), 0, 1)
        losses: Array = self.totals * (special.entr(rates) + special.entr(1 - rates))
        return losses

    def evidence(self) -> Array:
        """The weight of evidence: how far each bin's log-odds lie from those of all. An empty bin has none."""
        rate = np.clip(self.hits.sum() / self.totals.sum(), 1e-9, 1 - 1e-9)
        evidence: Array = special.logit((self.hits + PRIOR_ROWS * rate) / (self.totals + PRIOR_ROWS)) - special.logit(
            rate
        )
        return evidence


def merged_in_order(counts: Counts, direction: int, least_weight: float) -> Array:
    """For neighbouring bins, none of them empty, the number of the larger bin that each joins."""
    best, least_cost = np.zeros(len(counts.totals), np.intp), np.inf
    for fitted, has_turn in _trends(counts, direction):
        groups = _without_weak_bins(np.cumsum(np.diff(fitted, prepend=fitted[0]) != 0), counts, least_weight)
        cost = counts.joined(groups).losses().sum() + COST_OF_BIN * groups[-1] + COST_OF_TURN * has_turn
        if cost < least_cost:
            best, least_cost = groups, cost
    return best


def _trends(counts: Counts, direction: int) -> Iterator[tuple[Array, bool]]:
    rates = counts.hits / counts.totals

    def isotonic(bins: slice, increasing: bool) -> Array:
        fitted: Array = optimize.isotonic_regression(rates[bins], weights=counts.totals[bins], increasing=increasing).x
        return fitted

    for increasing in (True, False) if not direction else (direction > 0,):
        yield isotonic(slice(None), increasing), False
        turned = [
            np.append(isotonic(slice(turn), increasing), isotonic(slice(turn, None), not increasing))
            for turn in (range(1, len(rates)) if not direction else ())
        ]
        if turned:
            yield min(turned, key=lambda fitted: counts.totals @ (fitted - rates) ** 2), True


def _without_weak_bins(groups: Array, counts: Counts, least_weight: float) -> Array:
    """Join the neighbours that differ least, while a bin is too small or two hardly differ."""
    while groups[-1]:
        joined = counts.joined(groups)
        losses = joined.losses()
        pairs = Counts(joined.hits[:-1] + joined.hits[1:], joined.totals[:-1] + joined.totals[1:])
        costs = pairs.losses() - losses[:-1] - losses[1:]
        is_weak = (costs < COST_OF_BIN) | (np.minimum(joined.totals[:-1], joined.totals[1:]) < least_weight)
        if not is_weak.any():
            break
        groups = groups - (groups > np.where(is_weak, costs, np.inf).argmin())
    return groups
