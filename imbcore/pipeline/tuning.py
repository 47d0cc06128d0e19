"""Bracketed values, as in `svm:C=[1,10]`, chosen on inner folds."""

import copy
import itertools
import math
from typing import Any

import numpy as np
from sklearn.base import clone

from imbcore.arrays import Rng
from imbcore.components.composite import selecting
from imbcore.components.cross_fitting import HeldOut, held_out_of
from imbcore.components.encoder import with_encoder
from imbcore.components.foreign_learner import as_learner
from imbcore.components.metric import metric
from imbcore.components.outcome import Outcome
from imbcore.components.scheme import Training
from imbcore.components.shared_draws import SharedDraws
from imbcore.components.specs import Choices
from imbcore.compute.parallel import parallel_map
from imbcore.data.dataset import Dataset
from imbcore.data.splits import inner_folds
from imbcore.errors import ImbcoreError

MOST_CANDIDATES = 1000


def candidates(model: Any) -> list[tuple[dict[str, Any], Any]]:
    """Each combination of the values in brackets, and the model that has it. With no brackets, the model itself."""
    grid = {path: value.values for path, value in model.get_params().items() if isinstance(value, Choices)}
    if not grid:
        return [({}, model)]
    if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
        raise ImbcoreError(f"The values in brackets make {count:,} combinations. The limit is {MOST_CANDIDATES:,}.")
    settings = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    # A chosen part may bring brackets of its own.
    return [
        (outer | inner, found) for outer in settings for inner, found in candidates(clone(model).set_params(**outer))
    ]


def training_of(model: Any, data: Dataset, shared: SharedDraws | None = None) -> Training:
    """The rows under a pipeline's encoder, with its sampler."""
    choice = model.encoder_choice(data.as_table())
    data = with_encoder(data.with_settings(monotone=choice.directions(data)), choice.assigned_to(data.typed))
    return Training(data, selecting(model.selector, model.sampler), shared=shared)


def best_candidate(model: Any, data: Dataset, rng: Rng) -> tuple[dict[str, Any], Any, HeldOut | None]:
    """The best settings, the pipeline that has them, and its held-out scores. All meet the same folds and draws."""
    options = candidates(model)
    if not options[0][0]:
        return {}, model, None
    folds = inner_folds(data, model.inner_cv, rng)

    def tried(option: tuple[dict[str, Any], Any]) -> tuple[float, HeldOut]:
        held_out = held_out_of(training_of(option[1], data), option[1].learner, folds, copy.deepcopy(rng))
        return _merit(option[1], data, held_out), held_out

    merits, held_outs = zip(*parallel_map(tried, options), strict=True)
    best = int(np.argmax(merits))
    return *options[best], held_outs[best]


def _merit(model: Any, data: Dataset, held_out: HeldOut) -> float:
    goal = metric(model.optimise or model.tune_for)
    rows, decisions, scores = held_out
    if len(np.unique(data.y[rows])) < 2:
        return 0.0
    probabilities = None
    if model.goals or goal.needs == "probabilities":
        calibration, bonuses = model.settled(data, held_out, as_learner(model.learner))
        probabilities = calibration.probabilities(scores)
        decisions = decisions if bonuses is None else (calibration.logits(scores) + bonuses).argmax(axis=1)
    outcome = Outcome.of(
        data.classes[data.y[rows]],
        data.classes[decisions],
        scores=scores,
        probabilities=probabilities,
        classes=data.classes,
        sample_weight=None if data.weights is None else data.weights[rows],
        positive=None if data.positive is None else data.label(data.positive),
    )
    return goal.of(outcome) * (1 if goal.greater_is_better else -1)
