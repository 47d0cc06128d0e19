"""The kernel matrix of one machine's training rows. It is never held whole, and is no more precise than it must be."""

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, ImbcoreError, Matrix
from imbcore.compute import aligned
from imbcore_svm import kernels
from imbcore_svm.kernels import padded
from imbcore_svm.points import Kernel, Points

CACHE_BYTES = 200 * 2**20
CACHE_FROM = 128
"""The multiplications in a kernel value from which fetching it from memory beats computing it again."""
DENSE_WIDTH = 1024
"""Up to this many columns, sparse rows may be made dense to take their differences."""
SAMPLE = 32


class Gram:
    def __init__(self, kernel: Kernel, features: Matrix, block_size: int) -> None:
        self.kernel, self.features, self.block_size = kernel, features, min(block_size, features.shape[0])
        self.points = kernel.points(features)
        self.memory = aligned(padded(self.block_size) ** 2, kernel.precision)
        self.roundoff = np.multiply(self.points.half_norms + 1, np.finfo(kernel.precision).eps, dtype=np.float64)
        """About how far off a value in each row may be: distances are differences of norms."""
        is_worth_caching = self.points.cost >= CACHE_FROM and len(self.points) > block_size
        self.cache = RowCache(kernel, self.points) if is_worth_caching and kernel.gamma is not None else None
        self._in_float64: Gram | None = None

    @classmethod
    def cheapest(cls, kernel: Kernel, features: Matrix, block_size: int, tol: float) -> "Gram":
        """In float32, unless single values would already be too coarse for `tol`."""
        if kernel.gamma is None or tol < 1e-5:
            return cls.precise(kernel, features, block_size)
        gram = cls(attrs.evolve(kernel, precision="float32"), features, block_size)
        return gram if gram.roundoff.max() < tol else gram.in_float64()

    @classmethod
    def precise(cls, kernel: Kernel, features: Matrix, block_size: int) -> "Gram":
        gram = cls(attrs.evolve(kernel, precision="float64"), features, block_size)
        if kernel.gamma is None:
            if not gram.points.half_norms.max() < 1e150:
                raise ImbcoreError("svm: the values are too large to multiply. Standardise the columns.")
            return gram
        if gram.roundoff.max() < 1e-8 or (sparse.issparse(features) and features.shape[1] > DENSE_WIDTH):
            return gram
        return cls(attrs.evolve(gram.kernel, by_differences=True, is_sparse=False), features, block_size)

    def in_float64(self) -> "Gram":
        if self._in_float64 is None:
            self._in_float64 = self.precise(self.kernel, self.features, self.block_size)
        return self._in_float64

    def block(self, rows: Array) -> Array:
        """The square of these rows, valid until the next call."""
        return self.kernel.block(self.points, rows, rows, self.memory)

    def sums(self, targets: Array, sources: Array, weights: Array) -> Array:
        """`weights @ K[sources][:, targets]`."""
        if self.kernel.gamma is None:
            return self.points.project(sources, weights, targets)[1]
        if self.cache is None:
            return self._computed_sums(targets, sources, weights)
        is_held = self.cache.admit(sources)
        sums = self.cache.sums(sources[is_held], weights[is_held])[targets]
        return sums if is_held.all() else sums + self._computed_sums(targets, sources[~is_held], weights[~is_held])

    def _computed_sums(self, targets: Array, sources: Array, weights: Array) -> Array:
        sums: Array = self.kernel.sums(self.points, targets, self.points, sources, weights[None])[0]
        return sums

    def error(self, rows: Array, weights: Array, sums: Array) -> float:
        """How far `sums` is from `weights @ K`, on the likeliest of these rows to be off and an even sample of them."""
        suspects = rows[np.argsort(self.roundoff[rows] * np.abs(weights[rows]), kind="stable")[-SAMPLE:]]
        sample, support = np.concatenate([suspects, rows[:: len(rows) // SAMPLE + 1]]), np.flatnonzero(weights)
        return float(np.abs(self.in_float64()._computed_sums(sample, support, weights[support]) - sums[sample]).max())


class RowCache:
    """Whole rows of the matrix, first come first served: sweeps in rotation would flush a most-recent cache."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self.kernel, self.points, self.count = kernel, points, 0
        stride = padded(len(points))
        capacity = min(len(points), CACHE_BYTES // (stride * points.values.itemsize))
        self.rows = aligned((capacity, stride), kernel.precision)
        self.places = np.full(len(points), -1)

    def admit(self, rows: Array) -> Array:
        """Compute the missing rows for which there is room, and tell which of all are held."""
        new = rows[self.places[rows] < 0][: len(self.rows) - self.count]
        if len(new):
            self.kernel.block(self.points, np.arange(len(self.points)), new, self.rows[self.count :].ravel())
            self.places[new] = self.count + np.arange(len(new))
            self.count += len(new)
        return self.places[rows] >= 0

    def sums(self, rows: Array, weights: Array) -> Array:
        sums = aligned(self.rows.shape[1], np.float64)
        sums.fill(0)
        kernels.add_rows(self.rows, self.places[rows], weights, sums)
        return sums
