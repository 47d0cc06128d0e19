"""What DEA says of each unit."""

import attrs
import numpy as np

from imbcore import Array
from imbcore_dea.settings import Settings

CLASSES = ("inefficient", "intermediate", "efficient")
TARGET = "efficiency_class"
SCORE_COLUMNS = ("efficiency", "efficiency_low", "efficiency_high", "efficiency_frontier_share")
DECIMALS = 12


@attrs.frozen(eq=False, kw_only=True)
class Efficiency:
    """What `dea` returns: arrays with an entry per unit, in the order of the rows.

    Attributes
    ----------
    score
        The mean over the draws, in (0, 1].
    low, high
        The ends of the central `interval` of the draws, widened to hold the mean if need be.
    frontier_share
        The share of the draws in which the unit scored 1.
    label
        `inefficient`, `intermediate` or `efficient`.
    """

    score: Array
    low: Array
    high: Array
    frontier_share: Array
    label: Array

    def columns(self) -> dict[str, Array]:
        """As `imbcore dea` names them: for pandas' `assign(**columns)` and polars' `with_columns(**columns)`."""
        scores = (self.score, self.low, self.high, self.frontier_share)
        return {**dict(zip(SCORE_COLUMNS, scores, strict=True)), TARGET: self.label}


def summarised(scores: Array, settings: Settings) -> Efficiency:
    """From a row of scores per draw."""
    mean, tail = scores.mean(axis=0), (1 - settings.interval) / 2
    low, high = np.quantile(scores, [tail, 1 - tail], axis=0)
    return Efficiency(
        score=mean,
        # A unit that leaves the frontier in only a few draws has its mean outside the quantiles.
        low=np.minimum(low, mean),
        high=np.maximum(high, mean),
        frontier_share=(scores == 1).mean(axis=0),
        # Rounded, so that a score that is exactly at a cut-off cannot fall just short of it.
        label=np.array(CLASSES)[np.searchsorted(settings.cutoffs, mean.round(DECIMALS), side="right")],
    )
