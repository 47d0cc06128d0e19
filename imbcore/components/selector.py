"""A selector says which rows matter."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from imbcore.arrays import Array, Rng
from imbcore.components.base import Component
from imbcore.components.factory import build
from imbcore.data.dataset import Dataset
from imbcore.errors import ImbcoreError


def _floats(values: Any) -> Array:
    return np.asarray(values, np.float64)


@attrs.frozen(eq=False)
class Selection:
    """Over-samplers seed in proportion to the weights, and under-samplers keep heavier rows longer."""

    weights: Array = attrs.field(converter=_floats)
    """For each row of the data, a weight of 0 or more."""
    clusters: Array | None = None
    """For each row, a cluster numbered from 0. A sampler works inside each cluster."""
    quotas: Array | None = None
    """Each cluster's relative share of a class's new or kept rows. By default, its rows' total weight."""

    def check(self, n_rows: int) -> None:
        if self.weights.shape != (n_rows,) or not (np.isfinite(self.weights) & (self.weights >= 0)).all():
            raise ImbcoreError("A selection needs one finite weight of 0 or more for each row.")
        if self.clusters is not None and (self.clusters.shape != (n_rows,) or self.clusters.min() < 0):
            raise ImbcoreError("A selection's clusters must give each row a number from 0.")

    def within(self, other: "Selection | None") -> "Selection":
        """Both selections at once: the weights multiply, and this one's clusters go before the other's."""
        if other is None:
            return self
        return attrs.evolve(other if self.clusters is None else self, weights=self.weights * other.weights)


class Selector(Component):
    """The base of all selectors. Write `select`.

    Examples
    --------
    >>> class Latest(imbcore.Selector):
    ...     def select(self, data, targets, rng):
    ...         return imbcore.Selection(weights=np.arange(len(data)) >= len(data) // 2)
    >>> sampler = imbcore.sampler("random-over", selector=Latest()).fit(X, y)
    >>> bool(sampler.sample_indices_[sampler.is_synthetic_].min() >= 170)
    True
    """

    @abstractmethod
    def select(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Selection:
        """Weigh the rows. Only the classes in `targets`, which the sampler is to bring to those counts, are read."""


def selector(spec: Any, **params: Any) -> Selector:
    """The selector that a spec names.

    Parameters
    ----------
    spec
        A name with parameters, an import path, or an object.
    **params
        More parameters.

    Examples
    --------
    >>> near_the_border = imbcore.selector("borderline")
    >>> X2, y2 = imbcore.sampler("smote", selector=near_the_border).fit_resample(X, y)
    >>> np.bincount(y2).tolist()
    [300, 300]
    """
    built = build("selector", spec, **params)
    if not isinstance(built, Selector):
        raise ImbcoreError(f"{spec} is not a selector: it must derive from imbcore.Selector.")
    return built
