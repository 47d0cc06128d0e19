"""What drives a model: how the mean probability of typical rows changes when they all get one value of a column."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from imbcore import Array, Pipeline
from imbcore.data import Content, spelt
from imbcore_explain.game import Game

MOST_VALUES, MOST_MIXES = 8, 6000
FLAT = 0.15
"""A change of less than this share of a column's whole effect has no direction."""


class Effect(NamedTuple):
    """One column's partial dependence. `size` is the standard deviation, in log-odds, that the column causes."""

    column: str
    content: Content
    values: Array
    """Cells, with NaN last. Texts have only their places in order of probability."""
    names: list[str]
    probabilities: Array
    size: float

    @property
    def direction(self) -> str:
        """In words."""
        if self.content == "text":
            return "depends on the words"
        lowest, highest = self.names[self.probabilities.argmin()], self.names[self.probabilities.argmax()]
        steps = np.diff(self.probabilities[~np.isnan(self.values)])
        up, down, whole = steps.clip(0).sum(), -steps.clip(None, 0).sum(), np.ptp(self.probabilities)
        if self.content != "categories" and len(steps) > 1 and min(up, down) < FLAT * whole < max(up, down):
            return f"{'later' if self.content == 'dates' else 'more'} {'raises' if up > down else 'lowers'} it"
        return f"highest at {highest}, lowest at {lowest}"


def effects(model: Pipeline, code: int) -> list[Effect]:
    """The effect of each column that has one on the class of this code, the largest first.

    Examples
    --------
    >>> from imbcore_explain import effects
    >>> strongest = effects(imbcore.Pipeline(learner="logistic").fit(X, y), code=1)[0]
    >>> strongest.column, strongest.direction
    ('x0', 'more raises it')
    """
    game = Game(model)
    background = game.background
    cells = background.rows.cells.toarray() if sparse.issparse(background.rows.cells) else background.rows.cells
    grids = [_grid(cells[:, player], model.schema_.content(player)) for player in range(len(game.columns))]
    grids = [(rows, counts) if len(rows) > 1 else (rows[:0], counts[:0]) for rows, counts in grids]
    sizes = [len(rows) for rows, _ in grids]
    n_others = min(len(cells), max(4, MOST_MIXES // max(1, sum(sizes))))
    others = np.tile((np.arange(n_others) + 0.5) * len(cells) // n_others, sum(sizes)).astype(np.intp)
    rows = np.repeat(np.concatenate([rows for rows, _ in grids]), n_others)
    players = np.repeat(np.arange(len(grids)), np.array(sizes) * n_others)
    if not len(rows):
        return []
    scores = game.mixed_scores(background, rows, others, lambda mixes, present: players[mixes] == present)
    log_odds = game.log_odds_of_scores(scores, np.full(len(scores), code)).reshape(-1, n_others)
    found = []
    for player, (start, stop) in enumerate(itertools.pairwise(np.cumsum([0, *sizes]))):
        if stop > start and np.ptp(means := log_odds[start:stop].mean(axis=1)) > 1e-9:
            (donors, counts), content = grids[player], model.schema_.content(player)
            probabilities, values = special.expit(log_odds[start:stop]).mean(axis=1), cells[donors, player]
            if content == "text":
                values, probabilities = np.arange(len(donors), dtype=np.float64), np.sort(probabilities)
            size = float(np.sqrt(np.cov(means, fweights=counts, ddof=0)))
            found.append(
                Effect(game.columns[player], content, values, _names(game, player, donors), probabilities, size)
            )
    return sorted(found, key=lambda effect: -effect.size)


def _grid(cells: Array, content: Content) -> tuple[Array, Array]:
    """The background rows whose values are tried, and how many rows each stands for."""
    if content == "text":
        return np.arange(len(cells)), np.ones(len(cells), np.intp)
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    if len(firsts) <= MOST_VALUES:
        return firsts, counts
    if content == "categories":
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES])
        return firsts[kept], counts[kept]
    kept = np.rint(np.linspace(0, len(firsts) - 1, MOST_VALUES)).astype(np.intp)
    return firsts[kept], np.bincount(np.abs(np.arange(len(firsts))[:, None] - kept).argmin(axis=1), counts).astype(
        np.intp
    )


def _names(game: Game, player: int, donors: Array) -> list[str]:
    rows = game.background.rows.take(donors)
    if player in rows.schema.levels:
        return [level or "(missing)" for level in rows.values(player)]
    content = rows.schema.content(player)
    return [spelt(float(f"{it:.4g}") if content == "numbers" else it, content) for it in rows.values(player)]
