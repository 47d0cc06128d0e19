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
from imbcore.data.splits import Split, encoding_folds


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
    is_encoded: bool = False
    """Whether the rows have their features already."""


@component()
class CrossFitted(Scheme):
    """A scheme that makes inner folds of its own. A pipeline calibrates on its held-out scores, and makes no more."""

    def remember_held_out(self, held_out: HeldOut) -> None:
        """Call this in `learn_with`, with the out-of-fold scores of the learner as it finally is."""
        self.held_out_ = tuple(held_out)


def folds_of(training: Training, splits: Sequence[Split], rng: Rng, keep_encoder: bool = False) -> list[InnerFold]:
    """A fold for each split. Learners that start one from copies of its `rng` share the sampler's draws.

    Each fold learns an encoder afresh, unless its models are to score later rows. Then `keep_encoder` gives it the
    features of all the rows, in which only what comes from labels is learnt again, without the rows that it holds out.
    """
    data, folds = training.data, []
    views = _refolded(data, splits) if keep_encoder else [data] * len(splits)
    for view, (train, test), fold_rng in zip(views, splits, rng.spawn(len(splits)), strict=True):
        inner = view.take(train).replace(portion=data.portion * len(train) / len(data))
        inner = inner.replace(held_out=view.take(test) if keep_encoder and len(test) else None)
        folds.append(InnerFold(training.with_data(inner, SharedDraws()), test, fold_rng, keep_encoder))
    return folds


def _refolded(data: Dataset, splits: Sequence[Split]) -> list[Dataset]:
    if not data.encoder.uses_labels:
        return [data] * len(splits)
    foldings = [
        [(train, test), *((train[inner], train[tested]) for inner, tested in encoding_folds(data.take(train)))]
        for train, test in splits
    ]
    return list(
        map(data.with_features, data.encoder.refolded(data.typed, data.y, data.weights, data.features, foldings))
    )


def out_of_fold(
    learner: Any, data: Dataset, folds: Sequence[InnerFold], *, keep_models: bool = False
) -> tuple[HeldOut, list[Learner]]:
    """Sample and learn afresh in each fold of `data`, and classify the rows that it holds out.

    The folds' models are returned only with `keep_models`.
    """
    nothing = HeldOut(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, len(data.classes))))

    def run(fold: InnerFold) -> tuple[HeldOut, Learner | None]:
        training = fold.training
        if not fold.is_encoded:
            training = Training(with_encoder(training.data.relearnt(), data.encoder), training.sampler)
        model, held_out = training.train(learner, fold.rng), nothing
        if len(fold.test):
            if not fold.is_encoded:
                features = training.data.encoder.encode(data.typed.take(fold.test))
            elif training.data.held_out is None:
                features = data.features[fold.test]
            else:
                features = training.data.held_out.features
            held_out = HeldOut(fold.test, *model.classify(features))
        return held_out, model if keep_models else None

    results = parallel_map(run, folds)
    joined = HeldOut(*map(np.concatenate, zip(nothing, *(held_out for held_out, _ in results), strict=True)))
    return joined, [model for _, model in results if model is not None]


def held_out_of(training: Training, learner: Any, splits: Sequence[Split], rng: Rng) -> HeldOut:
    """`out_of_fold` for one learner on these splits, which are usually `inner_folds`."""
    return out_of_fold(learner, training.data, folds_of(training, splits, rng))[0]
