"""Out-of-fold scores: the only ground on which to calibrate, to set a threshold or to choose."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from imbcore.arrays import Array, Rng
from imbcore.components.encoder import with_encoder
from imbcore.components.learner import Learner
from imbcore.components.parameters import component
from imbcore.components.scheme import Scheme, Training
from imbcore.components.shared_draws import SharedDraws
from imbcore.compute.parallel import parallel_map
from imbcore.data.dataset import Dataset
from imbcore.data.splits import Split


class HeldOut(NamedTuple):
    """The decision and the scores for each of `rows`, by a model that never saw it."""

    rows: Array
    decisions: Array
    scores: Array


class InnerFold(NamedTuple):
    """A fold's training rows with their sampler, the numbers of the rows that it holds out, and its random stream."""

    training: Training
    test: Array
    rng: Rng


@component()
class CrossFitted(Scheme):
    """A scheme that makes inner folds of its own. A pipeline calibrates on its held-out scores, and makes no more."""

    def remember_held_out(self, held_out: HeldOut) -> None:
        """Call this in `learn_with`, with the out-of-fold scores of the learner as it finally is."""
        self.held_out_ = tuple(held_out)


def folds_of(training: Training, splits: Sequence[Split], rng: Rng) -> list[InnerFold]:
    """A fold for each split. Learners that start one from copies of its `rng` share the sampler's draws."""
    data, folds = training.data, []
    for (train, test), fold_rng in zip(splits, rng.spawn(len(splits)), strict=True):
        inner = data.take(train).replace(portion=data.portion * len(train) / len(data))
        folds.append(InnerFold(training.with_data(inner, SharedDraws()), test, fold_rng))
    return folds


def out_of_fold(
    learner: Any, data: Dataset, folds: Sequence[InnerFold], *, keep_encoding: bool = False, keep_models: bool = False
) -> tuple[HeldOut, list[Learner]]:
    """Encode, sample and learn afresh in each fold of `data`, and classify the rows that it holds out.

    With `keep_encoding`, every fold uses the features of `data`, as it must if its model is to score later rows.
    The folds' models are returned only with `keep_models`.
    """
    nothing = HeldOut(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, len(data.classes))))

    def run(fold: InnerFold) -> tuple[HeldOut, Learner | None]:
        training = fold.training
        if not keep_encoding:
            training = Training(with_encoder(training.data.relearnt(), data.encoder), training.sampler)
        model, held_out = training.train(learner, fold.rng), nothing
        if len(fold.test):
            if keep_encoding:
                features = data.features[fold.test]
            else:
                features = training.data.encoder.encode(data.typed.take(fold.test))
            held_out = HeldOut(fold.test, *model.classify(features))
        return held_out, model if keep_models else None

    results = parallel_map(run, folds)
    joined = HeldOut(*map(np.concatenate, zip(nothing, *(held_out for held_out, _ in results), strict=True)))
    return joined, [model for _, model in results if model is not None]


def held_out_of(training: Training, learner: Any, splits: Sequence[Split], rng: Rng) -> HeldOut:
    """`out_of_fold` for one learner on these splits, which are usually `inner_folds`."""
    return out_of_fold(learner, training.data, folds_of(training, splits, rng))[0]
