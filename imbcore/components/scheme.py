"""Learners that take the sampler, and the one function that trains any learner with any sampler."""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

import attrs

from imbcore.arrays import Array, Matrix, Rng
from imbcore.components.foreign_learner import as_learner
from imbcore.components.learner import Learner, unlike_repeated_rows
from imbcore.components.parameters import component
from imbcore.components.sampler import Counts, Sampler
from imbcore.components.scores import Classification
from imbcore.components.selector import Selection
from imbcore.components.shared_draws import SharedDraws
from imbcore.data.dataset import Dataset


class Draw(NamedTuple):
    ticket: float
    """Puts the draws in an order that does not depend on which thread finished first."""
    sampler: Sampler
    counts: Array
    """For a draw from an inner fold, scaled up to all the training rows."""


@attrs.frozen(eq=False)
class Training:
    """The real training rows, the pipeline's sampler if it has one, and a record of what was drawn."""

    data: Dataset
    sampler: Sampler | None = None
    draws: list[Draw] = attrs.field(factory=list)
    shared: SharedDraws | None = None

    def draw(
        self, rng: Rng, rows: Array | None = None, counts: Counts | None = None, selection: Selection | None = None
    ) -> Dataset:
        """A fresh run of the sampler on `rows` (all by default), to these class counts, under this selection.

        The selection has one weight for each of `rows`, in input order. With no sampler, the rows are as they were.
        """
        data = self.data if rows is None else self.data.take(rows)
        if self.sampler is None:
            return data
        fresh = copy.copy(self.sampler)

        def run() -> tuple[Sampler, Dataset]:
            return fresh, fresh.resample(data, rng, counts, selection)

        is_plain = rows is None and counts is None and selection is None
        sampler, drawn = self.shared.get(fresh, rng, run) if self.shared and is_plain else run()
        return self._recorded(sampler, [drawn], rng)[0]

    @property
    def has_subsets(self) -> bool:
        return self.sampler is not None and self.sampler.combiner is not None

    def subsets(self, rng: Rng) -> list[Dataset]:
        """The training sets of a sampler that yields several."""
        assert self.sampler is not None
        sampler = copy.copy(self.sampler)
        return self._recorded(sampler, sampler.subsets(self.data, rng), rng)

    def _recorded(self, sampler: Sampler, drawn: list[Dataset], rng: Rng) -> list[Dataset]:
        self.draws.extend([Draw(rng.random(), sampler, data.counts / data.portion) for data in drawn])
        return drawn

    def accumulated(self, since: int, counts: Array) -> None:
        """Say that the draws from number `since` on built one training set, of these class counts."""
        self.draws[since:] = [draw._replace(counts=counts) for draw in self.draws[since : since + 1]]

    def with_data(self, data: Dataset, shared: SharedDraws | None = None) -> "Training":
        """The same sampler and record, for another view of the rows, such as one with other weights."""
        return attrs.evolve(self, data=data, shared=shared)

    def or_sampler(self, default: Sampler) -> "Training":
        """The same training, with a scheme's own sampler if the pipeline names none."""
        return self if self.sampler is not None else attrs.evolve(self, sampler=default)

    def train(self, spec: Any, rng: Rng) -> Learner:
        """A fitted copy of a learner. A scheme gets the sampler, and any other learner one draw of it."""
        learner = as_learner(spec).unfitted()
        if self.sampler and self.has_subsets and not (isinstance(learner, Scheme) and learner.takes_subsets):
            learner = as_learner(self.sampler.combiner).set_params(learner=learner)
        if self.data.settings.monotone:
            learner.require_monotone()
        if isinstance(learner, Scheme):
            return learner.trained_with(self, rng)
        return learner.trained_on(self.draw(rng), rng)


def train(spec: Any, data: Dataset, rng: Rng) -> Learner:
    """A copy of a learner, fitted to these rows as they are. A scheme trains its members with it.

    Parameters
    ----------
    spec
        The learner. For many members, look it up once with `imbcore.components.as_learner`.
    data, rng
        The rows, usually from `training.draw`, and the random stream.

    Examples
    --------
    >>> data = imbcore.Dataset(X, y)
    >>> imbcore.train("tree", data, np.random.default_rng(0)).classify(data.features).scores.shape
    (340, 2)
    """
    return Training(data).train(spec, rng)


@component()
class Scheme(Learner):
    """A learner that takes the sampler: it gets the real rows, and draws from them as it likes.

    Examples
    --------
    >>> class ThreeTrees(imbcore.Scheme):
    ...     def learn_with(self, training, rng):
    ...         self.trees_ = [imbcore.train("tree", training.draw(rng), rng) for _ in range(3)]
    ...     def scores(self, features):
    ...         return sum(tree.classify(features).scores for tree in self.trees_)
    >>> imbcore.Pipeline(sampler="random-under", learner=ThreeTrees()).fit(X, y).sampled_counts_.tolist()
    [40.0, 40.0]
    """

    accepts_sparse: ClassVar[bool] = True
    takes_subsets: ClassVar[bool] = False
    """Whether it trains a member on each subset of a sampler that yields several, or passes such a sampler on."""
    needs_over_sampler: ClassVar[bool] = False
    """Whether it refuses a sampler that cannot add rows."""
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("Rows are drawn at random, whatever their weight.")

    @abstractmethod
    def learn_with(self, training: Training, rng: Rng) -> None:
        """Fit members with `train(spec, training.draw(rng), rng)`, or pass the sampler on with `training.train`."""

    def learn(self, data: Dataset, rng: Rng) -> None:
        self.learn_with(Training(data), rng)

    def trained_with(self, training: Training, rng: Rng) -> Self:
        self.learn_with(training, rng)
        self.remember_classes(training.data)
        return self


@component()
class LearnerPreset(Scheme):
    """A published method that is another learner with some parameters, fitted as `learner_`.

    Examples
    --------
    >>> class Stumps(imbcore.LearnerPreset):
    ...     def expand(self):
    ...         return "vote:learner=(tree:max_depth=1),n_estimators=5"
    >>> Stumps().fit(X, y).learner_.name
    'vote'
    """

    takes_subsets: ClassVar[bool] = True

    @abstractmethod
    def expand(self) -> Any:
        """The learner that this stands for."""

    def default_sampler(self) -> Sampler | None:
        """The sampler to use if the pipeline names none."""
        return None

    @property
    def _inner(self) -> Learner:
        return self.learner_ if hasattr(self, "learner_") else as_learner(self.expand())

    @property
    def gives_probabilities(self) -> bool:
        return self._inner.gives_probabilities

    @property
    def accepts_weights(self) -> bool:
        return self._inner.accepts_weights

    @property
    def keeps_monotone(self) -> bool:
        return self._inner.keeps_monotone

    @property
    def feature_importances_(self) -> Any:
        return self.learner_.feature_importances_

    def learn_with(self, training: Training, rng: Rng) -> None:
        default = self.default_sampler()
        self.learner_: Learner = (training if default is None else training.or_sampler(default)).train(
            self.expand(), rng
        )

    def scores(self, features: Matrix) -> Array:
        return self.classify(features).scores

    def classify(self, features: Matrix) -> Classification:
        return self.learner_.classify(features)

    def diagnostics(self) -> dict[str, Array]:
        return self.learner_.diagnostics()
