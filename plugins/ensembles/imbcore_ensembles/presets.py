"""Published ensembles, each a scheme with a sampler of its own. A pipeline's sampler takes the place of that one."""

from collections.abc import Mapping
from typing import Any, ClassVar

import attrs

import imbcore
from imbcore import Sampler, component, constraints, param, part
from imbcore_ensembles.boost import STUMP, Boost
from imbcore_ensembles.bootstrap import BalancedBootstrap
from imbcore_ensembles.cascade import BalanceCascade
from imbcore_ensembles.vote import Vote

STRATEGY = attrs.fields(BalancedBootstrap).sampling_strategy.metadata


@component()
class Preset(imbcore.LearnerPreset):
    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 3}

    learner: Any = part("learner", "tree", "What each member is.")
    n_estimators: int = param(50, constraints.whole(), "The number of members.")
    sampling_strategy: Any = param("auto", STRATEGY["constraint"], STRATEGY["help"])

    def expand(self) -> imbcore.Learner:
        return Vote(learner=self.learner, n_estimators=self.n_estimators)


@component()
class UnderSampled(Preset):
    replacement: bool = param(False, constraints.flag, "Whether a draw may hold a row more than once.")

    def default_sampler(self) -> Sampler:
        return imbcore.sampler("random-under", sampling_strategy=self.sampling_strategy, replacement=self.replacement)


@component()
class OverSampled(Preset):
    k_neighbors: int = param(5, constraints.whole(), "The neighbours of a seed to choose from.")

    def default_sampler(self) -> Sampler:
        return imbcore.sampler("smote", sampling_strategy=self.sampling_strategy, k_neighbors=self.k_neighbors)


@component()
class Boosted(Preset):
    learner: Any = part("learner", STUMP, "What each member is.")
    learning_rate: float = param(1.0, constraints.real(above=0), "Scales each member's say, and each reweighting.")

    def expand(self) -> Boost:
        return Boost(learner=self.learner, n_estimators=self.n_estimators, learning_rate=self.learning_rate)


@component("rusboost")
class RUSBoost(Boosted, UnderSampled):
    """Boosting with random under-sampling in every round."""

    citation: ClassVar[str] = (
        "C. Seiffert, T. Khoshgoftaar, J. Van Hulse, A. Napolitano, RUSBoost: A Hybrid Approach to Alleviating Class "
        "Imbalance, IEEE Transactions on Systems, Man, and Cybernetics A, 2010."
    )


@component("smoteboost")
class SMOTEBoost(Boosted, OverSampled):
    """Boosting with fresh SMOTE rows in every round."""

    citation: ClassVar[str] = (
        "N. Chawla, A. Lazarevic, L. Hall, K. Bowyer, "
        "SMOTEBoost: Improving Prediction of the Minority Class in Boosting, PKDD, 2003."
    )


@component("under-bagging")
class UnderBagging(Preset):
    """Bagging with random under-sampling for every member."""

    citation: ClassVar[str] = (
        "R. Barandela, R. Valdovinos, J. Sanchez, New Applications of Ensembles of Classifiers, "
        "Pattern Analysis and Applications, 2003."
    )

    bootstrap: bool = param(True, constraints.flag, "Draw every class with replacement, the smallest too.")

    def default_sampler(self) -> Sampler:
        if self.bootstrap:
            return BalancedBootstrap(sampling_strategy=self.sampling_strategy)
        return imbcore.sampler("random-under", sampling_strategy=self.sampling_strategy)


@component("smote-bagging")
class SMOTEBagging(OverSampled):
    """Bagging with fresh SMOTE rows for every member."""

    citation: ClassVar[str] = (
        "S. Wang, X. Yao, Diversity Analysis on Imbalanced Data Sets by Using Ensemble Models, CIDM, 2009."
    )

    bootstrap: bool = param(True, constraints.flag, "Give each member a bootstrap sample of its draw.")

    def expand(self) -> Vote:
        # After the sampler, so that no row is its own neighbour and one search serves all members.
        return Vote(learner=self.learner, n_estimators=self.n_estimators, bootstrap="after" if self.bootstrap else None)


@component("easy-ensemble")
class EasyEnsemble(UnderSampled):
    """AdaBoost on each of several randomly under-sampled sets, with their votes added up."""

    citation: ClassVar[str] = BalanceCascade.citation
    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 2, "learner": "boost:n_estimators=4"}

    learner: Any = part("learner", "boost", "What each member is.")
    n_estimators: int = param(10, constraints.whole(), "The number of members.")


@component("balanced-forest")
class BalancedForest(UnderBagging):
    """A random forest in which every tree grows on a class-balanced bootstrap sample."""

    citation: ClassVar[str] = "C. Chen, A. Liaw, L. Breiman, Using Random Forest to Learn Imbalanced Data, 2004."

    learner: Any = part("learner", "tree:max_features=sqrt", "What each member is.")
    n_estimators: int = param(100, constraints.whole(), "The number of trees.")
