from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, ImbcoreError, OverSampler, Plan, Pool, Rng, component, constraints, param
from imbcore.compute import moments_of, over_spans
from imbcore.data import Kind

CELLS_PER_STREAM = 1 << 17


@component("rose")
class ROSE(OverSampler):
    """Repeat rows of the smaller classes with Gaussian noise, which draws from a kernel estimate of their density."""

    citation: ClassVar[str] = (
        "G. Menardi, N. Torelli, Training and Assessing Classification Rules with Imbalanced Data, "
        "Data Mining and Knowledge Discovery, 2014."
    )
    extrapolates: ClassVar[bool] = True

    shrinkage: Any = param(
        1.0,
        constraints.real(at_least=0) | constraints.per_class(constraints.real(at_least=0)),
        "A factor on the noise, or one by label. 0 makes plain copies.",
    )

    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        seeds = pool.rows[pool.seeds(rng)]
        is_numeric = data.kinds < Kind.FLAG
        n_numeric = np.count_nonzero(is_numeric)
        silverman = (4 / ((n_numeric + 2) * len(pool.rows))) ** (1 / (n_numeric + 4))
        spreads = moments_of(data.cells[pool.rows]).spreads * is_numeric
        bandwidths = self._shrinkage_of(data, pool.code) * silverman * spreads
        if not bandwidths.any():
            return Plan.copy(seeds)
        if not sparse.issparse(data.cells):
            return Plan.copy(seeds, _noise(len(seeds), bandwidths, rng))
        imbcore.notice(f"{self} adds noise only to the cells that a sparse matrix stores, so that it stays sparse.")
        noise = data.cells[seeds]
        noise.data = rng.standard_normal(noise.nnz) * bandwidths[noise.indices]
        return Plan.copy(seeds, noise)

    def _shrinkage_of(self, data: Dataset, code: int) -> float:
        if not isinstance(self.shrinkage, Mapping):
            return float(self.shrinkage)
        factors = {data.code_of(label): factor for label, factor in self.shrinkage.items()}
        if code not in factors:
            raise ImbcoreError(f"{self} grows class {data.label(code)!r}, so shrinkage needs a factor for it too.")
        return float(factors[code])


def _noise(count: int, bandwidths: Array, rng: Rng) -> Array:
    """Each block of rows has a random stream of its own, so that any core can fill it."""
    noise, seed = np.empty((count, len(bandwidths))), int(rng.integers(2**63))

    def fill(rows: slice) -> None:
        np.random.Generator(np.random.SFC64([seed, rows.start])).standard_normal(out=noise[rows])
        noise[rows] *= bandwidths

    over_spans(fill, count, CELLS_PER_STREAM // len(bandwidths))
    return noise
