"""SMOTE, and then a cleaner over all classes."""

from collections.abc import Mapping
from typing import Any, ClassVar

import imbcore
from imbcore import component, part
from imbcore.components import CountingPreset, TakesJobs
from imbcore_undersampling.editing import EditedNearestNeighbours
from imbcore_undersampling.tomek import TomekLinks


@component()
class CleanedSMOTE(TakesJobs, CountingPreset):
    citation: ClassVar[str] = (
        "G. Batista, R. Prati, M. Monard, A Study of the Behavior of Several Methods for Balancing Machine Learning "
        "Training Data, SIGKDD Explorations, 2004."
    )
    exemptions: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("counts", "many_classes"), "SMOTE's counts are exact, but the cleaner then removes rows."
    )

    smote: Any = part("sampler", None, "The over-sampler, by default smote. It keeps its own strategy under auto.")

    def over_sampler(self) -> imbcore.Sampler:
        changes = {} if self.sampling_strategy == "auto" else {"sampling_strategy": self.sampling_strategy}
        return imbcore.sampler("smote" if self.smote is None else self.smote, **changes)


@component("smote-enn")
class SMOTEENN(CleanedSMOTE):
    """Over-sample with SMOTE, and then remove the rows of any class whose neighbours disagree with them."""

    enn: Any = part("sampler", None, "The cleaner, by default enn over all classes.")

    def expand(self) -> list[Any]:
        return [self.over_sampler(), EditedNearestNeighbours(sampling_strategy="all") if self.enn is None else self.enn]


@component("smote-tomek")
class SMOTETomek(CleanedSMOTE):
    """Over-sample with SMOTE, and then remove both ends of each Tomek link."""

    tomek: Any = part("sampler", None, "The cleaner, by default tomek over all classes.")

    def expand(self) -> list[Any]:
        return [self.over_sampler(), TomekLinks(sampling_strategy="all") if self.tomek is None else self.tomek]
