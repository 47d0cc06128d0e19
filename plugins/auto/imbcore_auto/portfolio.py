"""The learners that `auto` tries unless told otherwise."""

from typing import Any, NamedTuple

import imbcore
from imbcore import Dataset
from imbcore_auto.member import Member

MEDIUM_TABLE, LARGE_TABLE = 2000, 10_000
LEAST_CAP = 5000


class Candidate(NamedTuple):
    learner: Any
    prior: float = 1.0
    """Its weight in the blend before any row is seen."""
    max_rows: int | None = None
    evened: bool = False

    @property
    def takes_sampler(self) -> bool:
        return isinstance(imbcore.components.as_learner(self.learner), imbcore.Scheme)

    def as_learner(self) -> imbcore.Learner:
        learner = imbcore.components.as_learner(self.learner)
        return learner if self.takes_sampler else Member(learner=learner, max_rows=self.max_rows, evened=self.evened)


def portfolio(data: Dataset) -> list[Candidate]:
    """Under a time budget they are tried in this order."""
    n_outputs = len(data.classes) if len(data.classes) > 2 else 1

    def cap(cells: int) -> int:
        return max(LEAST_CAP, cells // n_outputs)

    shallow = "oblivious-boosting:depth=3,n_estimators=300,learning_rate=0.05,l2_regularization=5"
    exact = f"boosting:max_features=0.3,l2_regularization=1,max_leaf_nodes={31 if len(data) > LARGE_TABLE else 12}"
    for_many_rows = [Candidate(exact, 1, cap(500_000))] if len(data) > MEDIUM_TABLE else []  # Exact cuts then pay.
    return [
        Candidate("logistic:C=0.1", 0.5, cap(30_000), evened=not data.encoder.standardises),
        Candidate("kernel-ridge", 3, 20_000, evened=True),
        Candidate(shallow, 1, cap(20_000)),
        *for_many_rows,
        Candidate("oblivious-boosting:depth=7", 1.5, cap(60_000)),
        Candidate("kernel-ridge:alpha=1,max_rows=1200", 1, 20_000, evened=True),
        Candidate(f"svm:C=3,gamma={0.2 / data.features.shape[1]:.2g},class_weight=balanced", 0.5, 3000, evened=True),
        Candidate("logistic:C=10", 0.5, cap(30_000), evened=not data.encoder.standardises),
    ]
