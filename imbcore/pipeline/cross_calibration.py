"""Probabilities for an evaluation at almost no cost: each fold is calibrated on the held-out scores of the others."""

import attrs
import numpy as np

from imbcore.compute.parallel import parallel_map
from imbcore.pipeline.calibration import Calibration
from imbcore.pipeline.results import Evaluation, Fold

MOST_ROWS = 10_000


def cross_calibrated(evaluation: Evaluation) -> Evaluation:
    """An evaluation of several folds, with probabilities. No decision or metric changes.

    A pipeline that a fold has kept gets that fold's calibration.
    """
    if evaluation.folds[0].outcome.probabilities is not None:
        return evaluation
    pooled = evaluation.outcome
    assert pooled.scores is not None
    known = np.isfinite(pooled.scores)  # A fold may have lacked a class.
    are_probabilities = bool(pooled.scores[known].min() >= 0 and np.allclose(pooled.scores.sum(axis=1, where=known), 1))
    scores = np.where(known, pooled.scores, 0 if are_probabilities else pooled.scores[known].min())
    owners = np.repeat(np.arange(len(evaluation.folds)), [len(fold.test_rows) for fold in evaluation.folds])
    rows = evaluation.test_rows

    def calibrated(number: int) -> Fold:
        fold = evaluation.folds[number]
        others = np.random.default_rng(0).permutation(np.flatnonzero(~np.isin(rows, fold.test_rows)))[:MOST_ROWS]
        calibration = Calibration.learn(scores[others], pooled.truth[others], pooled.weights[others], are_probabilities)
        if model := fold.model:
            calibration = Calibration.identity() if model.learner_.is_calibrated else calibration
            by_code = np.searchsorted(pooled.classes, model.classes_)[np.argsort(model.class_codes_)]
            intercepts = calibration.intercepts if calibration.is_identity else calibration.intercepts[by_code]
            model.calibration_ = attrs.evolve(calibration, intercepts=intercepts)
        outcome = attrs.evolve(fold.outcome, probabilities=calibration.probabilities(scores[owners == number]))
        return attrs.evolve(fold, outcome=outcome, threshold=getattr(fold.model, "threshold_", None))

    return attrs.evolve(evaluation, folds=parallel_map(calibrated, range(len(evaluation.folds))))
