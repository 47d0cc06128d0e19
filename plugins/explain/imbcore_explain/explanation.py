"""What `Pipeline.explain` returns."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, ImbcoreError, Pipeline
from imbcore.data import Table, as_table, require_label, spelt
from imbcore.errors import quietly
from imbcore.pipeline import Displayed
from imbcore_explain.exact import exact_values, summing_learner
from imbcore_explain.game import Game, Points
from imbcore_explain.sampled import sampled_values
from imbcore_explain.words import telling_words

NEGLIGIBLE, LONGEST_VALUE, ROWS_SHOWN = 1e-9, 60, 10


@attrs.frozen(eq=False, repr=False, kw_only=True)
class Explanation(Displayed):
    """Shapley values in the user's columns. `base + values.sum(axis=1)` is each row's calibrated log-odds.

    Attributes
    ----------
    values, columns
        By row and column, how far the column moves the log-odds. The columns are those that the model uses.
    base
        The log-odds of the background rows: one number, or one for each row if their classes differ.
    labels
        For each row, the class that is explained.
    is_exact
        False if the values were sampled.

    Examples
    --------
    >>> model = imbcore.Pipeline(learner="logistic", random_state=0).fit(X, y)
    >>> why = model.explain([[3.0, 0, 0, 0, 0]])
    >>> why.values.shape, why.reasons(1)
    ((1, 5), [['x0 = 3 (raises)']])
    """

    values: Array
    columns: list[str]
    base: Any
    labels: Array
    is_exact: bool
    _game: Game
    _points: Points
    _codes: Array
    _table: Table

    def reasons(self, count: int = 3) -> list[list[str]]:
        """For each row, the columns that matter most, each with the row's value and the way that it pushes."""
        orders = np.argsort(-np.abs(self.values), axis=1, kind="stable")[:, :count]
        shown = {player: self._spelt(player) for player in np.unique(orders).tolist()}
        return [list(self._reasons_of(row, order, shown)) for row, order in enumerate(orders.tolist())]

    def _reasons_of(self, row: int, players: list[int], shown: dict[int, Array]) -> Iterator[str]:
        for player in players:
            if abs(push := self.values[row, player]) <= NEGLIGIBLE:
                return
            name, value, way = self.columns[player], shown[player][row], "raises" if push > 0 else "lowers"
            is_text = value is not None and player in self._points.rows.schema.texts
            if is_text and (
                words := telling_words(
                    self._game, self._points.take(np.array([row])), player, self._codes[row], np.sign(push)
                )
            ):
                quoted = ", ".join(f'"{word}"' for word in words)
                yield f"{name} has {quoted} ({way})"
            elif value is None:
                yield f"{name} is missing ({way})"
            else:
                yield f"{name} = {value if len(value) <= LONGEST_VALUE else value[: LONGEST_VALUE - 1] + '…'} ({way})"

    def _spelt(self, player: int) -> Array:
        """Each row's value as its table has it, or None where it is missing."""
        rows = self._points.rows
        schema, values = rows.schema, rows.values(player)
        column = self._table.column(schema.positions_in(self._table)[player])
        if player in schema.levels:
            return values
        if column.is_text:  # It may have a unit, or be a word among numbers.
            codes, texts = column.factorised()
            return np.array([None if text is None else str(text).strip() or None for text in texts], object)[codes]
        distinct, codes = np.unique(values, return_inverse=True)
        rounded = distinct if schema.content(player) != "numbers" else [float(f"{it:.12g}") for it in distinct]
        return np.array([None if np.isnan(it) else spelt(it, schema.content(player)) for it in rounded], object)[codes]

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for that library's plots. A category's `data` is the number of its level."""
        try:
            import shap
        except ImportError as error:
            raise ImbcoreError("This needs the package shap. Install it.") from error
        cells = self._points.rows.cells[:, : len(self.columns)]
        return shap.Explanation(
            self.values,
            base_values=np.broadcast_to(self.base, len(self.values)).copy(),
            data=cells.toarray() if sparse.issparse(cells) else cells,
            display_data=np.column_stack([self._spelt(player) for player in range(len(self.columns))]),
            feature_names=self.columns,
        )

    def head(self, count: int = ROWS_SHOWN) -> "Explanation":
        """That of the first rows."""
        rows = np.arange(min(count, len(self.values)))
        return attrs.evolve(
            self,
            values=self.values[rows],
            base=self.base[rows] if np.ndim(self.base) else self.base,
            labels=self.labels[rows],
            points=self._points.take(rows),
            codes=self._codes[rows],
            table=as_table(self._table.take(rows)),
        )

    def __repr__(self) -> str:
        lines = [f"{row}: {'; '.join(reasons)}" for row, reasons in enumerate(self.head().reasons())]
        more = [f"and {len(self.values) - ROWS_SHOWN:,} more rows"] if len(self.values) > ROWS_SHOWN else []
        return "\n".join([*lines, *more])


def explain(model: Pipeline, X: Any, label: Any, background: Any) -> Explanation:
    game, table = Game(model, background), as_table(X)
    points = game.points(table)
    if label is None and model.positive_code_ is None:
        with quietly():
            codes = model.class_codes_[np.searchsorted(model.classes_, model.predict(points.rows))]
    else:
        code = model.positive_code_ if label is None else model.class_codes_[require_label(label, model.classes_)]
        codes = np.full(table.shape[0], code)
    learner = summing_learner(game)
    values, bases = exact_values(game, learner, points, codes) if learner else sampled_values(game, points, codes)
    return Explanation(
        values=values,
        columns=game.columns,
        base=bases if label is None and model.positive_code_ is None else float(bases[0]),
        labels=model.labels_of(codes),
        is_exact=learner is not None,
        game=game,
        points=points,
        codes=codes,
        table=table,
    )
