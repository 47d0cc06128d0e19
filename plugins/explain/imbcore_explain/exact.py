"""Exact Shapley values of the learners that are sums: of trees, or of a term for each feature."""

from typing import Any

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Matrix
from imbcore.compute import spans
from imbcore_explain.game import Game, Points
from imbcore_learners import TreeEnsemble

ROWS_PER_TASK, CELLS_PER_TASK = 1024, 1 << 21
MOST_ON_A_PATH = 64
"""Columns, each of which is a bit of one word."""
LEAST_STEP = 1e-7


def summing_learner(game: Game) -> Any:
    """The learner, if its values can be had exactly. It has `scores_of_outputs`, and either `trees_` or `terms`."""
    learner = game.model.learner_
    while isinstance(learner, imbcore.LearnerPreset):
        learner = learner.learner_
    if not hasattr(learner, "scores_of_outputs") or (game.player_of_feature < 0).any():
        return None
    is_too_deep = (
        hasattr(learner, "trees_") and len(game.columns) > MOST_ON_A_PATH and _depth(learner.trees_) > MOST_ON_A_PATH
    )
    return None if is_too_deep else learner


def exact_values(game: Game, learner: Any, points: Points, codes: Array) -> tuple[Array, Array]:
    """The values by row and player, and each row's base."""
    outputs_of = learner.trees_.outputs if hasattr(learner, "trees_") else learner.outputs
    usual = outputs_of(game.background.features).mean(axis=0)
    by_output = _of_trees if hasattr(learner, "trees_") else _of_terms

    def of_block(rows: slice) -> tuple[Array, Array]:
        features = points.features[rows]
        slopes, bases = _slopes(game, learner, usual, outputs_of(features), codes[rows])
        return np.einsum("rpo,ro->rp", by_output(game, learner, features), slopes), bases

    size = min(ROWS_PER_TASK, CELLS_PER_TASK // (points.features.shape[1] * len(usual)), max(256, len(codes) // 2 + 1))
    values, bases = map(np.concatenate, zip(*imbcore.parallel_map(of_block, spans(len(codes), size)), strict=True))
    return values, bases


def _slopes(game: Game, learner: Any, usual: Array, outputs: Array, codes: Array) -> tuple[Array, Array]:
    """By row and output, the calibrated log-odds that a unit of it is worth on the way from the usual outputs."""

    def log_odds(of_outputs: Array) -> Array:
        return game.log_odds_of_scores(learner.scores_of_outputs(of_outputs), codes)

    start, gaps = np.tile(usual, (len(outputs), 1)), outputs - usual
    gaps = np.where(np.abs(gaps) < LEAST_STEP, LEAST_STEP, gaps)
    slopes, bases = np.zeros(outputs.shape), log_odds(start)
    for order in (range(len(usual)), reversed(range(len(usual)))):
        moved, before = start.copy(), bases
        for output in order:
            moved[:, output] += gaps[:, output]
            after = log_odds(moved)
            slopes[:, output] += (after - before) / gaps[:, output] / 2
            before = after
    return slopes, bases


def _of_terms(game: Game, learner: Any, features: Matrix) -> Array:
    terms = learner.terms(features) - learner.terms(game.background.features).mean(axis=0)
    n_features = len(game.player_of_feature)
    owns = sparse.csr_array(
        (np.ones(n_features), (game.player_of_feature, np.arange(n_features))), (len(game.columns), n_features)
    )
    return np.stack([(owns @ terms[:, :, output].T).T for output in range(terms.shape[2])], axis=2)


def _of_trees(game: Game, learner: Any, features: Matrix) -> Array:
    from imbcore_explain.tree_kernels import add_tree_values  # It loads numba.

    trees: TreeEnsemble = learner.trees_
    used, columns = np.unique(trees.columns, return_inverse=True)
    own, others = (trees.by_column(part[:, used]) for part in (features, game.background.features))
    values = np.zeros((len(trees.baseline), len(game.columns), own.shape[1]))
    nodes = trees.starts, trees.children.astype(np.intp), columns, trees.thresholds.astype(np.float64)
    add_tree_values(
        own, others, *nodes, trees.values.astype(np.float64), game.player_of_feature[used], _depth(trees), values
    )
    return values.T


def _depth(trees: TreeEnsemble) -> int:
    roots = nodes = trees.starts
    depth = 0
    while (is_inner := trees.children[nodes] > 0).any():
        lefts, roots = roots[is_inner] + trees.children[nodes[is_inner]], np.tile(roots[is_inner], 2)
        nodes, depth = np.append(lefts, lefts + 1), depth + 1
    return depth
