"""Where to cut: a bonus for each class's calibrated score, chosen on real, held-out rows."""

import re
from typing import Any

import numpy as np

from imbcore import constraints
from imbcore.arrays import Array
from imbcore.components.base import Component
from imbcore.components.cross_fitting import HeldOut
from imbcore.components.learner import Learner
from imbcore.components.metric import Metric, metric
from imbcore.components.outcome import Outcome
from imbcore.components.parameters import component, param, part
from imbcore.data.dataset import Dataset
from imbcore.data.labels import default_positive
from imbcore.errors import ImbcoreError, notice
from imbcore.pipeline.calibration import Calibration
from imbcore.pipeline.rates import clusterings_of, design_effect, effective_rows, lower_bound

MOST_CUTS, PERIODS = 200, 8
MANY_CLASSES = 12
GOALS = ("optimise", "costs", "min_recall", "min_precision", "capacity")
SMOOTHING = 0.25
"""In log-odds."""
CAPACITY = constraints.Constraint(
    "a number of rows, or a share of them such as 0.05 or '5%'",
    lambda value: value is None or _as_capacity(value) is not None,
)
SHARE = constraints.none | constraints.real(above=0, at_most=1)


@component()
class DecisionGoal(Component):
    """What decisions are for. With no goal, they are the learner's own."""

    optimise: Any = part("metric", None, "A metric of decisions, for which to tune the threshold.")
    costs: Any = param(
        None, constraints.none | constraints.per_class(constraints.real(above=0)), "By label, what missing a row costs."
    )
    min_recall: float | None = param(None, SHARE, "Flag as few rows as gives at least this recall.")
    min_precision: float | None = param(None, SHARE, "Flag as many rows as keeps at least this precision.")
    capacity: Any = param(
        None, CAPACITY, "Flag this share of the rows, or so many in a table as long as the training one."
    )
    value: Any = param(
        None,
        constraints.none
        | constraints.real(above=0)
        | constraints.Constraint("a column's name", lambda it: isinstance(it, str)),
        "What catching a positive row is worth: a column, or one amount for all.",
    )
    action_cost: float | None = param(
        None, constraints.none | constraints.real(at_least=0), "What acting on any row costs."
    )
    confidence: float = param(0.9, constraints.real(at_least=0.5, at_most=0.9999), "How surely a floor must hold.")
    positive: Any = param(None, constraints.none | constraints.label, "The class of interest, if not the usual one.")

    @property
    def goals(self) -> list[str]:
        goals = [name for name in GOALS if getattr(self, name) is not None]
        return ["action_cost"] if self.action_cost is not None and not goals else goals

    @property
    def decides_by_value(self) -> bool:
        """Whether each row has a threshold of its own."""
        return self.value is not None and self.goals in (["action_cost"], ["capacity"])

    def capacity_share(self, n_rows: int) -> float | None:
        """The capacity as a share of so many rows."""
        capacity = _as_capacity(self.capacity)
        return min(1.0, capacity / n_rows) if isinstance(capacity, int) else capacity

    def validate(self) -> None:
        super().validate()
        if len(self.goals) > 1:
            raise ImbcoreError(f"One threshold serves one goal. Choose between {' and '.join(self.goals)}.")
        if self.action_cost is not None and self.value is None:
            raise ImbcoreError("An action cost needs a value too: a column, or one amount for all rows (--value).")
        if self.optimise is not None and metric(self.optimise).needs != "decisions":
            raise ImbcoreError(f"No threshold changes {self.optimise}. Optimise a metric of decisions, such as f1.")

    def positive_code(self, data: Dataset) -> int | None:
        if self.positive is not None:
            return data.code_of(self.positive)
        code = default_positive(data.classes, data.counts) if data.positive is None else data.positive
        if code is None and (self.min_recall or self.min_precision or self.capacity):
            raise ImbcoreError("With more than two classes, a floor or a capacity needs a positive class named.")
        return code

    def settled(self, data: Dataset, held_out: HeldOut, learner: Learner) -> tuple[Calibration, Array | None]:
        """The calibration of a learner's held-out scores and, if there is a goal, the bonuses that serve it."""
        rows, _, scores = held_out
        weights = None if data.weights is None else data.weights[rows]
        if learner.is_calibrated:
            calibration = Calibration.identity()
        else:
            calibration = Calibration.learn(scores, data.y[rows], weights, learner.gives_probabilities)
        return calibration, self.bonuses(
            data, rows, calibration.logits(scores)
        ) if self.goals and not self.decides_by_value else None

    def bonuses(self, data: Dataset, rows: Array, logits: Array) -> Array:
        """What to add to each class's logit before the largest is taken. `logits` are those of the held-out `rows`."""
        bonuses, positive = np.zeros(len(data.classes)), self.positive_code(data)
        if self.costs is not None:
            for label, cost in self.costs.items():
                bonuses[data.code_of(label)] = np.log(cost)
            return bonuses
        y, weights = data.y[rows], data.row_weights[rows]
        if len(np.unique(y[weights > 0])) < 2 or (positive is not None and not weights[y == positive].any()):
            notice("Too few rows could be held out to tune a threshold, so the classes count alike.")
            return bonuses - np.log(data.counts)
        if share := self.capacity_share(len(data)):
            assert positive is not None
            cuts = Cuts(logits, y, weights, positive)
            bonuses[positive] = -cuts.levels[
                np.flatnonzero(cuts.flagged.sum(axis=1) <= share * weights.sum() * (1 + 1e-9))[-1]
            ]
            return bonuses
        if self.optimise is None:
            assert positive is not None
            cuts = Cuts(logits, y, weights, positive)
            bonuses[positive] = -cuts.levels[self._floor_cut(cuts, clusterings_of(data, rows, PERIODS))]
            return bonuses
        if positive is None and len(bonuses) > MANY_CLASSES:
            return _best_rebalancing(logits, y, weights, metric(self.optimise), data.classes)
        tuned = [positive] if positive is not None else [*range(1, len(bonuses))] * 2
        for code in tuned:
            cuts = Cuts(logits + bonuses, y, weights, code)
            bonuses[code] -= cuts.levels[_best_cut(cuts, metric(self.optimise), data.classes, positive)]
        return bonuses

    def _floor_cut(self, cuts: "Cuts", clusterings: list[Array]) -> int:
        name, floor = ("recall", self.min_recall) if self.min_recall else ("precision", self.min_precision)
        assert floor is not None
        is_positive, hits = cuts.y == cuts.code, cuts.flagged[:, cuts.code]
        trials = np.full(len(hits), hits[-1]) if self.min_recall else cuts.flagged.sum(axis=1)
        # How far rows go together is measured at one cut near the floor, where there are both hits and misses.
        reaching = np.flatnonzero((hits > 0) & (hits >= min(floor, 0.8) * trials))
        near = reaching[0 if self.min_recall else -1] if len(reaching) else np.searchsorted(hits, hits[-1] / 2)
        is_flagged = np.arange(len(cuts.y)) < cuts.sizes[near]
        is_hit, is_trial = (is_flagged, is_positive) if self.min_recall else (is_positive, is_flagged)
        ordered = [clusters[cuts.order] for clusters in clusterings]
        effect = design_effect(is_hit, np.where(is_trial, cuts.weights, 0), ordered, self.confidence)
        weights = cuts.weights[is_positive] if self.min_recall else cuts.weights
        rows_per_weight = effective_rows(weights) / weights.sum() / effect
        assured = lower_bound(hits * rows_per_weight, trials * rows_per_weight, self.confidence)
        if len(meeting := np.flatnonzero(assured >= floor)):
            return int(meeting[0 if self.min_recall else -1])
        notice(
            f"The training rows cannot vouch for a {name} of {floor:.0%} with {self.confidence:.0%} confidence. "
            f"The threshold that comes nearest is used."
        )
        return int(assured.argmax())


