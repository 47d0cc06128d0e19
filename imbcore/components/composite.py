"""Samplers made of other samplers, and the way from any sampler spec to a `Sampler`."""

from abc import abstractmethod
from typing import Any

from sklearn.base import clone

from imbcore.arrays import Array, Rng
from imbcore.components.base import build_stage
from imbcore.components.counts import strategy_param
from imbcore.components.factory import build
from imbcore.components.foreign_sampler import ForeignSampler
from imbcore.components.parameters import component, part
from imbcore.components.sampler import Counts, Sampler
from imbcore.components.selector import Selection, Selector
from imbcore.data.dataset import Dataset
from imbcore.data.plan import Plan
from imbcore.errors import ImbcoreError


@component()
class SamplerPreset(Sampler):
    """A published method that is other components with some parameters. Each stage sees what the last one made.

    Examples
    --------
    >>> class ThinThenGrow(imbcore.SamplerPreset):
    ...     def expand(self):
    ...         return ["random-under:sampling_strategy=0.5", "smote"]
    >>> np.bincount(ThinThenGrow().fit_resample(X, y)[1]).tolist()
    [80, 80]
    """

    @abstractmethod
    def expand(self) -> list[Any]:
        """The stages, as specs or objects. A selector applies to the sampler that follows it."""

    def stages(self) -> list[Sampler]:
        stages: list[Sampler] = []
        pending = self.selector
        for spec in self.expand():
            built = build_stage("sampler", spec)
            if not isinstance(built, Selector):
                stages.append(_with_selector(sampler(built), pending))
            elif pending is not None:
                raise ImbcoreError(f"{self} has a selector of its own there, {built}, so it cannot take {pending} too.")
            pending = built if isinstance(built, Selector) else None
        if pending is not None:
            raise ImbcoreError(f"The selector {pending} needs a sampler after it, such as smote or random-under.")
        return stages if self.scale else [stage.set_params(scale=False) for stage in stages]

    @property
    def uses_selection(self) -> bool:
        return any(stage.uses_selection for stage in self.stages()[:1])

    @property
    def combiner(self) -> str | None:
        return next((stage.combiner for stage in self.stages() if stage.combiner), None)

    def validate(self) -> None:
        super().validate()
        for stage in self.stages():
            stage.validate()

    def resample(
        self, data: Dataset, rng: Rng, counts: Counts | None = None, selection: Selection | None = None
    ) -> Dataset:
        self.stages_ = self.stages()
        for stage in self.stages_:
            data, selection = stage.resample(data, rng, counts, selection), None
        return data

    def subsets(self, data: Dataset, rng: Rng) -> list[Dataset]:
        self.stages_, subsets = self.stages(), [data]
        for stage in self.stages_:
            subsets = [made for subset in subsets for made in stage.subsets(subset, rng)]
        return subsets

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        raise ImbcoreError(f"{self} has a plan for each of its stages. Call `resample` instead.")

    def diagnostics(self) -> dict[str, Array]:
        return {name: series for stage in self.stages_ for name, series in stage.diagnostics().items()}


@component()
class CountingPreset(SamplerPreset):
    """A preset that brings classes to exact counts. `expand` hands `sampling_strategy` to the stage that does so."""

    sampling_strategy: Any = strategy_param()


@component()
class Chain(SamplerPreset):
    """Samplers that run one after the other."""

    steps: Any = part("sampler", None, "The samplers, each perhaps after its selector.")

    def __str__(self) -> str:
        return " + ".join(str(build_stage("sampler", step)) for step in self.expand()) or "No sampler"

    def expand(self) -> list[Any]:
        return list(self.steps or ())


def _with_selector(stage: Sampler, selector: Any) -> Sampler:
    if selector is not None and stage.selector is not None:
        raise ImbcoreError(f"{stage} has a selector of its own, {stage.selector}, so it cannot take {selector} too.")
    copy: Sampler = clone(stage)
    return copy if selector is None else copy.set_params(selector=selector)


def sampler(spec: Any, **params: Any) -> Sampler:
    """The sampler that a spec names. A list is a chain, and any object with `fit_resample` is wrapped.

    Parameters
    ----------
    spec
        A name with parameters, an import path, an object, or a list of those.
    **params
        More parameters.

    Examples
    --------
    >>> X2, y2 = imbcore.sampler("smote:k_neighbors=3", sampling_strategy=0.5).fit_resample(X, y)
    >>> np.bincount(y).tolist(), np.bincount(y2).tolist()
    ([300, 40], [300, 150])
    """
    if isinstance(spec, list | tuple):
        return Chain(steps=spec).set_params(**params)
    built = build("sampler", spec, **params)
    if isinstance(built, Sampler):
        return built
    if not hasattr(built, "fit_resample"):
        raise ImbcoreError(f"{spec} is not a sampler: it has no fit_resample method.")
    return ForeignSampler(resampler=built)


def selecting(selector: Any, spec: Any) -> Sampler | None:
    """A checked copy of a sampler, with a selector before it. Either may be None."""
    steps = spec if spec is None or isinstance(spec, list | tuple) else [spec]
    stages = Chain(steps=steps, selector=selector).stages()
    combined = Chain(steps=stages) if len(stages) > 1 else next(iter(stages), None)
    if combined is not None:
        combined.validate()
    return combined
