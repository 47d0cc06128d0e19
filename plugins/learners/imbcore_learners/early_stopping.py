"""When more rounds of boosting no longer help real rows that it does not learn from."""

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset, Rng, share
from imbcore.data import inner_folds
from imbcore_learners.base import probabilities_of

FOLDS = 10
LEAST_PROGRESS = 1e-3
"""As a share of the loss before any tree. Classes that can be told apart exactly would otherwise gain for ever."""


def with_held_out(data: Dataset, rng: Rng) -> Dataset:
    """If the rows come with none to watch, a tenth of the real ones is set aside: with times, the latest."""
    if data.held_out is not None or not (folds := inner_folds(data, FOLDS, rng)):
        return data
    train, test = folds[-1]
    return data.take(train).replace(held_out=data.take(test))


class EarlyStopping:
    """Follows the held-out log loss. The classes weigh as they do in training, which a sampler may have changed."""

    def __init__(self, held_out: Dataset, baseline: Array, class_shares: Array) -> None:
        features, self.y = held_out.features, held_out.y
        self.features = features.toarray() if sparse.issparse(features) else features
        totals = np.bincount(self.y, held_out.weights, len(class_shares))
        self.weights = held_out.row_weights * share(class_shares, totals)[self.y]
        self.logits = np.repeat(baseline[:, None], len(self.y), axis=1)
        self.least_progress = LEAST_PROGRESS * self._loss()
        self.least_loss = self.loss_at_progress = np.inf
        self.best_round = self.round_of_progress = 0

    def add(self, outputs: Array, n_rounds: int) -> None:
        """Take the outputs of the trees that were grown since the last call, up to this round."""
        self.logits += outputs
        if (loss := self._loss()) < self.least_loss:
            self.least_loss, self.best_round = loss, n_rounds
        if loss < self.loss_at_progress - self.least_progress:
            self.loss_at_progress, self.round_of_progress = loss, n_rounds

    def _loss(self) -> float:
        own = probabilities_of(self.logits)[self.y, np.arange(len(self.y))]
        return float(-self.weights @ np.log(own + 1e-15))
