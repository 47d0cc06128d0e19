"""The learners that `auto` tries unless told otherwise."""

from typing import Any, NamedTuple

import imbcore
from imbcore import Dataset
from imbcore_auto.member import Member

MEDIUM_TABLE, LARGE_TABLE, HUGE_TABLE = 2000, 10_000, 100_000
"""In rows."""
FEW_RARE_ROWS = 3000
MANY_CLASSES = 12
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
    n_rows, n_outputs = len(data), len(data.classes) if len(data.classes) > 2 else 1

    def cap(cells: int) -> int:
        return max(LEAST_CAP, cells // n_outputs)

    stiff, linear, supple = (
        Candidate(f"logistic:C={C}", 0.5, cap(30_000), evened=not data.encoder.standardises) for C in (0.1, 1, 10)
    )
    ridge = Candidate("kernel-ridge", 3, 20_000, evened=True)
    smooth_ridge = Candidate("kernel-ridge:alpha=1,max_rows=1200", 1, 20_000, evened=True)
    deep = Candidate("oblivious-boosting:depth=7", 1.5, cap(60_000))
    if n_outputs > MANY_CLASSES:  # Boosting has a tree for each class, and the SVM a machine for each pair.
        return [stiff, ridge, Candidate("extra-trees:min_samples_leaf=2", 2, 50_000), smooth_ridge, supple]
    if n_rows > HUGE_TABLE:
        has_few_rare_rows = n_rows - data.counts.max() < FEW_RARE_ROWS
        return [linear, Candidate(_growing_boosting(data), 3), *([deep] if has_few_rare_rows else [])]
    if n_rows > LARGE_TABLE:
        deep = deep._replace(learner="oblivious-boosting:depth=7,n_estimators=300,learning_rate=0.06")
        return [linear, ridge, Candidate(_growing_boosting(data), 1.5), deep]
    shallow = "oblivious-boosting:depth=3,n_estimators=300,learning_rate=0.05,l2_regularization=5"
    exact = Candidate("boosting:max_features=0.3,l2_regularization=1,max_leaf_nodes=12")
    return [
        stiff,
        ridge,
        Candidate(shallow, 1, cap(20_000)),
        *([exact] if n_rows > MEDIUM_TABLE else []),  # Exact cuts then pay.
        deep,
        smooth_ridge,
        Candidate(f"svm:C=3,gamma={0.2 / data.n_features:.2g},class_weight=balanced", 0.5, 3000, evened=True),
        supple,
    ]


def _growing_boosting(data: Dataset) -> str:
    """More rows buy larger trees, and as many as help the held-out rows. The easy rows of a huge table are sampled."""
    n_rows, n_rare = len(data), len(data) - int(data.counts.max())
    n_leaves = min(255, max(31, n_rows // 2000))
    if n_rows > HUGE_TABLE:
        subsample = min(1, max(30_000, 3 * n_rare, n_rows / 5) / n_rows)
        settings = f"learning_rate=0.05,n_iter_no_change=50,subsample={subsample:.2f}"
    else:
        settings = "learning_rate=0.07,n_iter_no_change=30,max_features=0.3"
    return f"boosting:max_iter=2000,l2_regularization=5,max_leaf_nodes={n_leaves},{settings}"
