import copy
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import special
from sklearn.base import clone

import imbcore
from imbcore import Array, Dataset, Learner, Matrix, Rng, Training, component, param, part
from imbcore.components import CrossFitted, HeldOut, InnerFold, as_learner, folds_of, out_of_fold
from imbcore.constraints import none, real, whole
from imbcore.data import Split, inner_folds
from imbcore.pipeline import Calibration, DecisionGoal
from imbcore_auto.blend import blend_weights
from imbcore_auto.budget import PILOT_ROWS, Budget
from imbcore_auto.member import Member
from imbcore_auto.portfolio import HUGE_TABLE, LARGE_TABLE, Candidate, portfolio
from imbcore_auto.shares import fair_rows
from imbcore_learners import Boosting

LEAST_SHARE = 0.02
"""A member with less weight is dropped, which speeds up predictions."""
MINOR_SHARE = 0.3
AMPLE_ROWS_PER_CLASS = 500
"""Once this many are held out, more folds would change the blend little."""


class Tried(NamedTuple):
    """A candidate, with its model of each fold and their scores of the held-out rows."""

    candidate: Candidate
    models: list[Learner]
    scores: Array


@component("auto")
class Auto(CrossFitted):
    """Blend several learners on out-of-fold scores, calibrate the blend, and set its threshold for a metric.

    `members_` holds, for each learner that was kept, its model of each inner fold. `shares_` are their weights.
    """

    takes_subsets: ClassVar[bool] = True
    stored_records: ClassVar[Mapping[str, type]] = {"member": Member}
    exemptions: ClassVar[Mapping[str, str]] = {
        **imbcore.Scheme.exemptions,
        "check_classifiers_train": "A tuned threshold is not the argmax of probabilities at the real class rates.",
    }
    check_params: ClassVar[Mapping[str, Any]] = {"members": "kernel-ridge:n_rounds=0", "cv": 2}

    members: Any = part("learner", None, "A learner or a list of them, to blend in place of the usual ones.")
    optimise: Any = part("metric", "f1", "The metric of decisions for which the threshold is set.")
    seconds: float | None = param(None, none | real(above=0), "A time budget for one fit. Results then vary by timing.")
    cv: int = param(5, whole(2), "The number of inner folds.")

    @property
    def accepts_weights(self) -> bool:
        return all(as_learner(spec).accepts_weights for spec in self._named_members)

    @property
    def keeps_monotone(self) -> bool:
        return all(as_learner(spec).keeps_monotone for spec in self._named_members)

    @property
    def _named_members(self) -> list[Any]:
        if self.members is None:
            return []
        return list(self.members) if isinstance(self.members, list | tuple) else [self.members]

    def validate(self) -> None:
        super().validate()
        DecisionGoal(optimise=self.optimise).validate()

    def learn_with(self, training: Training, rng: Rng) -> None:
        budget, data = None if self.seconds is None else Budget(self.seconds), training.data
        candidates = [Candidate(spec) for spec in self._named_members] or portfolio(data)
        if data.settings.monotone:
            candidates = [candidate for candidate in candidates if candidate.as_learner().keeps_monotone]
        folds = folds_of(training, self._splits(data, rng), rng, keep_encoder=True)
        if budget is None:
            tried = imbcore.parallel_map(lambda candidate: _tried(candidate, folds, data), candidates)
        else:
            tried = _tried_in_time(candidates, folds, data, budget)
        self.n_candidates_, self.n_tried_ = len(candidates), len(tried)
        self.n_hurried_ = sum(one.candidate not in candidates for one in tried)
        rows = np.concatenate([fold.test for fold in folds])
        logits, kept = self._blend(tried, data.y[rows], None if data.weights is None else data.weights[rows])
        if data.times is not None:  # The folds' models have not seen the latest rows, which matter most.
            tasks = zip(map(_settled, kept), rng.spawn(len(kept)), strict=True)
            self.members_ = imbcore.parallel_map(lambda task: [training.train(*task)], tasks)
        self.bonuses_ = DecisionGoal(optimise=self.optimise).bonuses(data, rows, logits)
        scores = _centred(logits + self.bonuses_)
        self.n_held_out_ = len(rows)
        self.remember_held_out(HeldOut(rows, scores.argmax(axis=1), scores))

    def _splits(self, data: Dataset, rng: Rng) -> list[Split]:
        """As many inner folds as it takes to hold out ample rows. With times, the latest come first."""
        is_huge = len(data) > HUGE_TABLE
        n_folds = 2 * self.cv if is_huge and data.counts.min() >= 2 * self.cv * AMPLE_ROWS_PER_CLASS else self.cv
        splits = inner_folds(data, n_folds, rng) or [(np.arange(len(data)), np.arange(0))]
        splits = splits if data.times is None else splits[::-1]
        held = np.zeros(len(data.classes), np.intp)
        for count, (_, test) in enumerate(splits, 1):
            held += np.bincount(data.y[test], minlength=len(held))
            is_ample = held.min() >= AMPLE_ROWS_PER_CLASS
            if (is_ample or count >= 2) if is_huge else (is_ample and count >= 3 and len(data) > LARGE_TABLE):
                return splits[:count]
        return splits

    def _blend(self, tried: list[Tried], y: Array, weights: Array | None) -> tuple[Array, list[Tried]]:
        """Calibrate, weigh and keep the members. Returns the blend's logits of the held-out rows, and the members."""
        calibrations = imbcore.parallel_map(
            lambda one: Calibration.learn(one.scores, y, weights, one.models[0].gives_probabilities), tried
        )
        logits = [calibration.logits(one.scores) for calibration, one in zip(calibrations, tried, strict=True)]
        shares = blend_weights(logits, y, weights, np.array([one.candidate.prior for one in tried], np.float64))
        kept = [
            index for index in np.argsort(-shares, kind="stable") if shares[index] >= min(LEAST_SHARE, shares.max())
        ]
        self.shares_ = shares[kept] / shares[kept].sum()
        self.names_ = [str(tried[index].candidate.learner) for index in kept]
        self.members_ = [tried[index].models for index in kept]
        self.calibrations_ = [calibrations[index] for index in kept]
        return self._blended([tried[index].scores for index in kept]), [tried[index] for index in kept]

    def _blended(self, scores: list[Array]) -> Array:
        members = zip(self.shares_, self.calibrations_, scores, strict=True)
        logits: Array = np.sum([share * calibration.logits(own) for share, calibration, own in members], axis=0)
        return logits

    def scores(self, features: Matrix) -> Array:
        def mean_scores(models: list[Learner]) -> Array:
            mean: Array = np.mean(imbcore.parallel_map(lambda model: model.classify(features).scores, models), axis=0)
            return mean

        return _centred(self._blended(imbcore.parallel_map(mean_scores, self.members_)) + self.bonuses_)

    def stand_ins(self) -> list[Learner]:
        """A blend for each fold, in which the slow members that have little say ask only that fold's model."""
        is_minor = np.cumsum(self.shares_[::-1] * self._are_slow[::-1])[::-1] <= MINOR_SHARE
        blends = [copy.copy(self) for _ in self.members_[0]]
        for fold, blend in enumerate(blends):
            blend.members_ = [
                [it[fold]] if alone else it for it, alone in zip(self.members_, is_minor & self._are_slow, strict=True)
            ]
        return list(blends) if (is_minor & self._are_slow).any() else [self]

    @property
    def _are_slow(self) -> Array:
        """A kernel member compares a row with thousands of others."""
        return np.array([name.startswith(("kernel-ridge", "svm")) for name in self.names_])

    def predict_proba(self, X: Any) -> Array:
        """Probabilities at the real class rates."""
        logits = self._classified(X).scores - self.bonuses_
        probabilities: Array = special.softmax(logits, axis=1)[:, self.class_codes_]
        return probabilities

    def choices(self) -> list[str]:
        totals: dict[str, float] = {}
        for spec, share in zip(self.names_, self.shares_, strict=True):
            name = spec if "::" in spec else spec.partition(":")[0]
            totals[name] = totals.get(name, 0.0) + share
        blend = ", ".join(f"{totals[name]:.0%} {name}" for name in sorted(totals, key=totals.__getitem__, reverse=True))
        sentences = [f"Chose {blend}."]
        if self.n_held_out_:
            sentences.append(f"Its own threshold is for {self.optimise}, set on {self.n_held_out_:,} held-out rows.")
        if self.n_tried_ < self.n_candidates_ or self.n_hurried_:
            hurried = f", {self.n_hurried_} of them on fewer rows" if self.n_hurried_ else ""
            sentences.append(f"There was time for {self.n_tried_} of {self.n_candidates_} learners{hurried}.")
        return sentences


