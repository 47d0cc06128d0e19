from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Counts, Dataset, Plan, Pool, Rng, Selection, Training, component, constraints, param, part
from imbcore.components import HeldOut, InnerFold, held_out_of, out_of_fold
from imbcore.data import inner_folds
from imbcore_undersampling.base import SelfGuided

TREES, TREES_PER_TASK = 100, 10
FOLDS = 5


@component("instance-hardness")
class InstanceHardnessThreshold(SelfGuided):
    """Keep the rows that a model which has not seen them classifies with the most confidence."""

    citation: ClassVar[str] = (
        "M. Smith, T. Martinez, C. Giraud-Carrier, An Instance Level Analysis of Data Complexity, "
        "Machine Learning, 2014."
    )
    check_params: ClassVar[Mapping[str, Any]] = {"estimator": "tree:max_depth=3", "cv": 2}

    estimator: Any = part("learner", None, f"The model, by default a random forest of {TREES} trees.")
    cv: int | None = param(
        None,
        constraints.none | constraints.whole(2),
        f"The folds. By default the forest judges rows out of bag, and any other model gets {FOLDS}.",
    )
    keep_ties: bool = param(
        False, constraints.flag, "Keep all rows as easy as the last one kept, and so more than the count asked for."
    )

    def pools(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> list[Pool]:
        """One model serves all classes. Its confidence in each row's own class is that row's weight."""
        pools = super().pools(data, counts, selection, rng)
        if not pools:
            return pools
        unweighted = data.with_weights(None)
        if self.estimator is None and self.cv is None:
            confidence = _out_of_bag(unweighted, rng)
        else:
            model = f"forest:n_estimators={TREES}" if self.estimator is None else self.estimator
            confidence = _out_of_fold(unweighted, model, self.cv or FOLDS, rng)
        return [Pool(pool.code, pool.rows, pool.count, confidence[pool.rows]) for pool in pools]

    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        assert pool.weights is not None
        easiest_first = np.lexsort((rng.random(len(pool.rows)), -pool.weights))
        kept = easiest_first[: pool.count]
        return Plan.keep(pool.rows[pool.weights >= pool.weights[kept[-1]] if self.keep_ties else kept])


def _out_of_fold(data: Dataset, model: Any, n_folds: int, rng: Rng) -> Array:
    return _own_class_totals(data, held_out_of(Training(data), model, inner_folds(data, n_folds, rng), rng))


def _out_of_bag(data: Dataset, rng: Rng) -> Array:
    """Each tree scores the rows that its bootstrap sample left out, so one forest does the work of one per fold."""
    data, tree = data.with_features(data.features), imbcore.learner("tree", max_features="sqrt")
    groups = np.arange(len(data)) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    n_groups = int(groups.max()) + 1

    def bag(rng: Rng) -> InnerFold:
        draws = np.bincount(rng.integers(n_groups, size=n_groups), minlength=n_groups)[groups]
        return InnerFold(
            Training(data.with_weights(draws.astype(float))), np.flatnonzero(draws == 0), rng, is_encoded=True
        )

    def tally(rng: Rng) -> Array:
        with imbcore.jobs(1):  # The trees of one task share its stream, so they must take turns.
            held_out, _ = out_of_fold(tree, data, [bag(rng) for _ in range(TREES_PER_TASK)])
        return np.array([_own_class_totals(data, held_out), np.bincount(held_out.rows, minlength=len(data))])

    totals, n_trees = np.sum(imbcore.parallel_map(tally, rng.spawn(TREES // TREES_PER_TASK)), axis=0)
    return imbcore.share(totals, n_trees)


def _own_class_totals(data: Dataset, held_out: HeldOut) -> Array:
    """For each row, the sum of the scores that its own class got."""
    own = held_out.scores[np.arange(len(held_out.rows)), data.y[held_out.rows]]
    return np.bincount(held_out.rows, own, len(data))
