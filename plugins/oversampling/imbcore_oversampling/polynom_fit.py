from typing import ClassVar

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset, Matrix, OverSampler, Plan, Pool, Rng, component, constraints, param
from imbcore.compute import moments_of, require_memory

BYTES_PER_SPARSE_CELL = 48
"""A value and its index, in the offsets, the steps, the new rows and the result."""


@component("polynom-fit")
class PolynomFit(OverSampler):
    """Place new rows on lines across the whole class: to its mean, to the next row, or to any other row."""

    citation: ClassVar[str] = (
        "S. Gazzah, N. Essoukri Ben Amara, New Oversampling Approaches Based on Polynomial Fitting for Imbalanced "
        "Data Sets, IAPR Workshop on Document Analysis Systems, 2008."
    )
    extrapolates: ClassVar[bool] = True  # The way to the mean is an offset, since the mean is no row.

    topology: str = param(
        "star",
        constraints.one_of("star", "bus", "mesh"),
        "Join each row to the class's mean (star), to the next row (bus), or to random others (mesh).",
    )

    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        seeds, size = pool.seeds(rng), len(pool.rows)
        if self.topology == "star":
            return Plan.copy(pool.rows[seeds], _towards_mean(data.cells[pool.rows], seeds, _even_steps(seeds)))
        if self.topology == "bus":
            partners, steps = np.where(seeds + 1 < size, seeds + 1, seeds - 1), _even_steps(seeds)
        else:
            partners, steps = (seeds + rng.integers(1, size, len(seeds))) % size, rng.random(len(seeds))
        return Plan.between(pool.rows[seeds], pool.rows[partners], steps)


def _even_steps(seeds: Array) -> Array:
    """The n rows of a seed go 1/(n + 1), 2/(n + 1) and so on of the way."""
    uses = np.bincount(seeds)
    steps: Array = (np.arange(1, len(seeds) + 1) - (np.cumsum(uses) - uses)[seeds]) / (uses[seeds] + 1)
    return steps


def _towards_mean(cells: Matrix, seeds: Array, steps: Array) -> Matrix:
    means = moments_of(cells).means
    if sparse.issparse(cells):
        n_bytes = BYTES_PER_SPARSE_CELL * len(seeds) * int(np.count_nonzero(means))
        require_memory(n_bytes, "A star, which fills the columns that its class uses,", "Use topology=mesh.")
        ways = sparse.csr_array(means[None, :])[np.zeros(len(seeds), np.intp)] - cells[seeds]
        return sparse.diags_array(steps) @ ways
    offsets = (means - cells).take(seeds, axis=0)
    offsets *= steps[:, None]
    return offsets
