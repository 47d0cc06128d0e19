"""The numbers behind the plots, from held-out predictions. Sample weights count."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, ImbcoreError, Outcome, share
from imbcore.pipeline import lower_bound

MOST_POINTS = 400


class Sweep(NamedTuple):
    """At each cut from the highest down: the share of rows flagged, and the rates that this gives."""

    cuts: Array
    flagged: Array
    recall: Array
    precision: Array
    false_alarms: Array


def require_probabilities(outcome: Outcome) -> None:
    if outcome.probabilities is None:
        raise ImbcoreError("This plot shows probabilities. Evaluate with probabilities=True.")


def ranking(outcome: Outcome, code: int) -> Array:
    """Probabilities if there are any, since only those mean the same in every fold."""
    scores = outcome.scores if outcome.probabilities is None else outcome.probabilities
    assert scores is not None
    return scores[:, code]


def sweep(outcome: Outcome, code: int, most_points: int | None = MOST_POINTS) -> Sweep:
    scores = ranking(outcome, code)
    order = np.argsort(-scores)
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    flagged = np.cumsum(outcome.weights[order])[ends]
    hits = np.cumsum((outcome.weights * (outcome.truth == code))[order])[ends]
    if most_points and len(ends) > most_points:
        steps = np.linspace(0, 1, most_points // 2)
        kept = np.unique([np.searchsorted(totals, steps * totals[-1]) for totals in (flagged, hits)])
        ends, flagged, hits = ends[kept], flagged[kept], hits[kept]
    misses = flagged - hits
    return Sweep(
        ranked[ends],
        flagged / flagged[-1],
        share(hits, hits[-1]),
        share(hits, flagged),
        share(misses, misses[-1]),
    )


def roc(outcome: Outcome, code: int) -> tuple[Array, Array]:
    """False alarm rates and recalls, from the origin."""
    swept = sweep(outcome, code)
    return np.append(0, swept.false_alarms), np.append(0, swept.recall)


def reliability(outcome: Outcome, code: int) -> tuple[Array, Array, Array]:
    """The mean probability, the true rate and the rows, in bins that each expect as many rows of the class."""
    probabilities = ranking(outcome, code)
    n_bins = int(np.clip(np.count_nonzero(outcome.truth == code) // 25, 3, 10))
    order = np.argsort(probabilities)
    expected = np.cumsum((probabilities * outcome.weights)[order])
    edges = probabilities[order][np.searchsorted(expected, expected[-1] * np.arange(1, n_bins) / n_bins)]
    bins = np.searchsorted(edges, probabilities, side="right")
    totals = np.bincount(bins, outcome.weights)
    said = share(np.bincount(bins, outcome.weights * probabilities), totals)
    seen = share(np.bincount(bins, outcome.weights * (outcome.truth == code)), totals)
    rows = share(totals**2, np.bincount(bins, outcome.weights**2))
    return said[totals > 0], seen[totals > 0], rows[totals > 0]


def band(rates: Array, n_rows: Array) -> tuple[Array, Array]:
    """The 95% interval of each rate."""
    return lower_bound(rates * n_rows, n_rows, 0.975), 1 - lower_bound((1 - rates) * n_rows, n_rows, 0.975)


def net_benefits(outcome: Outcome, code: int, thresholds: Array) -> tuple[Array, Array]:
    """Per row, the hits less the false alarms at the odds of each threshold: by the model, and by acting on all."""
    swept, odds = sweep(outcome, code, most_points=None), thresholds / (1 - thresholds)
    n_above = np.searchsorted(-swept.cuts, -thresholds, "right")
    flagged, hits = (np.append(0, it)[n_above] for it in (swept.flagged, swept.flagged * swept.precision))
    rate = swept.precision[-1]
    return hits - (flagged - hits) * odds, rate - (1 - rate) * odds


def gains(outcome: Outcome, code: int, tops: Array) -> tuple[Array, Array, Array]:
    """Recall, precision and lift among each top share of the rows. A tie at the cut counts in proportion."""
    swept = sweep(outcome, code, most_points=None)
    recall = np.interp(tops, np.append(0, swept.flagged), np.append(0, swept.recall))
    return recall, recall / tops * swept.precision[-1], recall / tops
