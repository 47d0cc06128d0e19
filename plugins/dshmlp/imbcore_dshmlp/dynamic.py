from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Counts, Dataset, Matrix, Rng, Selection, Training, component, param, part
from imbcore.components import Classification, as_learner, held_out_of
from imbcore.constraints import real, sequence_of, whole
from imbcore.data import inner_folds
from imbcore_dshmlp.citation import CITATION
from imbcore_dshmlp.growth import addition, amount_param, with_over_sampler
from imbcore_dshmlp.recalls import Hits, weights_of


@component()
class Growing(imbcore.SamplerPreset):
    """A sampler that multiplies each class by a factor, in whichever fold or bag it is given."""

    sampler: Any = part("sampler", None, "What makes the rows.")
    factors: Sequence[float] = param((), sequence_of(real(at_least=1)), "A factor per class code.")

    def __str__(self) -> str:
        return str(self.sampler)

    def expand(self) -> list[Any]:
        return [self.sampler]

    def resample(
        self, data: Dataset, rng: Rng, counts: Counts | None = None, selection: Selection | None = None
    ) -> Dataset:
        if counts is None:
            wanted = np.rint(data.counts * self.factors).astype(np.intp)
            counts = {code: int(wanted[code]) for code in np.flatnonzero(wanted > data.counts).tolist()}
        return super().resample(data, rng, counts, selection)


@component("dynamic")
class Dynamic(imbcore.Scheme):
    """Over-sample the class that a learner recalls worst on held-out rows, round after round.

    The sampler is SMOTE unless the pipeline names another. `history_` has an entry per round, from 0: the held-out
    accuracy (C) and lowest recall (MS), and the rows added since the round before. `learner_` is fitted to all rows,
    grown as in `best_round_`, the round of the highest MS.
    """

    citation: ClassVar[str] = CITATION
    needs_over_sampler: ClassVar[bool] = True
    stored_records: ClassVar[Mapping[str, type]] = {"growing": Growing}
    check_params: ClassVar[Mapping[str, Any]] = {"learner": "naive-bayes", "rounds": 1, "cv": 2}

    learner: Any = part("learner", "logistic", "Any classifier.")
    rounds: int = param(15, whole(), "The most additions. Each costs a fit per inner fold.")
    amount: float = amount_param(2.0)
    cv: int = param(3, whole(2), "The number of inner folds.")

    @property
    def gives_probabilities(self) -> bool:
        return (self.learner_ if hasattr(self, "learner_") else as_learner(self.learner)).gives_probabilities

    @property
    def accepts_weights(self) -> bool:
        return as_learner(self.learner).accepts_weights

    def learn_with(self, training: Training, rng: Rng) -> None:
        data, sampler = training.data, with_over_sampler(training, self, rng).sampler
        folds, seed = inner_folds(data, self.cv, rng), rng.integers(2**63)

        def grown_to(counts: Array) -> Growing:
            return Growing(sampler=sampler, factors=(counts / data.counts).tolist())

        def held_out_hits(counts: Array) -> Hits:
            # One seed for all rounds, so that they differ by their counts and less by chance.
            held_out = held_out_of(Training(data, grown_to(counts)), self.learner, folds, np.random.default_rng(seed))
            y, weights = data.y[held_out.rows], weights_of(data)[held_out.rows]
            right = np.bincount(y, weights * (held_out.decisions == y), len(counts))
            return Hits(right, totals=np.bincount(y, weights, len(counts)))

        counts, hits = [data.counts], [held_out_hits(data.counts)]
        for _ in range(self.rounds):
            more = addition(hits[-1], counts[-1], data.counts, self.amount)
            if not more.any():
                break
            counts.append(counts[-1] + more)
            hits.append(held_out_hits(counts[-1]))

        self.best_round_ = max(range(len(hits)), key=lambda index: (hits[index].ms, hits[index].recalls.mean()))
        final = Training(data, grown_to(counts[self.best_round_]), training.draws)
        self.learner_: imbcore.Learner = final.train(self.learner, rng)
        self.remember_classes(data)
        self.rows_added_ = np.diff(counts, axis=0, prepend=counts[:1])[:, self.class_codes_]
        self.history_ = {
            "C": np.array([held_out.c for held_out in hits]),
            "MS": np.array([held_out.ms for held_out in hits]),
            "rows_added": self.rows_added_.sum(axis=1),
        }

    def scores(self, features: Matrix) -> Array:
        return self.classify(features).scores

    def classify(self, features: Matrix) -> Classification:
        return self.learner_.classify(features)

    def diagnostics(self) -> dict[str, Array]:
        return dict(self.history_)
