"""What the cleaners ask about a row's neighbours, each by the cheapest search that settles it."""

import numpy as np

from imbcore import Array, Dataset
from imbcore.compute import Neighbours


class Neighbourhoods:
    """Among the `present` rows, a row's neighbourhood is its k nearest and all that are as near as the last of those.

    So no answer depends on the rows' order. An *enemy* is a row of another class, and a *friend* one of its own.
    """

    def __init__(self, data: Dataset, k: int, present: Array | None = None) -> None:
        self.space, self.y, self.sizes = data.space, data.y, data.counts
        self.present = np.arange(len(data)) if present is None else present
        self.k = min(k, len(self.present) - 1)

    def with_enemies(self, code: int) -> Array:
        """The rows of a class that have an enemy in their neighbourhood."""
        return self._suspects(code, n_enemies=1)

    def misclassified(self, code: int) -> Array:
        """The rows of a class that their neighbourhood's vote gives to another."""
        return self.outvoted(self._suspects(code, n_enemies=(self.k + 1) // 2))

    def outvoted(self, rows: Array, own_votes: int = 0) -> Array:
        """Those of `rows` for which another class has more votes, or as many and more rows."""
        if not (self.k and len(rows)):
            return rows[:0]
        votes, own = self._votes(rows), (np.arange(len(rows)), self.y[rows])
        votes[own] += own_votes
        standings = votes * (len(self.y) + 1) + self.sizes
        losers: Array = rows[standings.max(axis=1) > standings[own]]
        return losers

    def members(self, rows: Array) -> Array:
        """The rows that are in the neighbourhood of any of `rows`."""
        return self.members_of(rows, *self.search(rows))

    def members_of(self, rows: Array, nearest: Neighbours, is_tied: Array) -> Array:
        is_reached = self.space.reached(rows[is_tied], self.present, nearest.distances[is_tied, -1])
        return np.union1d(nearest.rows, self.present[is_reached])

    def search(self, rows: Array) -> tuple[Neighbours, Array]:
        """The k nearest of each row, and whether there are more at the same distance."""
        found, distances = self.space.nearest(rows, self.present, self.k + 1)
        is_tied = (distances[:, self.k :] == distances[:, self.k - 1 : self.k]).any(axis=1)
        return Neighbours(found[:, : self.k], distances[:, : self.k]), is_tied

    def _suspects(self, code: int, n_enemies: int) -> Array:
        """All rows of a class that have so many enemies in their neighbourhood. For one enemy, only those."""
        is_friend = self.y[self.present] == code
        friends: Array = self.present[is_friend]
        enemies = self.present[~is_friend]
        if not 0 < n_enemies <= len(enemies) or not self.k:
            return friends[:0]
        if len(friends) <= self.k:
            return friends
        # Search the smaller side for a radius, and only count on the larger side, which stops early.
        if code == 0 and len(friends) >= len(enemies):
            radii = self.space.nearest(friends, enemies, n_enemies).distances[:, -1]
            closer = self.space.count_closer(friends, friends if n_enemies == 1 else self.present, radii, self.k)
            is_suspect = closer < self.k
        else:
            radii = self.space.nearest(friends, friends, self.k).distances[:, -1]
            is_suspect = self.space.count_closer(friends, enemies, radii, n_enemies, or_equal=True) == n_enemies
        suspects: Array = friends[is_suspect]
        return suspects

    def _votes(self, rows: Array) -> Array:
        """Per row and class, the members of its neighbourhood."""
        (found, distances), is_tied = self.search(rows)
        n_classes = len(self.sizes)
        ballots = np.arange(len(rows))[:, None] * n_classes + self.y[found]
        votes = np.bincount(ballots.ravel(), minlength=len(rows) * n_classes).reshape(-1, n_classes)
        if is_tied.any():
            # Copies share a neighbourhood, but for themselves, so only the first of them is asked.
            firsts = np.where(distances[:, 0] == 0, np.minimum(rows, found[:, 0]), rows)[is_tied]
            asked, lines, copies = np.unique(firsts, return_index=True, return_inverse=True)
            radii = distances[is_tied, -1][lines]
            for code in range(n_classes):
                voters = self.present[self.y[self.present] == code]
                counts = self.space.count_closer(asked, voters, radii, len(voters), or_equal=True)
                votes[is_tied, code] = (counts + (self.y[asked] == code))[copies] - (self.y[rows[is_tied]] == code)
        return votes
