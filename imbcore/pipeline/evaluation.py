"""Cross-validation in which every step is fitted on the training rows of each fold."""

import time
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from imbcore.arrays import Array
from imbcore.components.base import name_of
from imbcore.components.boosters import foreign_threads
from imbcore.components.foreign import fit_arguments, takes_weights
from imbcore.components.metric import Metric, Needs, metric, observe
from imbcore.components.outcome import Outcome
from imbcore.components.shared_draws import SharedDraws
from imbcore.compute.parallel import jobs, parallel_map
from imbcore.data.dataset import Dataset
from imbcore.data.labels import default_positive
from imbcore.data.splits import Split
from imbcore.errors import ImbcoreError, notice, notices_once, quietly
from imbcore.pipeline.importance import permutation_importances
from imbcore.pipeline.listeners import Announcer
from imbcore.pipeline.model import Pipeline
from imbcore.pipeline.money import Stakes
from imbcore.pipeline.outer_folds import outer_folds
from imbcore.pipeline.results import Evaluation, Fold
from imbcore.pipeline.segments import segment_columns

DEFAULT_METRICS = ("balanced-accuracy", "g-mean", "f1", "mcc", "roc-auc", "average-precision")
"""These need decisions and rankings only, so a plain evaluation pays for no calibration."""
EXPLAINED_METRIC = "average-precision"


@notices_once()
def evaluate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    *,
    repeats: int = 1,
    metrics: Any = DEFAULT_METRICS,
    positive: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
    group_copies: bool = True,
    probabilities: bool = False,
    explain: Any = False,
    by: Any = (),
    keep_models: bool = False,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    name: str = "data",
) -> Evaluation:
    """Score a classifier on held-out rows. Every step is fitted on the training rows of each fold.

    Parameters
    ----------
    model, X, y
        Any classifier, a table, and a label for each row.
    cv, repeats
        A number of shuffled, stratified folds, and how often to draw them. `cv` may also be a scikit-learn splitter,
        or pairs of training and test rows.
    metrics, positive
        The metrics, as specs or objects, and the class that they are about.
    sample_weight, groups, times
        A value for each row. No group is on both sides of a split. With times, each fold trains on the past alone.
    group_copies
        Keep copies of a row on one side of every split.
    probabilities
        Keep calibrated probabilities, even if no metric needs them.
    explain
        A metric, for permutation importances. True stands for the first of `metrics` or, if none are given, for
        average precision.
    by
        Columns of `X` whose segments to measure apart, or a dict of other columns by name.
    keep_models
        Keep each fold's fitted model, as its `model`.
    random_state, n_jobs
        The seed of the folds, and of a model that has none of its own. The most cores to use.
    name
        What listeners are told that the data is called.

    Examples
    --------
    >>> result = imbcore.evaluate(imbcore.Pipeline(sampler="smote", learner="logistic"), X, y, cv=3)
    >>> len(result["roc-auc"].folds), result["roc-auc"].mean > 0.8
    (3, True)
    """
    is_ours = isinstance(model, Pipeline)
    data = (model.dataset if is_ours else Dataset)(X, y, sample_weight, groups, times)
    data.require_two_classes()
    experiment = Experiment.of(
        data if group_copies else data.with_settings(group_copies=False),
        metrics,
        positive=model.positive if positive is None and is_ours else positive,
        probabilities=probabilities,
        explain=explain,
        random_state=random_state,
    )
    experiment, columns = attrs.evolve(experiment, keeps_models=keep_models), segment_columns(by, data.as_table())
    model, stakes = experiment.prepared(model), None
    if is_ours and model.value is not None:
        stakes = Stakes.of(model.value, model.action_cost, data.replace(positive=experiment.positive))
        experiment = attrs.evolve(experiment, needs=experiment.needs | {"probabilities"})

    def run(index: int) -> Fold:
        fold = experiment.run(model, index, splits[index])
        announcer.fold_finished(fold)
        return fold

    with jobs(n_jobs or (model.n_jobs if is_ours else None)):
        splits = experiment.folds(cv, repeats)
        announcer = Announcer(model.method if is_ours else name_of(model), name, len(splits))
        announcer.started()
        try:
            folds = parallel_map(run, range(len(splits)))
        except BaseException as error:
            announcer.failed(str(error) or type(error).__name__)
            raise
    evaluation = Evaluation(folds, experiment.data, experiment.explained_name, experiment.measures, columns, stakes)
    announcer.finished(evaluation)
    if evaluation.is_nearly_perfect:
        for sentence in evaluation.giveaway_sentences():
            notice(sentence)
    return evaluation


