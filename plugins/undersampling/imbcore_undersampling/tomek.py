from typing import ClassVar

import numpy as np

from imbcore import Array, Cleaner, Dataset, Rng, component
from imbcore.components import TakesJobs
from imbcore.compute import Neighbours
from imbcore_undersampling.neighbourhoods import Neighbourhoods


@component("tomek")
class TomekLinks(TakesJobs, Cleaner):
    """Remove rows that form a link: two rows of different classes, to neither of which any row is closer."""

    citation: ClassVar[str] = (
        "I. Tomek, Two Modifications of CNN, IEEE Transactions on Systems, Man, and Cybernetics, 1976."
    )

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        return linked_rows(data, codes)


def linked_rows(data: Dataset, codes: list[int], present: Array | None = None) -> Array:
    """The rows of these classes that are in a Tomek link among the `present` rows."""
    near = Neighbourhoods(data, 1, present)
    space, y = near.space, data.y
    # Every link has an end outside the largest class, so only those rows are searched for, and then what they find.
    rows: Array = near.present[y[near.present] != 0]
    if not (near.k and len(rows)):
        return rows[:0]
    (found, distances), is_tied = near.search(rows)
    is_exposed = is_tied | (y[found[:, 0]] != y[rows])
    rows, found, distances, is_tied = (part[is_exposed] for part in (rows, found, distances, is_tied))
    if not len(rows):
        return np.empty(0, np.intp)
    partners = near.members_of(rows, Neighbours(found, distances), is_tied)
    partners = partners[y[partners] == 0]
    gaps = space.nearest(partners, rows, 1).distances.ravel()
    is_mutual = space.count_closer(partners, near.present, gaps, 1) == 0

    ends, radii = np.concatenate([rows, partners[is_mutual]]), np.concatenate([distances[:, 0], gaps[is_mutual]])
    linked = []
    for code in codes:
        is_own = y[ends] == code
        linked.append(ends[is_own][space.reached(ends[~is_own], ends[is_own], radii[~is_own], radii[is_own])])
    return np.concatenate(linked)
