"""Whether a column, or the scores, have moved: by more than chance, and by enough to matter."""

from typing import NamedTuple

import numpy as np
from scipy import special

from imbcore import Array
from imbcore.data import Schema, spelt
from imbcore.pipeline import Distribution

LEVEL = 0.01
"""The chance of a false alarm over all the columns."""
LEAST_SHIFT, LEAST_SHIFT_OF_SCORES = 0.1, 0.25
"""As a population stability index. The scores' reference is from models of fewer rows, which differ anyway."""


class Shift(NamedTuple):
    """A column's shares of the rows by bin, in training and now."""

    names: list[str]
    before: Array
    now: Array
    stability_index: float
    has_moved: bool
    change: str
    """In words."""
    effect: float | None = None
    """The mean change in probability that the shift causes, if that is known."""

    def summary(self) -> dict[str, object]:
        bins = [
            {"value": name, "training": a, "now": b}
            for name, a, b in zip(self.names, self.before.tolist(), self.now.tolist(), strict=True)
        ]
        return {
            "moved": self.has_moved,
            "stability_index": self.stability_index,
            "effect": self.effect,
            "change": self.change,
            "bins": bins,
        }


def shift_of(
    names: list[str], before: Array, now: Array, sizes: tuple[float, float], level: float, least: float
) -> Shift:
    """From two sets of shares, and how many independent rows each is worth."""
    is_used = before + now > 0
    names, before, now = (
        [name for name, used in zip(names, is_used, strict=True) if used],
        before[is_used],
        now[is_used],
    )
    counts = np.array([before * sizes[0], now * sizes[1]])
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chance = special.chdtrc(max(1, len(names) - 1), max(0.0, 2 * special.rel_entr(counts, expected).sum()))
    floor = 0.5 / min(sizes)  # An empty bin would make the index infinite.
    index = float((now - before) @ np.log((now + floor) / (before + floor)))
    by_chance = (len(names) - 1) * (1 / sizes[0] + 1 / sizes[1])
    most = int(np.argmax(now - before))
    change = f"{now[most]:.0%} of the rows are {names[most]}, against {before[most]:.0%}"
    return Shift(names, before, now, index, bool(chance < level and index - by_chance > least), change)


def column_shift(
    schema: Schema, index: int, known: Distribution, counts: Array, sizes: tuple[float, float], level: float
) -> Shift:
    content, before, now = schema.content(index), known.shares, counts / counts.sum()
    if content == "dates":  # Later rows have later dates, which is no news.
        before, now = (np.array([shares[:-1].sum(), shares[-1]]) for shares in (before, now))
        return shift_of(["any date", "missing"], before, now, sizes, level, LEAST_SHIFT)
    if content == "categories":
        names = [*(repr(schema.levels[index][int(code)]) for code in known.edges), "rare or unseen", "missing"]
        return shift_of(names, before, now, sizes, level, LEAST_SHIFT)
    unit = " characters long" if content == "text" else ""
    edges = [spelt(float(f"{edge:.4g}"), "durations" if content == "durations" else "numbers") for edge in known.edges]
    names = [*(f"up to {edge}{unit}" for edge in edges), f"over {edges[-1]}{unit}" if edges else "present", "missing"]
    shift, gaps = shift_of(names, before, now, sizes, level, LEAST_SHIFT), np.cumsum(now - before)[:-2]
    if not edges or abs(now[-1] - before[-1]) >= np.abs(gaps).max() - 1e-9:
        return shift._replace(change=f"{now[-1]:.0%} of the rows are missing, against {before[-1]:.0%}")
    at = int(np.abs(gaps).argmax())
    side, bins = ("up to", slice(at + 1)) if gaps[at] > 0 else ("over", slice(at + 1, -1))
    return shift._replace(
        change=f"{now[bins].sum():.0%} of the rows are {side} {edges[at]}{unit}, against {before[bins].sum():.0%}"
    )


def score_shift(before: Array, now: Array, probabilities: Array, sizes: tuple[float, float]) -> Shift:
    """From the weights in a tally's fine bins, and the probability that each stands for."""
    ends = np.unique(np.searchsorted(np.cumsum(before), np.arange(1, 10) / 10 * before.sum()))
    filled = np.flatnonzero(before)
    # Midway to the next score, so that a learner of few distinct scores has none of them on an edge.
    ends = (ends + filled[np.searchsorted(filled, ends, "right").clip(max=len(filled) - 1)]) // 2
    groups = np.searchsorted(ends, np.arange(len(before)))
    names = [*(f"up to {probabilities[end]:.2g}" for end in ends), f"over {probabilities[ends[-1]]:.2g}"]
    shares = [np.bincount(groups, weights, len(names)) / weights.sum() for weights in (before, now)]
    means = [np.average(probabilities, weights=weights) for weights in (before, now)]
    shift = shift_of(names, shares[0], shares[1], sizes, LEVEL, LEAST_SHIFT_OF_SCORES)
    return shift._replace(change=f"the mean probability is {means[1]:.3f}, against {means[0]:.3f}")
