"""A sampler returns a plan, not rows."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from imbcore import constraints
from imbcore.arrays import Rng
from imbcore.components.base import Component
from imbcore.components.parameters import component, param, part
from imbcore.components.selector import Selection
from imbcore.compute.parallel import jobs
from imbcore.data.dataset import Dataset
from imbcore.data.plan import Plan
from imbcore.data.tables import as_table_or_column
from imbcore.errors import ImbcoreError

Counts = Mapping[int, int]


@component()
class Sampler(OneToOneFeatureMixin, Component):  # type: ignore[misc]
    """The base of all samplers. Most derive from `OverSampler`, `UnderSampler` or `Cleaner`, which plan for them."""

    extrapolates: ClassVar[bool] = False
    """Whether new values may lie outside their parents', through negative shares or an offset."""
    _sampling_type: ClassVar[str] = "resampling"  # imbalanced-learn's bagging reads this of its sampler.

    selector: Any = part("selector", None, "Says which rows matter.")
    scale: bool = param(True, constraints.flag, "Measure distances on standardised columns.")
    random_state: Any = param(None, constraints.seed, "The seed.")

    @property
    def uses_selection(self) -> bool:
        """A sampler that cannot use a selection refuses it."""
        return False

    @property
    def combiner(self) -> str | None:
        """For a sampler that yields several subsets, the learner that trains one member on each."""
        return None

    @abstractmethod
    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        """What to keep and to make. A scheme's `counts` replace `sampling_strategy`, and its selection joins ours."""

    def validate(self) -> None:
        super().validate()
        if self.selector is not None and not self.uses_selection:
            raise ImbcoreError(f"{self} cannot use a selector. Leave the selector out, or choose another sampler.")

    def resample(
        self, data: Dataset, rng: Rng, counts: Counts | None = None, selection: Selection | None = None
    ) -> Dataset:
        """Plan, and apply the plan."""
        if selection is not None and not self.uses_selection:
            raise ImbcoreError(f"This learner says which rows to draw, which {self} cannot use. Try random-under.")
        plan = self.as_plan(self.plan(data if self.scale else data.unscaled(), counts, selection, rng))
        if plan.extrapolates and not self.extrapolates:
            raise ImbcoreError(f"{self} plans rows beyond their parents, so it must declare `extrapolates = True`.")
        resampled = data.apply(plan, rng)
        for code in np.flatnonzero((resampled.counts == 0) & (data.counts > 0)).tolist():
            raise ImbcoreError(f"{self} left no row of class {data.label(code)!r}.")
        return resampled

    def as_plan(self, returned: object) -> Plan:
        if not isinstance(returned, Plan):
            raise ImbcoreError(
                f"{self} must return an imbcore.Plan, not {type(returned).__name__}. "
                f"Make one of row numbers, with Plan.keep, Plan.copy, Plan.between or Plan.mix."
            )
        return returned

    def subsets(self, data: Dataset, rng: Rng) -> list[Dataset]:
        """The training sets that one run yields. A sampler that yields several also names its `combiner`."""
        return [self.resample(data, rng)]

    def fit_resample(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Any, ...]:
        """The kept rows in input order and then the new ones, in the containers given. Weights follow if given.

        Afterwards `sample_indices_` holds each row's source or seed row, and `is_synthetic_` whether it is new.
        """
        self.validate()
        if self.combiner:
            raise ImbcoreError(
                f"{self} yields several training sets, one per model, so it has no fit_resample. "
                f"Use imbcore.Pipeline(sampler=..., learner=...), which trains a model on each and lets them vote."
            )
        labels: Any = y if y is None else as_table_or_column(y)
        data = Dataset(X, labels, sample_weight)
        data.require_two_classes()
        resampled = self.resample(data, self.random_stream())
        self.sample_indices_, self.is_synthetic_ = resampled.sources, resampled.is_new
        label_rows = self.sample_indices_
        if label_rows.min() < 0:
            label_rows = np.where(label_rows < 0, np.unique(data.y, return_index=True)[1][resampled.y], label_rows)
        table = data.as_table()
        self.n_features_in_ = table.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if table.has_text_names:
            self.feature_names_in_ = np.array(table.names, object)
        n_kept = len(resampled) - int(np.count_nonzero(resampled.is_new))
        results = table.finished(resampled.as_table().native, n_kept), labels.finished(labels.take(label_rows), n_kept)
        return results if sample_weight is None else (*results, resampled.weights)

    def fit(self, X: Any, y: Any) -> "Sampler":
        """Run the sampler for its fitted attributes alone."""
        self.fit_resample(X, y)
        return self


@component()
class TakesJobs(Sampler):
    """For the samplers whose counterpart in imbalanced-learn has `n_jobs`."""

    n_jobs: int | None = param(
        None,
        constraints.none | constraints.whole() | constraints.one_of(-1, -2),
        "The most cores to use. By default, all that are allowed.",
    )

    def resample(
        self, data: Dataset, rng: Rng, counts: Counts | None = None, selection: Selection | None = None
    ) -> Dataset:
        with jobs(self.n_jobs):
            return super().resample(data, rng, counts, selection)
