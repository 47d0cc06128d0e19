"""The pipeline: encode, select, sample, learn and calibrate, on training rows alone."""

import functools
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
from imbcore.components.base import TextTable, name_of
from imbcore.components.composite import selecting
from imbcore.components.cross_fitting import CrossFitted, HeldOut, held_out_of
from imbcore.components.encoder import Feature
from imbcore.components.encoder_choice import EncoderChoice, encoder
from imbcore.components.foreign import is_frozen
from imbcore.components.foreign_learner import as_learner
from imbcore.components.learner import Classifier, Learner, as_flat
from imbcore.components.parameters import component, param, part
from imbcore.components.scheme import Scheme, Training
from imbcore.components.scores import Classification, favouring
from imbcore.components.shared_draws import SharedDraws
from imbcore.components.specs import Choices, spelled
from imbcore.compute.parallel import jobs, parallel_map, spans
from imbcore.data.copies import row_hashes
from imbcore.data.dataset import Dataset
from imbcore.data.labels import notice_alike_labels
from imbcore.data.lineage import SYNTHETIC_MARK, present_rows
from imbcore.data.readers import infer_schema
from imbcore.data.row_values import in_rows
from imbcore.data.rows import STANDARD_ENCODER, Rows
from imbcore.data.schema import TypedRows
from imbcore.data.splits import inner_folds
from imbcore.data.tables import Kind, Table, as_table, position_of
from imbcore.errors import ImbcoreError
from imbcore.pipeline.decision import DecisionGoal
from imbcore.pipeline.money import Stakes
from imbcore.pipeline.reference import Reference, Sample
from imbcore.pipeline.search import find_search, run_search
from imbcore.pipeline.tuning import best_candidate, candidates, training_of
from imbcore.registry import registry

DEFAULT_LEARNER = "auto"
CELLS_PER_PREDICTION = 1 << 21
"""Rows are encoded and scored a block at a time, which bounds the memory of a prediction."""
REMEMBERED_ROWS = 10_000
DIRECTIONS = constraints.Constraint(
    "a dict from column to + or -",
    lambda value: (
        value is None or (isinstance(value, Mapping) and all(it in ("+", "-", 1, -1) for it in value.values()))
    ),
)
COLUMN_NAMES = constraints.sequence_of(constraints.label)


class Predictions(NamedTuple):
    """Labels, and a column per class of `classes_`."""

    decisions: Array
    scores: Array
    probabilities: Array | None