@attrs.frozen(eq=False)
class Experiment:
    """A data set, and what to measure on its held-out rows."""

    data: Dataset
    measures: dict[str, Metric]
    needs: set[Needs]
    positive: int | None
    """A class code."""
    explained: Metric | None
    random_state: int | None
    keeps_models: bool = False

    @classmethod
    def of(
        cls,
        data: Dataset,
        metrics: Any = DEFAULT_METRICS,
        positive: Any = None,
        probabilities: bool = False,
        explain: Any = False,
        random_state: int | None = 0,
    ) -> "Experiment":
        measures = named_metrics(metrics)
        if explain is True:
            explain = EXPLAINED_METRIC if metrics is DEFAULT_METRICS or not measures else next(iter(measures.values()))
        explained = metric(explain) if explain else None
        needs: set[Needs] = {"decisions", *(measure.needs for measure in [*measures.values(), explained] if measure)}
        if probabilities:
            needs.add("probabilities")
        code = default_positive(data.classes, data.counts) if positive is None else data.code_of(positive)
        return cls(data, measures, needs, code, explained, random_state)

    @property
    def explained_name(self) -> str | None:
        names = (name for name, measure in self.measures.items() if measure is self.explained)
        return None if self.explained is None else next(names, str(self.explained))

    def prepared(self, model: Any) -> Any:
        """A checked and seeded copy of a model, which agrees with the experiment and does no needless work."""
        model = clone(model)
        if getattr(model, "random_state", 0) is None:
            model.set_params(random_state=self.random_state)
        if isinstance(model, Pipeline):
            model.validate()
            model.set_params(
                calibrate=model.calibrate and "probabilities" in self.needs,
                capacity=model.capacity_share(len(self.data)),
                group_copies=model.group_copies and self.data.settings.group_copies,
                positive=None if self.positive is None else self.data.label(self.positive),
            )
        return model

    def folds(self, cv: Any = 5, repeats: int = 1) -> list[Split]:
        """The training and test rows of each fold, as `evaluate` describes them."""
        return outer_folds(self.data, cv, repeats, self.random_state, self.positive)

    def training_rows(self, model: Pipeline, split: Split) -> Dataset:
        """A fold's training rows, for `run` to share between prepared pipelines that differ only in their parts."""
        X, y, routed = self._training_arguments(split)
        rows = model.training_set(X, y, **routed)
        rows.points  # noqa: B018 (encoded now, or each pipeline that runs at the same time would do it)
        return rows

    def run(
        self, model: Any, index: int, split: Split, rows: Dataset | None = None, shared: SharedDraws | None = None
    ) -> Fold:
        """Fit a copy of a prepared model to the training rows, and measure it on the test rows."""
        started = time.perf_counter()
        if rows is not None:
            return self._measured(clone(model).fit_dataset(rows, shared), index, split, started)
        X, y, routed = self._training_arguments(split)
        if isinstance(model, Pipeline):
            return self._measured(clone(model).fit(X, y, **routed), index, split, started)
        if "sample_weight" in routed and not takes_weights(model):
            raise ImbcoreError(f"{type(model).__name__} cannot take sample weights. Leave them out.")
        fitted = clone(model)
        taken = fit_arguments(fitted, X, y, routed.get("sample_weight"), routed.get("groups"))
        with foreign_threads(fitted):
            fitted.fit(X, y, **taken)
        return self._measured(fitted, index, split, started)

    def _training_arguments(self, split: Split) -> tuple[Any, Array, dict[str, Array]]:
        data, (train, _) = self.data, split
        given = {"sample_weight": data.weights, "groups": data.groups, "times": data.times}
        routed = {name: values[train] for name, values in given.items() if values is not None}
        return data.as_table().take(train), data.classes[data.y[train]], routed

    def _measured(self, fitted: Any, index: int, split: Split, started: float) -> Fold:
        (train, test), table = split, self.data.as_table()
        outcome = self._outcome(fitted, table.take(test), test)
        counts = np.bincount(self.data.y[train], minlength=len(outcome.classes))[np.argsort(self.data.classes)]
        known: dict[str, Any] = {"sampled_counts": counts.astype(float)}
        if isinstance(fitted, Pipeline):
            known["sampled_counts"][counts > 0] = fitted.sampled_counts_
            known |= {"diagnostics": fitted.diagnostics(), "choices": fitted.choices()}
            known["threshold"] = getattr(fitted, "threshold_", None) if fitted.calibration_ else None
        if explained := self.explained:
            sign = 1 if explained.greater_is_better else -1
            known["importances"] = permutation_importances(
                lambda rows: sign * explained.of(self._outcome(fitted, rows, test)),
                table,
                test,
                np.random.default_rng(self.random_state),
            )
        return Fold(
            index=index,
            test_rows=test,
            outcome=outcome,
            metrics={name: measure.of(outcome) for name, measure in self.measures.items()},
            class_counts=counts,
            seconds=time.perf_counter() - started,
            model=fitted if self.keeps_models else None,
            **known,
        )

    def _outcome(self, fitted: Any, X: Any, rows: Array) -> Outcome:
        data, classes = self.data, np.sort(self.data.classes)
        weights = None if data.weights is None else data.weights[rows]
        positive = None if self.positive is None else int(np.searchsorted(classes, data.classes[self.positive]))
        with quietly():  # A fold's rows have levels that the other folds lack, which is no news.
            outcome = observe(fitted, X, data.classes[data.y[rows]], self.needs, weights).among(classes, positive)
        # Uncalibrated probabilities that nothing asked for would pass for calibrated ones.
        return outcome if "probabilities" in self.needs else attrs.evolve(outcome, probabilities=None)


def named_metrics(specs: Any) -> dict[str, Metric]:
    """Checked metrics by name, from one spec, a list of them or a dict of them."""
    if not isinstance(specs, Mapping):
        listed = [specs] if isinstance(specs, str | Metric) else list(specs)
        names = [str(spec) for spec in listed]
        specs = {
            repr(spec) if names.count(name) > 1 and spec != name else name: spec
            for name, spec in zip(names, listed, strict=True)
        }
    measures = {name: metric(spec) for name, spec in specs.items()}
    for measure in measures.values():
        measure.validate()
    return measures
