"""Shapley values of any model, from random orders of the columns.

A round walks from each background row to the row, one column at a time, in an order and in its reverse. That is exact
if no three columns interact. Rounds go on until a row's values have settled. Every row meets the same orders, so its
values do not depend on the rows beside it.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from imbcore import Array, Learner, parallel_map
from imbcore.compute import spans
from imbcore_explain.game import Game, Points

TOLERANCE = 0.011
"""The standard error at which to stop, as a share of the row's largest value."""
MOST_ROUNDS = 256
UNEXPLAINED = 0.25
"""How much of the gap between an order and its reverse is taken for error, until a second round can measure that."""
WALKS_PER_STAND_IN = 6
STEPS_PER_BLOCK = 1 << 20


def sampled_values(game: Game, points: Points, codes: Array) -> tuple[Array, Array]:
    """The values by row and player, and each row's base."""
    n_steps = 2 * len(game.background.rows) * len(game.columns)
    blocks = [_of_block(game, points.take(rows), codes[rows]) for rows in spans(len(codes), STEPS_PER_BLOCK // n_steps)]
    values, bases = map(np.concatenate, zip(*blocks, strict=True))
    return values, bases


def _of_block(game: Game, points: Points, codes: Array) -> tuple[Array, Array]:
    walks = Walks.of(game, points, codes)
    (n_rows, n_others), n_players = walks.starts.shape, len(game.columns)
    sums, squares = np.zeros((2, n_rows, n_others, n_players))
    n_rounds, open_rows, rng = np.zeros(n_rows), np.arange(n_rows), np.random.default_rng(0)
    for count in range(1, _rounds_worth_trying(n_players) + 1):
        order, unsettled = np.argsort(rng.random((n_others, n_players)), axis=1), walks.take(open_rows)
        forward, backward = unsettled.steps(order), unsettled.steps(order[:, ::-1])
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
    values = sums.mean(axis=1) / np.maximum(n_rounds, 1)[:, None]
    if _rounds_worth_trying(n_players) < MOST_ROUNDS:
        for row in open_rows.tolist():
            values[row] = _by_every_coalition(game, points.take(slice(row, row + 1)), codes[row])
    starts, ends = _ends(game, points, codes, game.model.learner_)
    # What the stand-ins leave unexplained goes to the columns by their size.
    gaps, sizes = ends - starts.mean(axis=1) - values.sum(axis=1), np.abs(values) + 1e-300
    return values + gaps[:, None] * sizes / sizes.sum(axis=1, keepdims=True), starts.mean(axis=1)


def _rounds_worth_trying(n_players: int) -> int:
    """They cost a third as much as asking about every coalition, which a row that is still unsettled then gets."""
    return int(min(MOST_ROUNDS, 2 ** min(n_players, 30) // (6 * n_players)))


def _by_every_coalition(game: Game, point: Points, code: int) -> Array:
    n_players, n_others = len(game.columns), len(game.background.rows)
    coalitions, others = np.divmod(np.arange(n_others << n_players), n_others)
    scores = game.mixed_scores(point, 0 * others, others, lambda mixes, at: coalitions[mixes] >> at.clip(0) & 1 == 1)
    worths = game.log_odds_of_scores(scores, np.full(len(scores), code)).reshape(-1, n_others).mean(axis=1)
    has = (np.arange(len(worths))[:, None] >> np.arange(n_players) & 1).astype(bool)
    sizes = has.sum(axis=1, keepdims=True)
    chances = 1 / (n_players * special.comb(n_players - 1, sizes - has))
    values: Array = worths @ np.where(has, chances, -chances)
    return values


def _ends(game: Game, points: Points, codes: Array, learner: Learner) -> tuple[Array, Array]:
    """The log-odds of each row's class: of every background row, and of the row itself."""
    n_others = len(game.background.rows)
    # Through the same mixing as every other step, which a feature of several columns needs.
    of_others = game.mixed_scores(
        points, np.zeros(n_others, np.intp), np.arange(n_others), lambda mixes, at: (mixes < 0) & (at < 0), learner
    )
    starts = game.log_odds_of_scores(np.tile(of_others, (len(codes), 1)), np.repeat(codes, n_others))
    return starts.reshape(len(codes), -1), game.log_odds_of_scores(learner.classify(points.features).scores, codes)


class Walks(NamedTuple):
    """From each background row to each row. The walks from one background row all ask the same one of `learners`."""

    game: Game
    learners: list[Learner]
    points: Points
    codes: Array
    starts: Array
    ends: Array
    """Both are log-odds, by row and background row."""
    differs: Array

    @classmethod
    def of(cls, game: Game, points: Points, codes: Array) -> "Walks":
        n_others, learners = len(game.background.rows), game.model.learner_.stand_ins()
        learners = learners if n_others >= WALKS_PER_STAND_IN * len(learners) else [game.model.learner_]
        starts, ends = np.empty((2, len(codes), n_others))
        for turn, learner in enumerate(learners):
            own_starts, own_ends = _ends(game, points, codes, learner)
            turns = slice(turn, None, len(learners))
            starts[:, turns], ends[:, turns] = own_starts[:, turns], own_ends[:, None]
        return cls(game, learners, points, codes, starts, ends, _differences(game, points))

    def take(self, rows: Array) -> "Walks":
        by_row = (self.codes, self.starts, self.ends, self.differs)
        return Walks(self.game, self.learners, self.points.take(rows), *(values[rows] for values in by_row))

    def steps(self, order: Array) -> Array:
        """By row, background row and player, how the log-odds change when that player joins in the given order."""
        places, moves = np.argsort(order, axis=1), np.take_along_axis(self.differs, order[None], axis=2)
        is_done = np.cumsum(moves, axis=2) == moves.sum(axis=2, keepdims=True)
        path = np.concatenate([self.starts[:, :, None], np.where(is_done, self.ends[:, :, None], 0.0)], axis=2)

        def walk(turn: int) -> None:
            is_its_turn = np.arange(len(order))[:, None] % len(self.learners) == turn
            rows, others, steps = np.nonzero(moves & ~is_done & is_its_turn)
            scores = self.game.mixed_scores(
                self.points,
                rows,
                others,
                lambda mixes, at: places[others[mixes], at] <= steps[mixes],
                self.learners[turn],
            )
            if len(rows):
                path[rows, others, steps + 1] = self.game.log_odds_of_scores(scores, self.codes[rows])

        parallel_map(walk, range(len(self.learners)))
        last_moves = np.maximum.accumulate(np.where(moves, np.arange(1, order.shape[1] + 1), 0), axis=2)
        changes = np.diff(np.take_along_axis(path, last_moves, axis=2), axis=2, prepend=path[:, :, :1])
        return np.take_along_axis(changes, places[None], axis=2)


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