def _as_capacity(value: Any) -> int | float | None:
    """A whole number of rows or a share, or None if it is neither."""
    if isinstance(value, str):
        found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(%?)", value.strip())
        value = found and (
            float(found[1]) / 100 if found[2] else int(found[1]) if found[1].isdecimal() else float(found[1])
        )
    if constraints.whole().accepts(value):
        return int(value)
    return float(value) if constraints.real(above=0, at_most=1).accepts(value) else None


class Cuts:
    """The places at which one class can be cut off from the rest, from flagging no row to flagging all."""

    def __init__(self, logits: Array, y: Array, weights: Array, code: int) -> None:
        rivals = np.where(np.arange(logits.shape[1]) == code, -np.inf, logits)
        margins = logits[:, code] - rivals.max(axis=1)
        self.order = order = np.argsort(-margins, kind="stable")
        self.code, self.y, self.weights, self.otherwise = code, y[order], weights[order], rivals.argmax(axis=1)[order]
        margins = margins[order]
        self.sizes = np.flatnonzero(np.diff(margins, prepend=np.inf, append=-np.inf))
        padded = np.concatenate([[margins[0] + 2], margins, [margins[-1] - 2]])
        self.levels = (padded[self.sizes] + padded[self.sizes + 1]) / 2
        by_class = self.weights[:, None] * (self.y[:, None] == np.arange(logits.shape[1]))
        self.flagged = np.cumsum(np.vstack([np.zeros(logits.shape[1]), by_class]), axis=0)[self.sizes]
        """The weight of each true class above each cut."""

    def confusions(self, chosen: Array) -> Array:
        """The confusion matrix at each of these cuts, which are in order."""
        size = self.flagged.shape[1]
        first_flagging = np.searchsorted(self.sizes[chosen], np.arange(len(self.y)), side="right")
        slots = (first_flagging * size + self.y) * size + self.otherwise
        steps = np.bincount(slots, self.weights, (len(chosen) + 1) * size**2).reshape(-1, size, size)
        confusions: Array = np.cumsum(steps[::-1], axis=0)[::-1][1:].copy()
        confusions[:, :, self.code] = self.flagged[chosen]
        return confusions


