"""Keep only those rows of a class that the nearest-neighbour rule needs, to tell it from the minority."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from imbcore import Array, Cleaner, Dataset, Rng, component, constraints, param
from imbcore.components import TakesJobs
from imbcore.compute import Space
from imbcore_undersampling.base import minority_rows
from imbcore_undersampling.tomek import linked_rows

ROWS_IN_TURN = 48


class Misclassified(NamedTuple):
    """Rows that win their vote once `needs` more stored rows of their class are closer than their radius."""

    rows: Array
    radii: Array
    needs: Array

    def only(self, which: Array | slice) -> "Misclassified":
        return Misclassified(self.rows[which], self.radii[which], self.needs[which])

    def despite(self, stored: Array, space: Space) -> "Misclassified":
        """Those that are still misclassified when these rows are stored too."""
        needs = self.needs - space.count_closer(self.rows, stored, self.radii, self.needs.max(initial=0))
        return self._replace(needs=needs).only(needs > 0)


@component()
class Condenser(TakesJobs, Cleaner):
    n_neighbors: int | None = param(
        None, constraints.none | constraints.whole(), "The stored neighbours that vote on a row, by default 1."
    )
    n_seeds_S: int = param(1, constraints.whole(), "The random rows of a class that the store starts with.")

    @abstractmethod
    def additions(self, misclassified: Misclassified, space: Space) -> Array:
        """Which of the rows that the minority and the seeds misclassify are to be stored."""

    def is_stored(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        space, is_stored = data.space, ~np.isin(data.y, codes)
        for code in codes:
            seeds, rows = np.split(rng.permutation(data.rows_of(code)), [self.n_seeds_S])
            is_stored[seeds] = True
            rivals = minority_rows(data, other_than=code)
            if len(rows) and len(rivals):
                # Of k votes, the rivals need more than half. They have them unless enough stored rows are closer.
                k = min(self.n_neighbors or 1, 2 * len(rivals) - 1)
                radii = space.nearest(rows, rivals, k // 2 + 1).distances[:, -1]
                waiting = Misclassified(rows, radii, np.full(len(rows), k - k // 2))
                is_stored[self.additions(waiting.despite(seeds, space), space)] = True
        return is_stored


@component("cnn")
class CondensedNearestNeighbour(Condenser):
    """Go through a class in random order, and store each row that the rows stored so far misclassify."""

    citation: ClassVar[str] = (
        "P. Hart, The Condensed Nearest Neighbor Rule, IEEE Transactions on Information Theory, 1968."
    )

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        return np.flatnonzero(~self.is_stored(data, codes, rng))

    def additions(self, misclassified: Misclassified, space: Space) -> Array:
        """The same rows as one by one, but each half is settled against the half before it in one search.

        Only rows of the class are added, so a row that is once classified rightly stays so: one pass is enough.
        """
        if len(misclassified.rows) <= ROWS_IN_TURN:
            return _stored_in_turn(misclassified, space)
        half = len(misclassified.rows) // 2
        stored = self.additions(misclassified.only(slice(half)), space)
        rest = misclassified.only(slice(half, None)).despite(stored, space)
        return np.concatenate([stored, self.additions(rest, space)])


def _stored_in_turn(misclassified: Misclassified, space: Space) -> Array:
    rows, radii, needs = misclassified
    neighbours, distances = space.nearest(rows, rows, len(rows))
    helpers = np.where(distances < radii[:, None], neighbours, -1)
    stored: set[int] = set()
    for row, closer, need in zip(rows.tolist(), helpers.tolist(), needs.tolist(), strict=True):
        if len(stored.intersection(closer)) < need:
            stored.add(row)
    return np.array(sorted(stored), np.intp)


@component("oss")
class OneSidedSelection(Condenser):
    """Keep the rows that the minority and a random seed misclassify, but for those in a Tomek link."""

    citation: ClassVar[str] = (
        "M. Kubat, S. Matwin, Addressing the Curse of Imbalanced Training Sets: One-Sided Selection, ICML, 1997."
    )

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        is_stored = self.is_stored(data, codes, rng)
        is_stored[linked_rows(data, codes, np.flatnonzero(is_stored))] = False
        return np.flatnonzero(~is_stored)

    def additions(self, misclassified: Misclassified, space: Space) -> Array:
        return misclassified.rows
