"""The decision tree, and the two forests of it."""

import itertools
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import spans
from imbcore.constraints import flag, none, one_of, real, whole
from imbcore_learners.base import ClassWeighted, in_single_precision
from imbcore_learners.ensemble import TreeEnsemble, TreeNodes

COLUMN_SHARES = none | one_of("sqrt", "log2") | whole() | real(above=0, at_most=1)
TREES_PER_STREAM = 5
"""Starting a random stream takes as long as growing a small tree."""
NO_ENTRIES = np.empty(0, np.int32)


@component("tree")
class Tree(ClassWeighted):
    """A decision tree. The values of `trees_` are each class code's share of a node."""

    citation: ClassVar[str] = (
        "L. Breiman, J. Friedman, R. Olshen, C. Stone, Classification and Regression Trees, Wadsworth, 1984."
    )
    accepts_sparse: ClassVar[bool] = True
    stored_records: ClassVar[Mapping[str, type]] = {"trees": TreeEnsemble}
    splits_at_random: ClassVar[bool] = False

    criterion: str = param("gini", one_of("gini", "entropy", "log_loss"), "What a split minimises.")
    max_depth: int | None = param(None, none | whole(), "The greatest depth.")
    max_leaf_nodes: int | None = param(None, none | whole(2), "The most leaves. The best splits are made first.")
    min_samples_split: int = param(2, whole(2), "The fewest rows that are split further.")
    min_samples_leaf: int = param(1, whole(), "The fewest rows in a leaf.")
    min_weight_fraction_leaf: float = param(0.0, real(at_least=0, at_most=0.5), "The least share of weight in a leaf.")
    max_features: Any = param(None, COLUMN_SHARES, "The columns tried at each split.")

    @property
    def prefers_weights_to_copies(self) -> bool:
        return self.min_samples_leaf == 1 and self.min_samples_split == 2

    def learn(self, data: Dataset, rng: Rng) -> None:
        tree, self.feature_importances_ = self.grower(data)(self.weights_of(data), rng)
        self.trees_ = TreeEnsemble.of([tree], np.zeros(len(data.classes)), is_single_precision=True)

    def grower(self, data: Dataset) -> Callable[[Array, Rng], tuple[TreeNodes, Array]]:
        """From rows' weights to a tree of this data, and each column's share of the impurity that it removes."""
        from imbcore_learners import tree_kernels as kernels  # It loads numba.
        from imbcore_learners.splitters import Criterion, Targets

        bits = kernels.FeatureBits(*self._bits(data.features))
        y, width = data.y.astype(np.int32), data.features.shape[1]
        depth = int(min(self.max_depth or len(y), len(y)))
        is_best_first, n_tried = self.max_leaf_nodes is not None, self._columns_tried(width)
        limits = kernels.Limits(depth, int(self.min_samples_split), n_tried, is_best_first, self.splits_at_random)

        def grow(weights: Array, rng: Rng) -> tuple[TreeNodes, Array]:
            # Scaled so that their squares stay in range: by a power of two, which keeps sums of whole weights exact.
            weights = np.ldexp(weights, -math.frexp(weights.max())[1])
            order = weights.nonzero()[0]
            room = 2 * int(min(self.max_leaf_nodes or len(order), len(order), 1 << min(depth, 40)))
            fields = np.zeros((room, len(kernels.NODE_FIELDS)), np.int32)
            nodes = kernels.Nodes(fields, np.zeros(room), np.zeros((room, max(2, len(data.classes)))), np.zeros(width))
            least_weight = float(self.min_weight_fraction_leaf * weights.sum())
            criterion = Criterion(self.criterion != "gini", int(self.min_samples_leaf), least_weight)
            counter = np.array([rng.integers(2**63)], np.uint64)
            count = kernels.grow(bits, order, Targets(y, weights), limits, criterion, counter, nodes)
            tree = TreeNodes(
                children=fields[:count, kernels.CHILD].copy(),
                columns=fields[:count, kernels.COLUMN].copy(),
                thresholds=nodes.thresholds[:count].copy(),
                values=nodes.shares[:count, : len(data.classes)].copy(),
            )
            return tree, nodes.importances / (nodes.importances.sum() or 1.0)

        return grow

    def _columns_tried(self, width: int) -> int:
        wanted = self.max_features or width
        if isinstance(wanted, str):
            wanted = math.sqrt(width) if wanted == "sqrt" else math.log2(width)
        elif not isinstance(wanted, numbers.Integral):
            wanted *= width
        return min(max(1, int(wanted)), width)

    def _bits(self, features: Matrix) -> tuple[Array, Array, Array, Array]:
        """The bits of the values in single precision: by column if dense, and otherwise as a CSR matrix."""
        if not sparse.issparse(features):
            by_column = np.ascontiguousarray(in_single_precision(features.T))
            return by_column.view(np.int32), NO_ENTRIES, NO_ENTRIES, NO_ENTRIES
        narrow = sparse.csr_array(features, copy=True)
        narrow.sum_duplicates()
        narrow.data = in_single_precision(narrow.data)
        narrow.eliminate_zeros()
        indices, starts = sparse.safely_cast_index_arrays(narrow)
        return NO_ENTRIES.reshape(0, 0), narrow.data.view(np.int32), indices, starts

    def usable(self, features: Matrix) -> Matrix:
        return in_single_precision(features)

    def scores(self, features: Matrix) -> Array:
        return self.scores_of_outputs(self.trees_.outputs(features))

    def scores_of_outputs(self, outputs: Array) -> Array:
        return outputs / len(self.trees_.starts)