@component()
class Pipeline(Classifier, DecisionGoal):
    """A scikit-learn classifier for any table, made of a selector, samplers, an encoder and a learner.

    `predict` gives the rebalanced decision, and `predict_proba` probabilities at the real class rates. The table may
    be an array, a sparse matrix, a pandas, polars or Arrow table, a list of dicts or, to predict, one dict.

    Attributes
    ----------
    schema_
        All that was learnt about the columns, by which every later table is read.
    encoder_, sampler_, learner_
        The fitted parts. The sampler is as one draw left it.
    classes_, class_counts_, sampled_counts_
        The labels, and the rows of each before and after sampling.
    best_params_
        What was chosen among values in brackets.
    reference_
        A summary of the training rows, for `explain` and for monitoring. A model of release 0.1.0 has None.

    Examples
    --------
    >>> rows = [{"tenure": months, "plan": "Monthly" if months % 3 else "Yearly"} for months in range(24)] * 3
    >>> left = ["yes" if row["tenure"] < 5 else "no" for row in rows]
    >>> model = imbcore.Pipeline(sampler="smote", learner="logistic", random_state=0).fit(rows, left)
    >>> model.predict({"tenure": 1, "plan": "Monthly"}).tolist()
    ['yes']
    >>> model.get_feature_names_out().tolist()
    ['tenure', 'plan_Monthly', 'plan_Yearly']
    """

    exemptions: ClassVar[Mapping[str, str]] = {
        **Scheme.exemptions,
        "check_classifiers_train": "A rebalanced predict is not the argmax of probabilities at the real class rates.",
    }

    selector: Any = part("selector", None, "Says which rows matter to the first sampler.")
    sampler: Any = part("sampler", None, "A sampler, or a list of them that may hold selectors too.")
    encoder: Any = part("encoder", None, "An encoder, a dict of them by column, or a scikit-learn transformer.")
    learner: Any = part("learner", DEFAULT_LEARNER, "Any classifier.")
    scale: bool = param(True, constraints.flag, "Standardise numeric columns, for the sampler and the learner.")
    keep: Any = param((), COLUMN_NAMES | constraints.one_of("all"), "Features that look like identifiers or constants.")
    text: Any = param((), COLUMN_NAMES, "Columns of free text, if they do not look it.")
    monotone: Any = param(
        None, DIRECTIONS, "By column, + if more of it may only raise the probability, or - if only lower it."
    )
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
                learner = as_learner(self.learner)
                if self.monotone:
                    learner.require_monotone()
                for spec in self.encoder.values() if isinstance(self.encoder, Mapping) else [self.encoder]:
                    if spec is not None:
                        encoder(spec)

    @property
    def method(self) -> str:
        """The parts in one line, as in "smote + svm"."""
        stages = self.sampler if isinstance(self.sampler, list | tuple) else [self.sampler]
        parts = [self.selector, *stages, None if isinstance(self.encoder, Mapping) else self.encoder, self.learner]
        return " + ".join(name_of(part) for part in parts if part is not None)

    def alternatives(self) -> list["Pipeline"]:
        """A pipeline for each combination of the values in brackets. With none, just this one."""
        return [model for _, model in candidates(self)]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None) -> Self:
        """Learn from a table and its labels. Inner splits keep each of `groups` whole, and follow `times`."""
        self.validate()
        return self.fit_dataset(self.training_set(X, as_flat(y), sample_weight, groups, times))

    def fit_dataset(self, data: Dataset, shared: SharedDraws | None = None) -> Self:
        """Fit a valid pipeline to a `training_set`, which pipelines that differ only in their parts can share."""
        final_rng, inner_rng = self.random_stream().spawn(2)  # Apart, so that calibrating changes no decision.
        stakes = None if self.value is None else Stakes.of(self.value, self.action_cost, data)
        with jobs(self.n_jobs):
            self.best_params_, chosen, held_out = best_candidate(self._searched(data), data, inner_rng)
            training = training_of(chosen, data, shared)
            tasks: list[Any] = [lambda: training.train(chosen.learner, final_rng)]
            if self._needs_held_out and held_out is None and not isinstance(as_learner(chosen.learner), CrossFitted):
                tasks.append(
                    lambda: held_out_of(
                        training, chosen.learner, inner_folds(data, self.inner_cv, inner_rng), inner_rng
                    )
                )
            fitted, *cross_fitted = parallel_map(lambda task: task(), tasks)
        self._describe_rows(training.data)
        self.learner_: Learner = fitted
        own_held_out = vars(fitted).pop("held_out_", None)
        self._settle(data, cross_fitted[0] if cross_fitted else own_held_out or held_out, stakes)
        self._describe_draws(training)
        return self

    @property
    def _needs_held_out(self) -> bool:
        return self.calibrate or bool(self.goals) or self.value is not None

    def _searched(self, data: Dataset) -> Self:
        """This pipeline, with the outcome of each scikit-learn search among its learners in that one's place."""
        chosen = self
        while found := find_search(chosen):
            self.search_, learner = run_search(chosen, *found, data)
            chosen = clone(self).set_params(learner=learner)
        return chosen

    def _settle(self, data: Dataset, held_out: Any, stakes: Stakes | None) -> None:
        self.calibration_, self.bonuses_, self.stakes_, tested = None, None, stakes, None
        if self._needs_held_out and held_out is not None:
            rows, decisions, scores = held_out = HeldOut(*held_out)
            self.calibration_, self.bonuses_ = self.settled(data, held_out, self.learner_)
            probabilities, weights = self.calibration_.probabilities(scores), data.row_weights[rows]
            typed = data.typed.take(rows if stakes else rows[:0])  # Only the stakes look at them.
            if stakes and self.decides_by_value:
                gains = stakes.expected(probabilities[:, data.positive], stakes.values(typed))
                self.stakes_ = stakes.within(self.capacity_share(len(data)), gains, weights)
            if len(rows):
                decisions = self._decided(Classification(decisions, scores), typed).decisions
                tested = probabilities, decisions, data.y[rows], weights
        self.training_summary_: Sample | Reference = Sample.of(data, tested)

    def _describe_draws(self, training: Training) -> None:
        draws = training.draws
        self.sampler_ = min(draws, key=lambda draw: draw.ticket).sampler if draws else None
        self.sampled_counts_ = np.mean([draw.counts for draw in draws] or [training.data.counts], 0)[self.class_codes_]

    def dataset(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None) -> Dataset:
        """The rows as this pipeline's sampler would see them."""
        data = Dataset(X, y, sample_weight, groups, times)
        data.require_two_classes()
        notice_alike_labels(data.classes)
        table = data.as_table()
        choice = self.encoder_choice(table)
        keep = "all" if is_frozen(self.learner) else self.keep
        text = [*choice.text, *(position_of(column, table, "text") for column in self.text)]
        valued = [position_of(self.value, table, "value")] if isinstance(self.value, str) else []
        if keep != "all":
            keep = [
                *keep,
                *(
                    table.names[at] if table.names else str(at)
                    for at in (*choice.named, *text, *choice.monotone, *valued)
                ),
            ]
        as_written = choice.as_written
        if is_frozen(self.learner):  # It knows of no second readings.
            as_written = [*as_written, *np.flatnonzero(table.kinds != Kind.CATEGORY).tolist()]
        rows = Rows(table, functools.partial(infer_schema, y=data.y, keep=keep, as_written=as_written, text=text))
        data = data.replace(rows=rows, positive=self.positive_code(data))
        heeds_mark = keep != "all" and SYNTHETIC_MARK not in keep
        return data.with_settings(scale=self.scale, group_copies=self.group_copies, heeds_synthetic_mark=heeds_mark)

    def training_set(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None) -> Dataset:
        """The `dataset` to fit to. Only the ratios of weights count, and a row of weight 0 is not there at all."""
        data = self.dataset(X, y, sample_weight, groups, times)
        if (present := present_rows(data)) is not None:
            kept, table = data.take(present), as_table(data.as_table().take(present))
            table.source = data.as_table().source
            data = self.dataset(table, kept.classes[kept.y], kept.weights, kept.groups, kept.times)
        if data.weights is None:
            return data
        return data.with_weights(in_rows(data.weights, data.y))

    def encoder_choice(self, table: Table) -> EncoderChoice:
        """A learner that is already fitted must get the columns as it did then."""
        if is_frozen(self.learner):
            return EncoderChoice(self.encoder, table, scale=False, native=False, default=STANDARD_ENCODER)
        is_native = not isinstance(self.learner, Choices) and as_learner(self.learner).accepts_native_columns
        return EncoderChoice(self.encoder, table, self.scale, is_native, monotone=self.monotone)

    def _describe_rows(self, data: Dataset) -> None:
        self.remember_classes(data)
        self.schema_ = data.typed.schema.for_model(data.statistics)
        self.encoder_, self.positive_code_ = data.encoder, data.positive
        self.class_counts_ = data.counts[self.class_codes_]
        remembered = data.typed.take(slice(None, None, 1 + (len(data) - 1) // REMEMBERED_ROWS))
        self.row_hashes_ = np.unique(row_hashes(remembered.comparable_cells()))
        self.n_features_in_ = self.schema_.n_given
        self.n_features_out_ = data.n_features
        self.__dict__.pop("feature_names_in_", None)
        if data.as_table().has_text_names:
            self.feature_names_in_ = np.array(self.schema_.given_names, dtype=object)

    def features(self) -> list[Feature]:
        """What the learner sees: each feature's name, and the column that it is made of."""
        check_is_fitted(self, "learner_")
        features: list[Feature] = self.encoder_.features(self.schema_.column_names())
        return features

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the features that the learner sees, in their order."""
        return np.array([feature.name for feature in self.features()], dtype=object)

    @property
    def positive_(self) -> Any:
        """The positive class's label, or None."""
        return None if self.positive_code_ is None else self.labels_of(np.array([self.positive_code_])).tolist()[0]

    @property
    def threshold_(self) -> float:
        """With two classes, the positive class's probability above which `predict` gives that class."""
        if len(self.classes_) != 2 or not hasattr(self, "predict_proba"):
            raise AttributeError("threshold_ needs two classes and probabilities.")
        if (stakes := self.stakes) and stakes.least_gain is not None:
            if stakes.column is not None:
                raise AttributeError("Each row has a threshold of its own, by its value.")
            return float(stakes.thresholds(np.array(stakes.usual_value)))
        if self.bonuses_ is None:
            tie = np.full((1, 2), 0.5 if self.learner_.gives_probabilities else 0.0)
            cut = float(self._probabilities(tie)[0, self.positive_code_])
        else:
            cut = float(special.softmax(-self.bonuses_)[self.positive_code_])
        return cut if self.positive_code_ else math.nextafter(cut, 0)  # A tie goes to the larger class.

    def predictions(self, X: Any) -> Predictions:
        """Decisions, ranking scores and probabilities, from one pass."""
        rows, codes = self.read(X), self.class_codes_
        classified = self._classified(rows)
        probabilities = self._probabilities(classified.scores)[:, codes] if hasattr(self, "predict_proba") else None
        return Predictions(
            self.labels_of(self._decided(classified, rows).decisions), classified.scores[:, codes], probabilities
        )

    def predict(self, X: Any) -> Array:
        rows = self.read(X)
        return self.labels_of(self._decided(self._classified(rows), rows).decisions)

    def expected_value(self, X: Any) -> Array:
        """What acting on each row is expected to gain: its probability times its `value`, less the `action_cost`."""
        rows = self.read(X)
        if not (stakes := self.stakes):
            raise ImbcoreError("The model was fitted with no value. Give the pipeline one, as in value='amount'.")
        probabilities = self._probabilities(self._classified(rows).scores)[:, self.positive_code_]
        return stakes.expected(probabilities, stakes.values(rows))

    def explain(self, X: Any, label: Any = None, background: Any = None) -> Any:
        """Why each row has its probability: an `imbcore_explain.Explanation`, with a Shapley value for each column.

        Parameters
        ----------
        X
            The rows.
        label
            The class whose log-odds to explain. By default the positive one or, with none, the predicted one.
        background
            The rows to compare with, in place of the typical ones that the model keeps.
        """
        check_is_fitted(self, "learner_")
        with jobs(self.n_jobs):
            explanation = registry.hooks("explainer").imbcore_explain(
                model=self, X=X, label=label, background=background
            )
        if explanation is None:
            raise ImbcoreError("No installed plugin explains predictions. Install imbcore again.")
        return explanation

    @property
    def reference_(self) -> Reference | None:
        if isinstance(kept := vars(self).get("training_summary_"), Sample):
            kept = self.training_summary_ = kept.summary(self.encoder_)
        if kept is None and not hasattr(self, "learner_"):
            raise AttributeError("The pipeline is not fitted.")
        return kept

    def __getstate__(self) -> dict[str, Any]:
        """The sample of training rows never leaves the process."""
        summarised = {"training_summary_": self.reference_} if "training_summary_" in vars(self) else {}
        return dict(super().__getstate__()) | summarised

    @property
    def stakes(self) -> Stakes | None:
        """The value and the action cost, if the model was fitted with them."""
        return getattr(self, "stakes_", None)  # A model of release 0.1.0 lacks the attribute.

    def decision_function(self, X: Any) -> Array:
        """A ranking that agrees with `predict`: with two classes, it is positive where that gives the second."""
        rows = self.read(X)
        decisions, scores = self._decided(self._classified(rows), rows)
        # Another library's learner may have a threshold of its own. Mere ties are left to `as_decision_function`.
        is_overruled = scores[np.arange(len(scores)), decisions] < scores.max(axis=1)
        scores[is_overruled] = favouring(scores[is_overruled], decisions[is_overruled])
        return self.as_decision_function(Classification(decisions, scores))

    def _has_probabilities(self) -> bool:
        if hasattr(self, "learner_"):
            return self.calibration_ is not None or self.learner_.gives_probabilities
        return self._needs_held_out or as_learner(self.learner).gives_probabilities

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Probabilities at the real class rates or, with `calibrate=False`, the learner's own."""
        return self._probabilities(self._classified(self.read(X)).scores)[:, self.class_codes_]

    def diagnostics(self) -> dict[str, Array]:
        """The learner's diagnostics, and those of one draw of the sampler."""
        return ({} if self.sampler_ is None else self.sampler_.diagnostics()) | self.learner_.diagnostics()

    def tables(self) -> dict[str, TextTable]:
        return self.learner_.tables()

    def choices(self) -> list[str]:
        settings = ", ".join(
            f"{path.rpartition('__')[2]}={spelled(value)}" for path, value in self.best_params_.items()
        )
        sentences = [f"Tuned to {settings}."] if settings else []
        if chosen := self.learner_.choices():
            sentences += chosen
            sentences += [
                f"The pipeline then sets the threshold by {goal}={getattr(self, goal)}." for goal in self.goals
            ]
        return sentences

    def read(self, X: Any) -> TypedRows:
        """A later table as the model reads it. Every method that takes a table takes these rows too."""
        if not hasattr(self, "learner_"):  # scikit-learn's check takes longer than a small prediction.
            check_is_fitted(self, "learner_")
        if isinstance(X, TypedRows):
            return X
        rows = self.schema_.read(as_table(X))
        self.schema_.report_changes(rows)
        return rows

    def _classified(self, rows: TypedRows) -> Classification:
        blocks = spans(len(rows), max(1000, CELLS_PER_PREDICTION // self.n_features_out_))
        with jobs(self.n_jobs):
            parts = parallel_map(lambda block: self.learner_.classify(self.encoder_.encode(rows.take(block))), blocks)
        return Classification(*map(np.concatenate, zip(*parts, strict=True)))

    def _decided(self, classified: Classification, rows: TypedRows) -> Classification:
        if (stakes := self.stakes) and stakes.least_gain is not None:
            assert self.calibration_ is not None
            assert self.positive_code_ is not None
            scores = stakes.decided(
                self.calibration_.logits(classified.scores), self.positive_code_, stakes.values(rows)
            )
            return Classification(scores.argmax(axis=1), scores)
        if self.bonuses_ is None or self.calibration_ is None:
            return classified
        scores = self.calibration_.logits(classified.scores) + self.bonuses_
        return Classification(scores.argmax(axis=1), scores)

    def _probabilities(self, scores: Array) -> Array:
        return scores if self.calibration_ is None else self.calibration_.probabilities(scores)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
