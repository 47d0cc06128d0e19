"""The trees that `boosting` grows on one set of rows, which share their bins and their working memory."""

import math
from typing import Any

import numpy as np

from imbcore import Array, Rng, parallel_map
from imbcore.compute import aligned, require_memory, spans
from imbcore_learners import boosting_kernels as kernels
from imbcore_learners.base import probabilities_of
from imbcore_learners.binning import Binned
from imbcore_learners.ensemble import TreeNodes
from imbcore_learners.histogram_layout import HistogramLayout, lay_out


class TreeGrower:
    def __init__(self, settings: Any, binned: Binned, weights: Array, directions: Array, rng: Rng) -> None:
        width, n_rows = binned.bins.shape
        depth, min_leaf = min(int(settings.max_depth or n_rows), n_rows), int(settings.min_samples_leaf)
        n_leaves = min(settings.max_leaf_nodes or n_rows, n_rows // min_leaf, 1 << min(depth, 40))
        self.weights, self.layout = np.array(weights), lay_out(binned)
        self.limits = kernels.Limits(
            max_depth=depth,
            min_leaf=min_leaf,
            n_tried=math.ceil(settings.max_features * width),
            penalty=float(settings.l2_regularization),
            learning_rate=float(settings.learning_rate),
        )
        self.work = _workspace(self.layout, max(2, int(n_leaves)), directions, rng)

    def grow_rounds(self, n_rounds: int, logits: Array, is_own: Array) -> list[TreeNodes]:
        """A tree for each round and each line of `logits`."""
        trees: list[TreeNodes] = []
        for _ in range(n_rounds):
            trees += map(self.grow, logits, probabilities_of(logits)[-len(logits) :], is_own)
        return trees

    def grow(self, logits: Array, probabilities: Array, is_own: Array) -> TreeNodes:
        """A Newton step on one class's log loss, which is added to its `logits`."""
        layout, work, limits = self.layout, self.work, self.limits
        kernels.start_tree(work, limits, probabilities, is_own, self.weights)
        is_searched, n_bands = False, len(layout.starts)
        while size := kernels.grow(layout, work, limits, is_searched):
            # Tasks grow in both number and size, so that their overhead stays slight when no core is idle.
            tasks = spans(n_bands, math.ceil(n_bands / 2 ** ((size.bit_length() + 1) // 2)))
            parallel_map(lambda bands: kernels.search_bands(layout, work, limits, bands.start, bands.stop), tasks)
            is_searched = True
        nodes = work.nodes[: work.n_nodes[0]]
        thresholds, steps = np.empty(len(nodes)), np.empty((len(nodes), 1))
        kernels.finish_tree(layout, work, limits, logits, thresholds, steps)
        return TreeNodes(nodes[:, kernels.CHILD].copy(), nodes[:, kernels.COLUMN].copy(), thresholds, steps)


def _workspace(layout: HistogramLayout, n_leaves: int, directions: Array, rng: Rng) -> kernels.Workspace:
    (width, n_rows), n_bins = layout.bins.shape, int(layout.first_bins[-1])
    what = f"Histograms of {width:,} columns for {n_leaves:,} leaves"
    require_memory(32 * n_bins * n_leaves, what, "Lower max_leaf_nodes, or use fewer columns.")
    band_bins = int(np.diff(layout.first_bins[layout.bands]).max())
    terms, sums = aligned((n_rows, 4), np.float64), aligned((len(layout.starts), band_bins, 4), np.float64)
    terms[:], sums[:] = (0, 0, 1, 0), 0
    return kernels.Workspace(
        terms=terms,
        rows=np.empty(n_rows, np.uint32),
        spare=np.empty(n_rows, np.uint32),
        nodes=np.empty((2 * n_leaves, len(kernels.NODE_FIELDS)), np.int32),
        totals=np.empty((2 * n_leaves, 4)),
        splits=np.empty((2 * n_leaves, 5)),
        histograms=aligned((n_leaves, n_bins, 4), np.float64),
        lengths=np.empty((n_leaves, width), np.intp),
        sums=sums,
        band_splits=aligned((len(layout.starts), 2, 8), np.float64),
        is_tried=np.ones((2, width), bool),
        columns=np.arange(width),
        directions=directions,
        bounds=np.empty((2 * n_leaves, 2)),
        counter=rng.integers(2**64, size=1, dtype=np.uint64),
        n_nodes=np.zeros(1, np.intp),
    )
