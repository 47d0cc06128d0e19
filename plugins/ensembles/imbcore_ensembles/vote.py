from typing import ClassVar

import numpy as np

import imbcore
from imbcore import Array, Learner, Matrix, Rng, Training, component, constraints, param
from imbcore.components import as_learner, favouring
from imbcore_ensembles.bootstrap import BalancedBootstrap, bootstrap_rows
from imbcore_ensembles.committee import Committee, ballots


@component("vote")
class Vote(Committee):
    """Train each member on a fresh draw of the sampler, and let them vote.

    With no sampler, the draws are class-balanced bootstrap samples or, with `bootstrap`, plain ones. A sampler that
    yields several subsets gets one member for each, and they vote by majority. The fitted members are `members_`.
    """

    takes_subsets: ClassVar[bool] = True

    n_estimators: int = param(10, constraints.whole(), "The number of members.")
    voting: str = param(
        "auto",
        constraints.one_of("auto", "hard", "soft"),
        "hard: the majority decides. soft: the mean score does. auto: soft if members give probabilities.",
    )
    bootstrap: str | None = param(
        None,
        constraints.one_of(None, "before", "after"),
        "Take a bootstrap sample of each class before the sampler runs, or after. With no sampler: plain bagging.",
    )

    def learn_with(self, training: Training, rng: Rng) -> None:
        base = as_learner(self.learner)
        if not self.bootstrap:
            training = training.or_sampler(BalancedBootstrap())
        if training.has_subsets and self.bootstrap == "before":
            raise imbcore.ImbcoreError(f"{training.sampler} runs once for all members. Use bootstrap=after instead.")
        subsets = training.subsets(rng) if training.has_subsets else []
        streams = rng.spawn(len(subsets) or self.n_estimators)

        def member(index: int) -> Learner:
            stream = streams[index]
            rows = bootstrap_rows(training.data, stream) if self.bootstrap == "before" else None
            bag = subsets[index] if subsets else training.draw(stream, rows)
            if self.bootstrap == "after":
                bag = bag.take(bootstrap_rows(bag, stream))
            return imbcore.train(base, bag, stream)

        self.keep(imbcore.parallel_map(member, range(len(streams))))
        prefers_majority = bool(subsets) or not self.gives_probabilities
        self.by_majority_ = prefers_majority if self.voting == "auto" else self.voting == "hard"

    def scores(self, features: Matrix) -> Array:
        """The members' mean score, which ranks the rows and breaks a tied vote."""
        if not self.by_majority_:
            return super().scores(features)
        votes, mean = self.mean_over_members(_ballots_and_scores, features)
        winners = np.where(votes == votes.max(axis=1, keepdims=True), mean, -np.inf).argmax(axis=1)
        scores = favouring(mean, winners)
        return scores / scores.sum(axis=1, keepdims=True) if self.gives_probabilities else scores


def _ballots_and_scores(member: Learner, usable: Matrix) -> Array:
    classified = member.classify(usable)
    return np.stack([ballots(classified), classified.scores])
