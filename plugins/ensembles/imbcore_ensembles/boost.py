import math
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, ImbcoreError, Learner, Matrix, Rng, Training, component, constraints, param, part
from imbcore.components import as_learner
from imbcore_ensembles.bootstrap import drawn_by_weight
from imbcore_ensembles.committee import Committee, ballots
from imbcore_ensembles.costs import VARIANTS

STUMP = "tree:max_depth=1"
LEAST_ERROR = 1e-10
"""A faultless member counts as making this error, which keeps its say finite."""
LEAST_SHARE = 1e-15
"""No row falls below this share of its first weight, from which it could never come back."""


@component("boost")
class Boost(Committee):
    """AdaBoost for two classes or many, with a fresh draw of the sampler in every round.

    A member's error is measured on all real rows, with the classes in the proportion that the sampler gives them.
    One that is no better than chance is left out, and the rounds go on. The fitted `members_` have `member_weights_`.
    """

    citation: ClassVar[str] = "J. Zhu, H. Zou, S. Rosset, T. Hastie, Multi-class AdaBoost, 2009."

    learner: Any = part("learner", STUMP, "What each member is.")
    n_estimators: int = param(50, constraints.whole(), "The number of rounds.")
    learning_rate: float = param(1.0, constraints.real(above=0), "Scales each member's say, and each reweighting.")
    variant: str = param("adaboost", constraints.one_of(*VARIANTS), "The rule for weights. All but adaboost use costs.")
    costs: Any = param(
        "balanced",
        constraints.one_of("balanced") | constraints.per_class(constraints.real(above=0)),
        "The cost of missing a row, by label. balanced: the inverse of its class's size in a draw.",
    )

    @property
    def gives_probabilities(self) -> bool:
        return True

    @property
    def accepts_weights(self) -> bool:
        return True

    @property
    def says(self) -> Array:
        shares: Array = self.member_weights_ / self.member_weights_.sum()
        return shares

    def validate(self) -> None:
        super().validate()
        if self.variant == "adaboost" and self.costs != "balanced":
            raise ImbcoreError(f"{self}: adaboost uses no costs. Set variant to adacost, adauboost or asymboost.")

    def learn_with(self, training: Training, rng: Rng) -> None:
        base = as_learner(self.learner)
        data = training.data.with_weights(training.data.row_weights)
        training, y, n_classes = training.with_data(data), data.y, len(data.classes)
        bag = training.draw(rng)
        rule = VARIANTS[self.variant](self._class_costs(bag), self.n_estimators)
        exponents = np.concatenate([-rule.when_right, rule.when_wrong]) / 2
        weights = data.row_weights * (rule.start * bag.counts / data.counts)[y]
        least = LEAST_SHARE * weights / weights.mean()
        members, errors, usable = [], [], None

        for round_number in range(self.n_estimators):
            weights *= rule.drift[y]
            weights = np.maximum(weights / weights.mean(), least)
            weighted = training.with_data(data.with_weights(weights))
            if round_number or training.sampler is None:
                bag = weighted.draw(rng)
            member = _trained(base, bag, np.bincount(y, weights), rng)
            usable = member.usable(data.features) if usable is None else usable
            is_wrong = member.classify(usable).decisions != y
            error = float(np.sum(weights * is_wrong) / weights.sum())
            members.append(member)
            errors.append(error)
            if (say := self._say(error, n_classes)) > 0:
                steps = say * exponents
                weights = weights * np.exp(np.maximum(steps - steps.max(), -500))[y + n_classes * is_wrong]
            if error == 0 and training.sampler is None:
                break

        self._keep_useful(members, np.array(errors), n_classes)

    def _class_costs(self, bag: Dataset) -> Array:
        weighted = bag.with_weights(None).with_class_weight(self.costs)
        costs: Array = np.bincount(bag.y, weighted.weights) / bag.counts
        return costs

    def _say(self, error: float, n_classes: int) -> float:
        """Zero for a member that is no better than chance, rounding apart."""
        error = min(max(error, LEAST_ERROR), 1 - LEAST_ERROR)
        edge = math.log((1 - error) / error * (n_classes - 1))
        return self.learning_rate * edge if edge > LEAST_ERROR else 0.0

    def _keep_useful(self, members: list[Learner], errors: Array, n_classes: int) -> None:
        says = np.array([self._say(error, n_classes) for error in errors])
        if not says.any():
            imbcore.notice(f"No member of {self} is better than chance, so it keeps the best. Try another learner.")
            says[errors.argmin()] = 1.0
        self.keep([members[index] for index in np.flatnonzero(says)])
        self.member_weights_: Array = says[says > 0]
        self.errors_ = errors

    def scores(self, features: Matrix) -> Array:
        """Each class's share of the weighted vote."""
        return self.mean_over_members(lambda member, usable: ballots(member.classify(usable)), features)

    def diagnostics(self) -> dict[str, Array]:
        return {"error by round": self.errors_}


def _trained(base: Learner, bag: Dataset, class_totals: Array, rng: Rng) -> Learner:
    """A member for which each class weighs as much as in all the rows, whichever of them were drawn."""
    weights = bag.row_weights
    if not weights.any():
        weights = np.ones(len(bag))
    drawn_totals = np.bincount(bag.y, weights)
    weights = weights * (class_totals / np.where(drawn_totals > 0, drawn_totals, 1))[bag.y]
    bag = bag.with_weights(weights / weights.mean())
    return imbcore.train(base, bag if base.accepts_weights else drawn_by_weight(bag, rng), rng)
