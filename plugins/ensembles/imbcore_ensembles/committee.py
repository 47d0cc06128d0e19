"""What the schemes share: members, and the sum of what they say."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Learner, Matrix, component, constraints, param, part
from imbcore.components import Classification, as_learner
from imbcore.compute import spans

MEMBERS_AT_ONCE = 16
"""Members are heard in batches, so that memory does not grow with their number."""


@component()
class Committee(imbcore.Scheme):
    """A scheme whose fitted `members_` are all of one learner. By default their mean score decides."""

    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 3}

    learner: Any = part("learner", "tree", "What each member is.")
    n_estimators: int = param(50, constraints.whole(), "The number of members.")

    @property
    def a_member(self) -> Learner:
        members: list[Learner] = getattr(self, "members_", [])
        return members[0] if members else as_learner(self.learner)

    @property
    def gives_probabilities(self) -> bool:
        return self.a_member.gives_probabilities

    @property
    def accepts_weights(self) -> bool:
        return self.a_member.accepts_weights

    @property
    def says(self) -> Array:
        """Each member's share of the decision."""
        return np.full(len(self.members_), 1 / len(self.members_))

    @property
    def feature_importances_(self) -> Any:
        return self.says @ np.array([member.feature_importances_ for member in self.members_])

    def keep(self, members: list[Learner]) -> None:
        self.members_ = members

    def scores(self, features: Matrix) -> Array:
        return self.mean_over_members(lambda member, usable: member.scores(usable), features)

    def mean_over_members(self, opinion: Callable[[Learner, Matrix], Array], features: Matrix) -> Array:
        usable, says = self.a_member.usable(features), self.says
        total: Any = 0.0
        for batch in spans(len(says), MEMBERS_AT_ONCE):
            opinions = imbcore.parallel_map(lambda member: opinion(member, usable), self.members_[batch])
            for say, heard in zip(says[batch] / says.max(), opinions, strict=True):
                total += say * heard
        mean: Array = total / (says / says.max()).sum()
        return mean


def ballots(classified: Classification) -> Array:
    """A 1 in the column of each row's decision."""
    return np.eye(classified.scores.shape[1]).take(classified.decisions, axis=0)


def hardness(member: Learner, usable: Matrix, y: Array) -> Array:
    """One minus the probability of each row's own class. Margins become probabilities by softmax."""
    scores = member.scores(usable)
    if not member.gives_probabilities:
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        scores /= scores.sum(axis=1, keepdims=True)
    own: Array = scores.ravel().take(np.arange(0, scores.size, scores.shape[1]) + y)
    return 1 - own
