from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Matrix, Rng, Training, component, param, part
from imbcore.components import as_learner, held_out_of
from imbcore.constraints import flag, none, per_class, real, whole
from imbcore.data import inner_folds
from imbcore.pipeline import Calibration
from imbcore_dshmlp.citation import CITATION
from imbcore_dshmlp.recalls import weights_of


@component("threshold-moving")
class ThresholdMoving(imbcore.Scheme):
    """Scale each class's probability by the cost of missing it, and decide for the largest.

    The learner gets the sampler, and is fitted as `learner_`. `costs_` is in the order of `classes_`.
    """

    citation: ClassVar[str] = CITATION
    takes_subsets: ClassVar[bool] = True
    check_params: ClassVar[Mapping[str, Any]] = {"learner": "naive-bayes"}

    learner: Any = part("learner", "hmlp", "Any classifier.")
    costs: Any = param(
        None,
        none | per_class(real(above=0)),
        "The cost of missing each label, else 1. None is the inverse of its frequency in what the learner saw.",
    )
    calibrate: bool = param(False, flag, "First calibrate probabilities on held-out rows, as margins and schemes' are.")
    cv: int = param(4, whole(2), "The number of inner folds for that.")

    @property
    def gives_probabilities(self) -> bool:
        return True

    @property
    def accepts_weights(self) -> bool:
        return as_learner(self.learner).accepts_weights

    def learn_with(self, training: Training, rng: Rng) -> None:
        data, first_draw = training.data, len(training.draws)
        costs = np.ones(len(data.classes))
        for label, cost in (self.costs or {}).items():
            costs[data.code_of(label)] = cost

        self.learner_ = training.train(self.learner, rng)
        self.calibration_: Calibration | None = None
        totals = np.bincount(data.y, weights_of(data))
        # A scheme's scores may be shares of a vote, or already rebalanced.
        if self.calibrate or not self.learner_.gives_probabilities or isinstance(self.learner_, imbcore.Scheme):
            rows, _, scores = held_out_of(training, self.learner, inner_folds(data, self.cv, rng), rng)
            weights = weights_of(data)[rows]
            self.calibration_ = Calibration.learn(scores, data.y[rows], weights, self.learner_.gives_probabilities)
        elif draws := training.draws[first_draw:]:
            # What a sampler has balanced must not be balanced again.
            totals *= np.mean([draw.counts for draw in draws], axis=0) / data.counts

        if self.costs is None:
            np.divide(totals.sum(), totals, out=costs, where=totals > 0)
        self.remember_classes(data)
        self.costs_ = costs[self.class_codes_]

    def scores(self, features: Matrix) -> Array:
        scores = self.learner_.classify(features).scores
        probabilities = scores if self.calibration_ is None else self.calibration_.probabilities(scores)
        scaled = probabilities * self.costs_[np.argsort(self.class_codes_)]
        return np.asarray(scaled / scaled.sum(axis=1, keepdims=True))

    def diagnostics(self) -> dict[str, Array]:
        return self.learner_.diagnostics()
