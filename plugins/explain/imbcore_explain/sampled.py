"""Shapley values of any model, from random orders of the columns.

A round walks from each background row to the row, one column at a time, in an order and in its reverse. That is exact
if no three columns interact. Every row meets the same orders, so its values do not depend on the rows beside it.
"""

import numpy as np
from scipy import sparse

from imbcore import Array
from imbcore.compute import spans
from imbcore_explain.game import Game, Points

TOLERANCE = 0.015
"""The standard error at which to stop, as a share of the row's largest value."""
MOST_ROUNDS = 64
UNEXPLAINED = 0.6
"""How much of the gap between an order and its reverse is taken for error, until a second round can measure that."""
STEPS_PER_BLOCK = 1 << 20


def sampled_values(game: Game, points: Points, codes: Array) -> tuple[Array, Array]:
    """The values by row and player, and each row's base."""
    n_steps = 2 * len(game.background.rows) * len(game.columns)
    blocks = [_of_block(game, points.take(rows), codes[rows]) for rows in spans(len(codes), STEPS_PER_BLOCK // n_steps)]
    values, bases = map(np.concatenate, zip(*blocks, strict=True))
    return values, bases


def _of_block(game: Game, points: Points, codes: Array) -> tuple[Array, Array]:
    n_rows, n_others = len(codes), len(game.background.rows)
    # Through the same mixing as every other step, which a feature of several columns needs.
    none = np.zeros(n_others, np.intp)
    of_others = game.mixed_scores(points, none, np.arange(n_others), lambda mixes, at: (mixes < 0) & (at < 0))
    starts = game.log_odds_of_scores(np.tile(of_others, (n_rows, 1)), np.repeat(codes, n_others)).reshape(n_rows, -1)
    ends, differs = game.log_odds_of_scores(game.scores(points.features), codes), _differences(game, points)
    sums, squares = np.zeros((2, n_rows, n_others, len(game.columns)))
    n_rounds, open_rows, rng = np.zeros(n_rows), np.arange(n_rows), np.random.default_rng(0)
    for count in range(1, MOST_ROUNDS + 1):
        order = np.argsort(rng.random((n_others, len(game.columns))), axis=1)
        given = points.take(open_rows), codes[open_rows], starts[open_rows], ends[open_rows], differs[open_rows]
        forward, backward = _steps(game, order, *given), _steps(game, order[:, ::-1], *given)
        sums[open_rows] += (forward + backward) / 2
        squares[open_rows] += ((forward + backward) / 2) ** 2
        n_rounds[open_rows], means = count, sums[open_rows] / count
        if count == 1:
            variances = (UNEXPLAINED * (forward - backward) / 2) ** 2
        else:
            variances = (squares[open_rows] / count - means**2).clip(0) / (count - 1)
        errors = np.sqrt(variances.sum(axis=1)).max(axis=1) / n_others
        open_rows = open_rows[errors > TOLERANCE * np.abs(means.mean(axis=1)).max(axis=1) + 1e-9]
        if not len(open_rows):
            break
    return sums.mean(axis=1) / n_rounds[:, None], starts.mean(axis=1)


def _differences(game: Game, points: Points) -> Array:
    """By row, background row and player, whether their values differ. Where they do not, a step changes nothing."""
    own, others = (
        it.toarray() if sparse.issparse(it) else it for it in (points.rows.cells, game.background.rows.cells)
    )
    by_cell = (own[:, None] != others) & ~(np.isnan(own)[:, None] & np.isnan(others))
    for index, levels in points.rows.schema.levels.items():  # Two tables may give other unseen levels one number.
        by_cell[:, :, index] |= own[:, None, index] >= len(levels)
    differs: Array = by_cell[:, :, : len(game.columns)]
    for index in range(len(game.columns), by_cell.shape[2]):
        differs[:, :, game.player_of_cell[index]] |= by_cell[:, :, index]
    return differs


def _steps(game: Game, order: Array, points: Points, codes: Array, starts: Array, ends: Array, differs: Array) -> Array:
    """By row, background row and player, how the log-odds change when that player joins in the given order."""
    places = np.argsort(order, axis=1)
    moves = np.take_along_axis(differs, order[None], axis=2)
    is_done = np.cumsum(moves, axis=2) == moves.sum(axis=2, keepdims=True)
    rows, others, steps = np.nonzero(moves & ~is_done)
    scores = game.mixed_scores(
        points, rows, others, lambda mixes, players: places[others[mixes], players] <= steps[mixes]
    )
    path = np.concatenate([starts[:, :, None], np.where(is_done, ends[:, None, None], 0.0)], axis=2)
    if len(rows):
        path[rows, others, steps + 1] = game.log_odds_of_scores(scores, codes[rows])
    last_moves = np.maximum.accumulate(np.where(moves, np.arange(1, order.shape[1] + 1), 0), axis=2)
    changes = np.diff(np.take_along_axis(path, last_moves, axis=2), axis=2, prepend=path[:, :, :1])
    return np.take_along_axis(changes, places[None], axis=2)