def _best_cut(cuts: Cuts, goal: Metric, classes: Array, positive: int | None) -> int:
    # Half of the candidates follow the class's own rows, which is where a rare class's metric changes.
    steps = np.linspace(0, 1, MOST_CUTS // 2)
    running = (cuts.flagged[:, cuts.code], cuts.sizes)
    chosen = np.unique([np.searchsorted(totals, steps * totals[-1]) for totals in running])
    places = np.argsort(np.argsort(classes))
    truth, decisions = np.repeat(places, len(classes)), np.tile(places, len(classes))
    known: dict[str, Any] = {
        "classes": np.sort(classes),
        "positive": None if positive is None else int(places[positive]),
    }
    values = np.array(
        [
            goal.of(Outcome(truth=truth, decisions=decisions, weights=c.ravel(), **known))
            for c in cuts.confusions(chosen)
        ]
    )
    # The single best cut is mostly noise, so each is judged with its neighbours.
    levels = cuts.levels[chosen]
    closeness = np.exp(-0.5 * ((levels[:, None] - levels) / SMOOTHING) ** 2)
    smooth = closeness @ (values if goal.greater_is_better else -values) / closeness.sum(axis=1)
    return int(chosen[smooth.argmax()])


def _best_rebalancing(logits: Array, y: Array, weights: Array, goal: Metric, classes: Array) -> Array:
    """With many classes, a cut for each would be slow and mostly noise. One power of their rarity serves all."""
    rarity, places = -np.log(np.bincount(y, weights, len(classes)) + weights.mean()), np.argsort(np.argsort(classes))

    def merit(bonuses: Array) -> float:
        decisions = places[(logits + bonuses).argmax(axis=1)]
        outcome = Outcome(
            truth=places[y], decisions=decisions, weights=weights, classes=np.sort(classes), positive=None
        )
        return goal.of(outcome) * (1 if goal.greater_is_better else -1)

    best: Array = max((power * (rarity - rarity.min()) for power in np.linspace(0, 1.25, 11)), key=merit)
    return best
