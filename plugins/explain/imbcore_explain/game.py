"""The game whose Shapley values are the reasons: a row takes some of its columns from a typical row instead."""

from collections.abc import Callable
from typing import Any, NamedTuple

import attrs
import numpy as np
from scipy import sparse, special

from imbcore import Array, Learner, Matrix, Pipeline, TypedRows, notice, parallel_map
from imbcore.compute import spans
from imbcore.data import as_table

CELLS_PER_TASK = 1 << 18
LEAST_PROBABILITY = 1e-12
"""An uncalibrated learner may say 0, whose log-odds are infinite."""


class Points(NamedTuple):
    """Rows, and their features."""

    rows: TypedRows
    features: Matrix

    def take(self, rows: Array | slice) -> "Points":
        """Some of them."""
        return Points(self.rows.take(rows), self.features[rows])


class Game:
    """A fitted pipeline, its columns as the players, and the background rows that stand in for an absent player.

    Attributes
    ----------
    columns
        The players' names.
    player_of_cell, player_of_feature
        The player that each belongs to. A feature of several columns has -1.
    """

    def __init__(self, model: Pipeline, background: Any = None) -> None:
        self.model, schema = model, model.schema_
        players = {position: player for player, position in enumerate(dict.fromkeys(schema.used))}
        self.columns = schema.column_names()[: len(players)]
        self.player_of_cell = np.array([players[position] for position in schema.used])
        self.player_of_feature = np.array(
            [-1 if it is None else self.player_of_cell[it] for it in model.encoder_.sources(len(schema.used))]
        )
        self.background = self._kept_background() if background is None else self.points(background)

    def points(self, X: Any) -> Points:
        """A table as the model reads and encodes it."""
        return self.encoded(self.model.schema_.read(as_table(X)))

    def encoded(self, rows: TypedRows) -> Points:
        """Typed rows with their features."""
        return Points(rows, self.model.encoder_.encode(rows))

    def _kept_background(self) -> Points:
        schema, reference = self.model.schema_, self.model.reference_
        if reference is not None:
            return Points(
                TypedRows(schema, reference.cells, {index: [""] for index in schema.texts}), reference.features
            )
        notice(
            "This model keeps no typical rows, so reasons start from the mean numbers and from unseen "
            "levels. Train it again for better ones."
        )
        assert schema.statistics is not None
        cells = schema.statistics.means[None].copy()
        for index, levels in schema.levels.items():
            cells[0, index] = len(levels)
        return self.encoded(TypedRows(schema, cells, {index: ["?"] for index in schema.levels}))

    def log_odds_of_scores(self, scores: Array, codes: Array) -> Array:
        """From the learner's scores, the calibrated log-odds of each row's class against all the others."""
        if self.model.calibration_ is not None:
            logits = self.model.calibration_.logits(scores)
        else:
            logits = (
                np.log(np.maximum(scores, LEAST_PROBABILITY)) if self.model.learner_.gives_probabilities else scores
            )
        is_own = np.arange(logits.shape[1]) == codes[:, None]
        others = logits[~is_own].reshape(len(logits), -1)
        log_odds: Array = logits[is_own] - (others[:, 0] if others.shape[1] == 1 else special.logsumexp(others, axis=1))
        return log_odds

    def scores(self, features: Matrix) -> Array:
        """The learner's."""
        return self.model.learner_.classify(features).scores

    def mixed_scores(
        self,
        points: Points,
        rows: Array,
        others: Array,
        is_present: Callable[[Array, Array], Array],
        learner: Learner | None = None,
    ) -> Array:
        """The scores of mixed rows: each has its row's value where a player is present, and else that of its other row.

        `is_present` is given the numbers of mixed rows and of players, in arrays that broadcast.
        """

        def score(span: slice) -> Array:
            mixes = np.arange(len(rows))[span]
            own, theirs = points.features[rows[span]], self.background.features[others[span]]
            features = _mixed(own, theirs, lambda lines, at: is_present(mixes[lines], self.player_of_feature[at]))
            if len(shared := np.flatnonzero(self.player_of_feature < 0)):
                own_rows, other_rows = points.rows.take(rows[span]), self.background.rows.take(others[span])
                is_own = is_present(mixes[:, None], self.player_of_cell)
                again = self.model.encoder_.encode(_mixed_rows(own_rows, other_rows, is_own))
                features = _mixed(again, features, lambda lines, at: np.isin(at, shared) & (lines >= 0))
            return (learner or self.model.learner_).classify(features).scores

        width = (
            points.features.nnz // len(points.rows) + 1
            if sparse.issparse(points.features)
            else points.features.shape[1]
        )
        parts = parallel_map(score, spans(len(rows), max(256, CELLS_PER_TASK // width)))
        return np.concatenate([np.empty((0, len(self.model.classes_))), *parts])


def _mixed(first: Matrix, second: Matrix, is_first: Callable[[Array, Array], Array]) -> Matrix:
    if not (sparse.issparse(first) or sparse.issparse(second)):
        return np.where(is_first(np.arange(len(first))[:, None], np.arange(first.shape[1])), first, second)
    parts = [sparse.coo_array(part, copy=True) for part in (first, second)]
    for part, is_wanted in zip(parts, (True, False), strict=True):
        part.data *= is_first(*part.coords) == is_wanted
    return sparse.csr_array(parts[0] + parts[1])


def _mixed_rows(own: TypedRows, others: TypedRows, is_own: Array) -> TypedRows:
    """Each table numbers its unseen levels for itself, so the others' go on after ours."""
    cells, unseen = others.cells.toarray() if sparse.issparse(others.cells) else others.cells.copy(), dict(own.unseen)
    for index, levels in others.unseen.items():
        cells[cells[:, index] >= len(own.schema.levels[index]), index] += len(unseen.get(index, ()))
        unseen[index] = [*unseen.get(index, ()), *levels]
    own_cells = own.cells.toarray() if sparse.issparse(own.cells) else own.cells
    return attrs.evolve(own, cells=np.where(is_own, own_cells, cells), unseen=unseen)
