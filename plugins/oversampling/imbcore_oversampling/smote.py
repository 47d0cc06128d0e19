from typing import Any, ClassVar

import numpy as np

from imbcore import Array, Dataset, OverSampler, Plan, Pool, Rng, component, constraints, param
from imbcore.data import Kind
from imbcore_oversampling.declared import with_categories

COLUMNS = constraints.Constraint(
    "a list of column names or positions, or a mask", lambda value: np.asarray(value, object).ndim == 1
)


def neighbours_param(default: int = 5) -> Any:
    return param(default, constraints.whole(), "The neighbours of a seed to choose from.")


@component("smote")
class SMOTE(OverSampler):
    """Place new rows between a row and one of its nearest neighbours in the same class."""

    citation: ClassVar[str] = (
        "N. Chawla, K. Bowyer, L. Hall, W. Kegelmeyer, SMOTE: Synthetic Minority Over-sampling Technique, JAIR, 2002."
    )

    k_neighbors: int = neighbours_param()
    categorical: str = param(
        "auto",
        constraints.one_of("auto", "donor", "vote"),
        "Take categories from the seed, or by its neighbours' vote. auto votes if no column is numeric.",
    )
    categorical_features: Any = param(
        "auto",
        constraints.one_of("auto", "all") | COLUMNS,
        "Numeric columns that hold the codes of categories. Text and categorical columns need no mention.",
    )

    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        declared = self._with_declared_categories(data)
        seeds = pool.seeds(rng)
        neighbours, _, lines = self.neighbours(declared, pool, seeds, self.k_neighbors)
        seed_rows = pool.rows[seeds]
        partners, steps = self.moves(data, seed_rows, neighbours, lines, rng)
        column_donors = dict.fromkeys(np.flatnonzero(declared.kinds != data.kinds).tolist(), seed_rows)
        for column in self._voted_columns(declared):
            column_donors[column] = _voted_donors(declared.cells[neighbours, column], neighbours, lines, rng)
        return Plan.between(seed_rows, partners, steps, column_donors)

    def moves(self, data: Dataset, seeds: Array, neighbours: Array, lines: Array, rng: Rng) -> tuple[Array, Array]:
        """For each new row, the row that its seed moves towards, and what share of the way it goes."""
        k = neighbours.shape[1]
        return neighbours.take(lines * k + rng.integers(k, size=len(seeds))), rng.random(len(seeds))

    def _with_declared_categories(self, data: Dataset) -> Dataset:
        is_auto = isinstance(self.categorical_features, str) and self.categorical_features == "auto"
        return data if is_auto else with_categories(data, self.categorical_features)

    def _voted_columns(self, data: Dataset) -> list[int]:
        has_numbers = (data.kinds < Kind.FLAG).any()
        votes = self.categorical == "vote" or (self.categorical == "auto" and not has_numbers)
        categories = np.flatnonzero(data.kinds == Kind.CATEGORY).tolist() if votes else []
        return [index for index in categories if index not in data.typed.schema.texts]


def _voted_donors(levels: Array, neighbours: Array, lines: Array, rng: Rng) -> Array:
    """For each new row, a neighbour that holds the commonest level among them. Ties are drawn anew for each row."""
    votes = sum(levels == levels[:, [voter]] for voter in range(levels.shape[1]))
    is_winner = votes == np.max(votes, axis=1, keepdims=True)
    winners_first = np.argsort(~is_winner, axis=1, kind="stable")
    donors: Array = neighbours[lines, winners_first[lines, rng.integers(is_winner.sum(axis=1)[lines])]]
    return donors
