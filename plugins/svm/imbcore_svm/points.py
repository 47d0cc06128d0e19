"""Rows as the hot loops read them, and the kernel function on such rows."""

import math

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, Matrix, parallel_map
from imbcore.compute import aligned, spans
from imbcore.compute.lanes import LANES
from imbcore_svm import kernels
from imbcore_svm.kernels import padded

SPARSE_BELOW = 0.5
"""The share of non-zero cells under which skipping zeros pays."""
TASK = 2**25
"""The multiplications that are worth sharing with another core."""
EXP = 16
"""What an exponential costs, in multiplications."""
NO_ROWS = np.empty(0, np.intp)
_NO_COLUMNS = np.empty(0, np.uint32)


@attrs.frozen(eq=False)
class Points:
    """Rows end to end, each from its place in `starts`. Dense rows have no `columns`, and sparse ones one to spare."""

    values: Array
    columns: Array
    starts: Array
    half_norms: Array
    width: int

    def __len__(self) -> int:
        return len(self.half_norms)

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.values, self.columns, self.starts, self.half_norms

    @property
    def cost(self) -> int:
        """The multiplications in one kernel value."""
        return EXP + len(self.values) // max(1, len(self))

    def project(self, sources: Array, weights: Array, targets: Array = NO_ROWS) -> tuple[Array, Array]:
        """The weighted sum of some rows, and its product with each of some others."""
        normal, products = np.zeros(self.width), np.empty(len(targets))
        kernels.project(self.arrays, sources, weights, normal, targets, products)
        return normal, products


@attrs.frozen(eq=False)
class Kernel:
    """The kernel function. Rows are moved and scaled so that the RBF kernel is `2 ** (-distance ** 2 / 2)`."""

    gamma: float | None
    """None for the linear kernel."""
    centre: Array
    is_sparse: bool
    precision: str = "float64"
    by_differences: bool = False
    """Whether distances come from differences, which is slower than from norms and products but never cancels."""

    @classmethod
    def suited_to(cls, features: Matrix, gamma: float | None) -> "Kernel":
        count, width = features.shape
        filled = np.bincount(features.indices, minlength=width) if sparse.issparse(features) else (features != 0).sum(0)
        # A column that is mostly zeros has no offset worth removing, and keeps them.
        is_centred = filled > count / 2
        filled[is_centred] = count
        return cls(gamma, is_centred * features.sum(axis=0) / count, bool(filled.sum() < SPARSE_BELOW * count * width))

    def points(self, features: Matrix, only_targets: bool = False) -> Points:
        """Dense rows that will only be targets are not worth compressing."""
        scale = 1.0 if self.gamma is None else math.sqrt(2 / math.log(2)) * math.sqrt(self.gamma)
        if sparse.issparse(features):
            if self.is_sparse:
                return self._sparse_points(features, scale)
            features = features.toarray()
        count, width = features.shape
        is_compressed = self.is_sparse and not only_targets
        values, half_norms = np.empty(count * width, self.precision), np.empty(count, self.precision)
        columns = np.empty(count * width + 1, np.uint32) if is_compressed else _NO_COLUMNS
        starts = np.empty(count + 1, np.intp)
        dense = np.ascontiguousarray(features, np.float64).view()
        dense.flags.writeable = False  # numba would compile once for each state of this flag.
        kernels.lay_out(dense, self.centre, scale, values, columns, starts, half_norms)
        if is_compressed:
            values, columns = values[: starts[-1]].copy(), columns[: starts[-1] + 1].copy()
            columns[-1] = 0
        return Points(values, columns, starts, half_norms, width)

    def _sparse_points(self, features: Matrix, scale: float) -> Points:
        count, width = features.shape
        if self.centre.any():
            features = features - sparse.csr_array(np.ones((count, 1))) @ sparse.csr_array(self.centre[None])
        owners = np.repeat(np.arange(count), np.diff(features.indptr))
        with np.errstate(over="ignore"):  # An infinite distance is a kernel value of 0.
            values = (features.data * scale).astype(self.precision)
            half_norms = (np.bincount(owners, np.square(values, dtype=np.float64), count) / 2).astype(self.precision)
        columns = np.append(features.indices, 0).astype(np.uint32)
        return Points(values, columns, features.indptr.astype(np.intp), half_norms, width)

    def block(self, points: Points, target_rows: Array, source_rows: Array, memory: Array) -> Array:
        """`K(sources, targets)`, written over the start of the flat `memory`. Its rows are padded to whole lanes."""
        shape = len(source_rows), padded(len(target_rows))
        block = memory[: shape[0] * shape[1]].reshape(shape)
        self._sweep(points, target_rows, points, source_rows, np.empty((0, 0)), block.ravel())
        return block

    def sums(self, targets: Points, target_rows: Array, sources: Points, source_rows: Array, weights: Array) -> Array:
        """`weights @ K(sources, targets)`, without ever holding K."""
        return self._sweep(targets, target_rows, sources, source_rows, weights, np.empty(0, self.precision))

    def _sweep(
        self, targets: Points, target_rows: Array, sources: Points, source_rows: Array, weights: Array, block: Array
    ) -> Array:
        weights, width = np.ascontiguousarray(weights), targets.width
        is_sparse = len(targets.columns) > 0
        lines = width
        if is_sparse and width > LANES:
            lines = min(width, LANES * int((targets.starts[target_rows + 1] - targets.starts[target_rows]).max()))

        def part(span: slice) -> Array:
            rows = target_rows[span]
            sums = np.zeros((len(weights), padded(len(rows))))
            slots = np.zeros(width, np.uint32) if is_sparse else np.arange(1, width + 1, dtype=np.uint32)
            scratch = aligned((2 + kernels.DEPTH + lines) * LANES, self.precision)
            scratch.fill(0)
            kernels.sweep(
                *(targets.arrays, rows, sources.arrays, source_rows, self.gamma is not None, self.by_differences),
                *(weights, sums, block[span.start :], padded(len(target_rows))),
                *(scratch, slots, np.empty(lines + 1, np.uint32)),
            )
            return sums[:, : len(rows)]

        tasks = len(target_rows) * len(source_rows) * sources.cost // TASK
        if not tasks:
            return part(slice(None))
        # Parts grow in both number and size, so that their overhead stays slight when no core is idle.
        count = 2 ** ((tasks.bit_length() + 1) // 2)
        return np.hstack(parallel_map(part, spans(len(target_rows), padded(-(-len(target_rows) // count)))))
