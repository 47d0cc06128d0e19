"""What several under-samplers share."""

import numpy as np

from imbcore import Array, Dataset, UnderSampler, component
from imbcore.components import TakesJobs


@component()
class SelfGuided(TakesJobs, UnderSampler):
    """An under-sampler whose own rule says which rows matter."""

    @property
    def uses_selection(self) -> bool:
        return False


def minority_rows(data: Dataset, other_than: int | None = None) -> Array:
    """The rows of the smallest class, or of all that tie for it."""
    is_eligible = (data.counts > 0) & (np.arange(len(data.counts)) != other_than)
    is_smallest = is_eligible & (data.counts == data.counts.min(where=is_eligible, initial=len(data)))
    return np.flatnonzero(is_smallest[data.y])