@component("forest")
class Forest(Tree):
    """A random forest."""

    citation: ClassVar[str] = "L. Breiman, Random Forests, Machine Learning, 2001."
    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 8}
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("The bootstrap draws rows, not weight.")

    n_estimators: int = param(100, whole(), "The number of trees.")
    max_features: Any = param("sqrt", COLUMN_SHARES, "The columns tried at each split.")
    bootstrap: bool = param(True, flag, "Whether each tree learns from a bootstrap sample.")

    @property
    def prefers_weights_to_copies(self) -> bool:
        return super().prefers_weights_to_copies and not self.bootstrap

    def learn(self, data: Dataset, rng: Rng) -> None:
        grow, weights = self.grower(data), self.weights_of(data)
        rows = np.flatnonzero(weights)

        def member(stream: Rng) -> tuple[TreeNodes, Array]:
            if not self.bootstrap:
                return grow(weights, stream)
            copies = np.bincount(rows[stream.integers(len(rows), size=len(rows))], minlength=len(weights))
            return grow(weights * copies, stream)

        def members(task: tuple[slice, Rng]) -> list[tuple[TreeNodes, Array]]:
            batch, stream = task
            return [member(stream) for _ in range(batch.start, batch.stop)]

        batches = spans(self.n_estimators, min(TREES_PER_STREAM, 1 + self.n_estimators // 20))
        grown = imbcore.parallel_map(members, zip(batches, rng.spawn(len(batches)), strict=True))
        trees, importances = zip(*itertools.chain(*grown), strict=True)
        self.trees_ = TreeEnsemble.of(trees, np.zeros(len(data.classes)), is_single_precision=True)
        removed = np.sum(importances, axis=0)
        self.feature_importances_ = removed / (removed.sum() or 1.0)


@component("extra-trees")
class ExtraTrees(Forest):
    """Extremely randomised trees: each column that is tried gets one threshold, drawn evenly from its range."""

    citation: ClassVar[str] = "P. Geurts, D. Ernst, L. Wehenkel, Extremely Randomized Trees, Machine Learning, 2006."
    splits_at_random: ClassVar[bool] = True

    bootstrap: bool = param(False, flag, "Whether each tree learns from a bootstrap sample.")
