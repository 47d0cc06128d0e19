"""Rows as points, and the questions that can be asked about them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.neighbours.layout import Answers, Distance, Points
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy

CELLS_PER_STORED_VALUE = 16
"""Sparse cells that are at least this full are searched as dense ones."""


class Neighbours(NamedTuple):
    """For each query, its neighbours from the nearest on. Equal distances go by position in `among`."""

    rows: Array
    distances: Array


class Space:
    """A squared distance is the sum of squared gaps in the numeric columns, plus 1 for each category that differs.

    Gaps are divided by `spreads`, and a missing value stands at `centre`. Distances that agree to ten digits
    count as equal, so that the rounding of a unit conversion breaks no tie. A row never meets itself, though it
    meets its copies. Each call indexes `among` anew, so ask about many rows at once.
    """

    def __init__(
        self, cells: Matrix, centre: Array | None = None, spreads: Array | None = None, is_category: Array | None = None
    ) -> None:
        width = cells.shape[1]
        self.cells = cells
        self.centre = _means(cells) if centre is None else np.array(centre, np.float64)
        self.factors = np.ones(width) if spreads is None else 1.0 / np.asarray(spreads, np.float64)
        self.is_category = np.zeros(width, bool) if is_category is None else is_category

    def nearest(self, rows: Array, among: Array, k: int) -> Neighbours:
        """The k nearest of `among` to each of `rows`. k shrinks if `among` is too small for some row to have k."""
        return self._rank(None, self._checked(rows), self._checked(among), k)

    def farthest(self, rows: Array, among: Array, k: int) -> Neighbours:
        """Like `nearest`, from the farthest on."""
        return self._rank(None, self._checked(rows), self._checked(among), k, sign=-1.0)

    def nearest_to(self, points: Matrix, among: Array, k: int) -> Neighbours:
        """The k nearest of `among` to each of `points`, which are other rows with the same columns."""
        if points.shape[1:] != self.cells.shape[1:]:
            raise ImbcoreError(f"The points need {self.cells.shape[1]} columns, but have the shape {points.shape}.")
        return self._rank(points, np.full(points.shape[0], -1, np.intp), self._checked(among), k)

    def count_closer(self, rows: Array, among: Array, radii: Array, most: int, *, or_equal: bool = False) -> Array:
        """For each of `rows`, how many of `among` are closer than its radius.

        Counting stops at `most`, which makes this far cheaper than `nearest` where most rows get there.
        """
        rows, among = self._checked(rows), self._checked(among)
        bounds = _squared(radii, len(rows))
        answers = _answers(bounds if or_equal else np.nextafter(bounds, -1.0), most=most)
        if most > 0:
            self._search(None, rows, among, answers)
        return answers.counts

    def reached(self, rows: Array, among: Array, radii: Array, own_radii: Array | float = np.inf) -> Array:
        """Which of `among` lie within the radius of one of `rows`, and have that row within their own radius."""
        rows, among = self._checked(rows), self._checked(among)
        answers = _answers(_squared(radii, len(rows)))._replace(reaches=_squared(own_radii, len(among)))
        self._search(None, rows, among, answers)
        return answers.reaches < 0

    def _checked(self, rows: Array) -> Array:
        """The kernels trust row numbers, so a plugin's slip must stop here."""
        rows = np.array(rows, np.intp)
        if rows.ndim != 1 or (len(rows) and rows.view(np.uintp).max() >= self.cells.shape[0]):
            raise ImbcoreError(f"A neighbour query needs a list of rows from 0 to {self.cells.shape[0] - 1}.")
        return rows

    def _rank(self, points: Matrix | None, rows: Array, among: Array, k: int, sign: float = 1.0) -> Neighbours:
        if k >= len(among):
            k = len(among) - int(np.isin(rows, among).any())
        answers = _answers(np.full(len(rows), np.inf), k)
        if k:
            self._search(points, rows, among, answers, sign)
        squares = np.abs(answers.squares, out=answers.squares)
        return Neighbours(among[answers.found], np.sqrt(squares, out=squares))

    def _search(self, points: Matrix | None, rows: Array, among: Array, answers: Answers, sign: float = 1.0) -> None:
        if not (len(rows) and len(among)):
            return
        distance = self._distance if sign > 0 else self._distance._replace(sign=sign)
        if self._needs_sparse_search(points):
            from imbcore.compute.neighbours import wide

            wide.search(
                self.cells[rows] if points is None else points, rows, self.cells[among], among, distance, answers
            )
        else:
            from imbcore.compute.neighbours import dense

            queries = self._points(rows) if points is None else Points(_dense(points), np.arange(len(rows)), rows)
            dense.search(queries, self._points(among), distance, answers)

    def _points(self, rows: Array) -> Points:
        """Cells in the kernels' layout are read in place. Of others, a few rows are copied, or all of them once."""
        cells = self.cells
        is_ready = isinstance(cells, np.ndarray) and cells.dtype == np.float64 and cells.flags.c_contiguous
        if is_ready or 4 * len(rows) > cells.shape[0]:
            return Points(self._dense_cells, rows, rows)
        return Points(_dense(cells[rows]), np.arange(len(rows)), rows)

    @lazy
    def _dense_cells(self) -> Array:
        return _dense(self.cells)

    def _needs_sparse_search(self, points: Matrix | None) -> bool:
        if not sparse.issparse(self.cells) or self.is_category.any():
            return False
        return any(
            part.shape[0] * part.shape[1] > CELLS_PER_STORED_VALUE * (part.nnz + part.shape[0])
            for part in (self.cells, points)
            if part is not None and sparse.issparse(part)
        )

    @lazy
    def _distance(self) -> Distance:
        numeric, categories = (~self.is_category).nonzero()[0], self.is_category.nonzero()[0]
        return Distance(self.centre, np.where(self.is_category, 0.0, self.factors), numeric, categories, 1.0)


def _answers(bounds: Array, k: int = 0, most: int = 0) -> Answers:
    shape = len(bounds), k
    counts = np.zeros(len(bounds), np.intp)
    return Answers(bounds, np.full(shape, np.inf), np.full(shape, -1, np.intp), counts, int(most), np.empty(0))


def _squared(radii: Array | float, count: int) -> Array:
    """Rounded as the kernels round, so that a distance which a search returned equals itself as a radius."""
    from imbcore.compute.neighbours.rules import round_squares

    return round_squares(np.minimum(np.full(count, radii, np.float64), 1e150) ** 2)


def _dense(cells: Matrix) -> Array:
    dense = np.ascontiguousarray(cells.toarray() if sparse.issparse(cells) else cells, np.float64).view()
    dense.flags.writeable = False  # Some input is read-only, and numba would compile anew for the other kind.
    return dense


def _means(cells: Matrix) -> Array:
    """Of the values that are present."""
    means: Array = np.asarray(cells.sum(axis=0, dtype=np.float64)).ravel() / cells.shape[0]
    for column in np.isnan(means).nonzero()[0]:
        values = _dense(cells[:, [column]])
        means[column] = np.nansum(values) / max(1, np.count_nonzero(values == values))
    return means
