"""Fitted trees, end to end in one set of arrays."""

from collections.abc import Sequence

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, Matrix
from imbcore.compute import over_spans

CELLS_PER_TASK = 1 << 20
ROWS_PER_TASK = 1 << 13
DESCENTS_PER_TASK = 1 << 16


@attrs.frozen(eq=False)
class Grove:
    """Tree t has the nodes from `starts[t]` on, and numbers them from 0.

    A node sends a row to its child if the row's value in its column is at most its threshold, and otherwise to the
    node after that one. A leaf has the child 0.
    """

    children: Array
    columns: Array
    thresholds: Array
    values: Array
    """A line per node. If it is shorter than a row's sums, the trees take turns at them."""
    starts: Array = attrs.field(factory=lambda: np.zeros(1, np.intp))

    @classmethod
    def joined(cls, trees: Sequence["Grove"]) -> "Grove":
        if len(trees) == 1:
            return trees[0]
        *by_node, _ = zip(*(attrs.astuple(tree, recurse=False) for tree in trees), strict=True)
        starts = np.cumsum([0, *(len(tree.children) for tree in trees[:-1])], dtype=np.intp)
        children, columns, thresholds, values = map(np.concatenate, by_node)
        return cls(children, columns, thresholds, values, starts)

    def sums(self, features: Matrix, n_sums: int) -> Array:
        """For each row, the values of the leaves in which it ends, added up over the trees."""
        from imbcore_learners.grove_kernels import add_leaves

        sums, columns = np.zeros((features.shape[0], n_sums)), self.columns
        size = min(ROWS_PER_TASK, max(DESCENTS_PER_TASK // len(self.starts), len(sums) // 8))
        if is_sparse := sparse.issparse(features):
            used, places = np.unique(columns, return_inverse=True)
            features, columns, size = features[:, used], places.astype(np.int32), min(size, CELLS_PER_TASK // len(used))

        def descend(rows: slice) -> None:
            block = np.ascontiguousarray(features[rows].toarray() if is_sparse else features[rows]).view()
            block.flags.writeable = False  # numba would compile once for each state of this flag.
            add_leaves(block, self.starts, self.children, columns, self.thresholds, self.values, sums[rows])

        over_spans(descend, len(sums), size)
        return sums
