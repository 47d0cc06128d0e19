"""Permutation importance, by the user's own columns, on held-out rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from imbcore.arrays import Array, Rng
from imbcore.compute.parallel import parallel_map
from imbcore.data.tables import Table

ENOUGH_ROWS = 3000
MOST_SHUFFLES = 5
"""A small fold is shuffled several times, to steady the estimate."""


def permutation_importances(score: Callable[[Any], float], table: Table, rows: Array, rng: Rng) -> dict[str, float]:
    """How far `score`, in which greater is better, falls on these rows when one column at a time is shuffled."""
    intact = [column.rebuilt(rows) for column in table.columns]
    baseline = score(table.assemble(intact, rows))
    shuffles = [rng.permutation(rows) for _ in range(min(MOST_SHUFFLES, 1 + ENOUGH_ROWS // len(rows)))]

    def loss(index: int) -> float:
        tables = ([*intact[:index], table.columns[index].rebuilt(order), *intact[index + 1 :]] for order in shuffles)
        return baseline - float(np.mean([score(table.assemble(columns, rows)) for columns in tables]))

    names = table.names or map(str, range(len(intact)))
    return dict(zip(names, parallel_map(loss, range(len(intact))), strict=True))
