"""The fitted form of every tree learner."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, Matrix
from imbcore.compute import over_spans
from imbcore_learners.base import in_single_precision

CELLS_PER_TASK = 1 << 20
ROWS_PER_TASK = 1 << 13
DESCENTS_PER_TASK = 1 << 16
OBLIVIOUS_ROWS_PER_TASK = 1 << 11


class TreeNodes(NamedTuple):
    """One tree's part of the arrays of a `TreeEnsemble`."""

    children: Array
    columns: Array
    thresholds: Array
    values: Array


@attrs.frozen(eq=False)
class TreeEnsemble:
    """Fitted trees, end to end in arrays by node. A row's outputs are `baseline` plus the values of its leaves.

    Attributes
    ----------
    starts
        Each tree's root. A tree numbers its nodes from there, so its node i is at `starts[tree] + i`.
    children
        Each node's left child, or 0 for a leaf. The right child is the node after the left one.
    columns, thresholds
        A row goes left if its value in the column is at most the threshold. They mean nothing in a leaf.
    values
        A line per node, inner ones too: what the tree gives a row that ends there. With one value for several
        outputs, tree t adds to output `t % len(baseline)`.
    baseline
        Each output before any tree.
    is_single_precision
        Whether a row's values are rounded to single precision before they are compared.
    is_oblivious
        Whether all trees are full, of one depth and numbered level by level, and each level has one split.
        That only makes scoring quicker.

    Examples
    --------
    >>> trees = imbcore.learner("tree").fit([[1.0], [2.0], [6.0]], ["ok", "ok", "fraud"]).trees_
    >>> trees.children.tolist(), float(trees.thresholds[0]), trees.outputs(np.array([[5.0]])).tolist()
    ([1, 0, 0], 4.0, [[0.0, 1.0]])
    """

    state_version: ClassVar[int] = 2

    children: Array
    columns: Array
    thresholds: Array
    values: Array
    starts: Array
    baseline: Array
    is_single_precision: bool
    is_oblivious: bool = False

    @classmethod
    def of(cls, trees: Sequence[TreeNodes], baseline: Array, is_single_precision: bool) -> Self:
        """Trees of any shape."""
        if len(trees) == 1:
            return cls(*trees[0], np.zeros(1, np.intp), baseline, is_single_precision)
        starts = np.cumsum([0, *(len(tree.children) for tree in trees[:-1])], dtype=np.intp)
        children, columns, thresholds, values = map(np.concatenate, zip(*trees, strict=True))
        return cls(children, columns, thresholds, values, starts, baseline, is_single_precision)

    @classmethod
    def of_oblivious(cls, columns: Array, thresholds: Array, values: Array, baseline: Array) -> Self:
        """Oblivious trees, from their splits by tree and level, and their values by tree, node and output."""
        (n_trees, n_nodes, n_outputs), depth = values.shape, columns.shape[1]

        def by_node(by_level: Array) -> Array:
            with_leaves = np.pad(by_level, [(0, 0), (0, 1)])
            return np.repeat(with_leaves, 2 ** np.arange(depth + 1), axis=1).ravel()

        children = np.zeros(n_nodes, np.int32)
        children[: n_nodes // 2] = np.arange(1, n_nodes, 2)
        return cls(
            children=np.tile(children, n_trees),
            columns=by_node(columns.astype(np.int32)),
            thresholds=by_node(thresholds),
            values=np.ascontiguousarray(values).reshape(-1, n_outputs),
            starts=n_nodes * np.arange(n_trees),
            baseline=baseline,
            is_single_precision=True,
            is_oblivious=True,
        )

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 held only nodes. What is added here suits decision trees, and `boosting` amends it."""
        return state | {"baseline": np.zeros(state["values"].shape[1]), "is_single_precision": True}

    def outputs(self, features: Matrix) -> Array:
        """A line for each row of dense or CSR features, and a column for each output."""
        from imbcore_learners.ensemble_kernels import sum_leaf_values  # It loads numba.

        outputs = np.empty((features.shape[0], len(self.baseline)))
        columns, size = self.columns, self._rows_per_task(len(outputs))
        if is_sparse := sparse.issparse(features):
            used, places = np.unique(columns, return_inverse=True)
            features, columns, size = features[:, used], places.astype(np.int32), min(size, CELLS_PER_TASK // len(used))
        trees = self.starts, self.children, columns, self.thresholds, self.values, self.baseline

        def score(rows: slice) -> None:
            block = features[rows].toarray() if is_sparse else features[rows]
            sum_leaf_values(self._for_kernel(block), *trees, self.is_oblivious, outputs[rows])

        over_spans(score, len(outputs), size)
        return outputs

    def by_column(self, features: Matrix) -> Array:
        """Dense values with a line per column, rounded as they are before they meet a threshold."""
        dense = features.toarray() if sparse.issparse(features) else features
        return np.ascontiguousarray((in_single_precision(dense) if self.is_single_precision else dense).T, np.float64)

    def _rows_per_task(self, n_rows: int) -> int:
        if self.is_oblivious:
            return OBLIVIOUS_ROWS_PER_TASK
        return min(ROWS_PER_TASK, max(DESCENTS_PER_TASK // len(self.starts), n_rows // 8))

    def _for_kernel(self, block: Array) -> Array:
        if self.is_oblivious:
            block = block.T
        if self.is_single_precision:
            block = in_single_precision(block)
        block = np.ascontiguousarray(block).view()
        block.flags.writeable = False  # numba would compile once for each state of this flag.
        return block
