"""The pipeline: encode, select, sample, learn and calibrate, on training rows alone."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import special
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from imbcore import constraints
from imbcore.arrays import Array
from imbcore.components.composite import selecting
from imbcore.components.foreign_learner import as_learner
from imbcore.components.learner import Classifier, Learner, as_flat
from imbcore.components.parameters import component, param, part
from imbcore.components.scheme import Scheme, Training
from imbcore.components.scores import Verdict, favouring
from imbcore.components.specs import spelled
from imbcore.data.copies import row_hashes
from imbcore.data.dataset import Dataset
from imbcore.data.tables import as_table
from imbcore.parallel import jobs, parallel_map, spans
from imbcore.pipeline.decision import DecisionGoal
from imbcore.pipeline.held_out import HeldOut, SelfJudging, out_of_fold
from imbcore.pipeline.search import find_search, run_search
from imbcore.pipeline.splits import inner_folds
from imbcore.pipeline.tuning import best_candidate, candidates, training_of

DEFAULT_LEARNER = "auto"
CELLS_PER_PREDICTION = 1 << 21
"""Rows are encoded and scored a block at a time, which bounds the memory of a prediction."""
REMEMBERED_ROWS = 10_000
COLUMN_NAMES = constraints.sequence_of(constraints.label)


class Predictions(NamedTuple):
    """Labels, and a column per class of `classes_`."""

    decisions: Array
    scores: Array
    probabilities: Array | None


@component()
class Pipeline(Classifier, DecisionGoal):
    """A scikit-learn classifier for any table, made of a selector, samplers and a learner.

    `predict` gives the rebalanced decision, and `predict_proba` probabilities at the real class rates.
    """

    exemptions: ClassVar[Mapping[str, str]] = {
        **Scheme.exemptions,
        "check_classifiers_train": "A rebalanced predict is not the argmax of probabilities at the real class rates.",
    }

    selector: Any = part("selector", None, "Says which rows matter to the first sampler.")
    sampler: Any = part("sampler", None, "A sampler, or a list of them that may hold selectors too.")
    learner: Any = part("learner", DEFAULT_LEARNER, "Any classifier.")
    scale: bool = param(True, constraints.flag, "Standardise numeric columns, for the sampler and the learner.")
    keep: Any = param((), COLUMN_NAMES | constraints.one_of("all"), "Features that look like identifiers or constants.")
    calibrate: bool = param(True, constraints.flag, "Calibrate probabilities, at the cost of a fit per inner fold.")
    inner_cv: int = param(4, constraints.whole(2), "The number of inner folds.")
    tune_for: Any = part("metric", "average-precision", "Chooses between values in brackets, unless `optimise` does.")
    group_copies: bool = param(True, constraints.flag, "Keep copies of a row on one side of every split.")
    n_jobs: int | None = param(None, constraints.none | constraints.whole(-1), "The most cores to use; all if None.")

    def validate(self) -> None:
        for model in self.alternatives():
            if model is not self:
                model.validate()
            else:
                super().validate()
                selecting(self.selector, self.sampler)
                as_learner(self.learner)

    def alternatives(self) -> list["Pipeline"]:
        """A pipeline for each combination of the values in brackets. With none, just this one."""
        return [model for _, model in candidates(self)]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows of one group stay on one side of every inner split."""
        self.validate()
        return self.fit_dataset(self.dataset(X, as_flat(y), sample_weight, groups))

    def fit_dataset(self, data: Dataset) -> Self:
        """Fit a valid pipeline to what `dataset` made, which pipelines that differ only in their parts can share."""
        final_rng, inner_rng = self.random_stream().spawn(2)  # Apart, so that calibrating changes no decision.
        with jobs(self.n_jobs):
            self._describe_rows(data)
            self.best_params_, chosen, held_out = best_candidate(self._searched(data), data, inner_rng)
            training = training_of(chosen, data)

            def judge() -> HeldOut:
                return out_of_fold(training, chosen.learner, inner_folds(data, self.inner_cv, inner_rng), inner_rng)

            tasks: list[Any] = [lambda: training.train(chosen.learner, final_rng)]
            if self._needs_held_out and held_out is None and not isinstance(as_learner(chosen.learner), SelfJudging):
                tasks.append(judge)
            fitted, *judged = parallel_map(lambda task: task(), tasks)
        self.learner_: Learner = fitted
        own_held_out = vars(fitted).pop("held_out_", None)
        self._settle(data, judged[0] if judged else own_held_out or held_out)
        self._describe_draws(training)
        return self

    @property
    def _needs_held_out(self) -> bool:
        return self.calibrate or bool(self.goals)

    def _searched(self, data: Dataset) -> Self:
        """This pipeline, with the outcome of each scikit-learn search among its learners in that one's place."""
        chosen = self
        while found := find_search(chosen):
            self.search_, learner = run_search(chosen, *found, data)
            chosen = clone(self).set_params(learner=learner)
        return chosen

    def _settle(self, data: Dataset, held_out: Any) -> None:
        self.calibration_, self.bonuses_ = None, None
        if self._needs_held_out and held_out is not None:
            gives_probabilities = self.learner_.gives_probabilities
            self.calibration_, self.bonuses_ = self.settled(data, HeldOut(*held_out), gives_probabilities)

    def _describe_draws(self, training: Training) -> None:
        draws = training.draws
        self.sampler_ = min(draws, key=lambda draw: draw.ticket).sampler if draws else None
        self.sampled_counts_ = np.mean([draw.counts for draw in draws] or [training.data.counts], 0)[self.class_codes_]

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Dataset:
        """The rows as this pipeline's parts would see them."""
        data = Dataset(X, y, sample_weight, groups)
        data.require_two_classes()
        data.keep, data.group_copies = self.keep, self.group_copies
        data.scale = data.scale_features = self.scale
        data.positive = self.positive_code(data)
        return data

    def _describe_rows(self, data: Dataset) -> None:
        self.remember_classes(data)
        self.encoding_, self.positive_code_ = data.encoding, data.positive
        self.class_counts_ = data.counts[self.class_codes_]
        self.row_hashes_ = np.unique(row_hashes(data.cells[:: 1 + (len(data) - 1) // REMEMBERED_ROWS]))
        self.n_features_in_ = data.encoding.schema.n_given
        self.__dict__.pop("feature_names_in_", None)
        if names := data.encoding.schema.given_names:
            self.feature_names_in_ = np.array(names, dtype=object)

    @property
    def positive_(self) -> Any:
        """The positive class's label, or None."""
        return None if self.positive_code_ is None else self.labels_of(np.array([self.positive_code_])).tolist()[0]

    @property
    def threshold_(self) -> float:
        """With two classes, the positive class's probability above which `predict` gives that class."""
        if len(self.classes_) != 2 or not hasattr(self, "predict_proba"):
            raise AttributeError("threshold_ needs two classes and probabilities.")
        if self.bonuses_ is None:
            tie = np.full((1, 2), 0.5 if self.learner_.gives_probabilities else 0.0)
            cut = float(self._probabilities(tie)[0, self.positive_code_])
        else:
            cut = float(special.softmax(-self.bonuses_)[self.positive_code_])
        return cut if self.positive_code_ else math.nextafter(cut, 0)  # A tie goes to the larger class.

    def predictions(self, X: Any) -> Predictions:
        """Decisions, ranking scores and probabilities, from one pass."""
        verdict, codes = self._verdict(X), self.class_codes_
        probabilities = self._probabilities(verdict.scores)[:, codes] if hasattr(self, "predict_proba") else None
        return Predictions(self.labels_of(self._decided(verdict).decisions), verdict.scores[:, codes], probabilities)

    def predict(self, X: Any) -> Array:
        verdict = self._verdict(X)
        return self.labels_of(self._decided(verdict).decisions)

    def decision_function(self, X: Any) -> Array:
        """A ranking that agrees with `predict`: with two classes, it is positive where that gives the second."""
        decisions, scores = self._decided(self._verdict(X))
        # Another library's learner may have a threshold of its own. Mere ties are left to `as_decision_function`.
        is_overruled = scores[np.arange(len(scores)), decisions] < scores.max(axis=1)
        scores[is_overruled] = favouring(scores[is_overruled], decisions[is_overruled])
        return self.as_decision_function(Verdict(decisions, scores))

    def _has_probabilities(self) -> bool:
        if hasattr(self, "learner_"):
            return self.calibration_ is not None or self.learner_.gives_probabilities
        return self._needs_held_out or as_learner(self.learner).gives_probabilities

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Probabilities at the real class rates or, with `calibrate=False`, the learner's own."""
        return self._probabilities(self._verdict(X).scores)[:, self.class_codes_]

    def diagnostics(self) -> dict[str, Array]:
        """The learner's diagnostics, and those of one draw of the sampler."""
        return ({} if self.sampler_ is None else self.sampler_.diagnostics()) | self.learner_.diagnostics()

    def choices(self) -> list[str]:
        settings = ", ".join(
            f"{path.rpartition('__')[2]}={spelled(value)}" for path, value in self.best_params_.items()
        )
        chosen = self.learner_.choices()
        overruled = [f"The pipeline then sets the threshold by {goal}={getattr(self, goal)}." for goal in self.goals]
        return [f"Tuned to {settings}."] * bool(settings) + chosen + overruled * bool(chosen)

    def _verdict(self, X: Any) -> Verdict:
        check_is_fitted(self, "learner_")
        cells = self.encoding_.schema.read(as_table(X))
        blocks = spans(cells.shape[0], max(1000, CELLS_PER_PREDICTION // self.encoding_.n_features))
        with jobs(self.n_jobs):
            judged = parallel_map(
                lambda rows: self.learner_.judge(self.encoding_.features(cells[rows], self.scale)), blocks
            )
        return Verdict(*map(np.concatenate, zip(*judged, strict=True)))

    def _decided(self, verdict: Verdict) -> Verdict:
        if self.bonuses_ is None or self.calibration_ is None:
            return verdict
        scores = self.calibration_.logits(verdict.scores) + self.bonuses_
        return Verdict(scores.argmax(axis=1), scores)

    def _probabilities(self, scores: Array) -> Array:
        return scores if self.calibration_ is None else self.calibration_.probabilities(scores)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