def _tried(candidate: Candidate, folds: list[InnerFold], data: Dataset) -> Tried:
    # All candidates start a fold from the same random state, and so share one run of the sampler.
    folds = [fold._replace(rng=copy.deepcopy(fold.rng)) for fold in folds]
    held_out, models = out_of_fold(candidate.as_learner(), data, folds, keep_models=True)
    return Tried(candidate, models, held_out.scores)


def _tried_in_time(candidates: list[Candidate], folds: list[InnerFold], data: Dataset, budget: Budget) -> list[Tried]:
    """Each candidate in turn, on as many rows as there is time for. The first is tried whatever the time."""
    tried: list[Tried] = []
    first = folds[0].training.data
    for candidate in candidates:

        def pilot(n_rows: int, candidate: Candidate = candidate) -> None:
            rng = np.random.default_rng(0)
            sample = first.take(fair_rows(first.y, n_rows, rng))
            imbcore.train(candidate.as_learner(), sample, rng).classify(sample.features)

        wanted = min(len(first), candidate.max_rows or len(first))
        n_rows = budget.affordable_rows(pilot, wanted, len(folds), is_last=candidate is candidates[-1])
        if n_rows == wanted or (not tried and wanted <= PILOT_ROWS):
            tried.append(_tried(candidate, folds, data))
        elif (n_rows and not candidate.takes_sampler) or not tried:
            tried.append(_tried(candidate._replace(max_rows=n_rows or PILOT_ROWS), folds, data))
    return tried


def _settled(tried: Tried) -> Learner:
    """The learner to fit to all rows. None are held out then, so boosting takes the most rounds of any fold."""
    learner = tried.candidate.as_learner()
    fitted = [model.learner_ for model in tried.models if isinstance(model, Member)]
    rounds = [model.n_iter_ for model in fitted if isinstance(model, Boosting) and model.n_iter_no_change]
    if not rounds:
        return learner
    settled: Learner = clone(learner).set_params(learner__n_iter_no_change=None, learner__max_iter=max(rounds))
    return settled


def _centred(logits: Array) -> Array:
    centred: Array = logits - logits.mean(axis=1, keepdims=True)
    return centred
