"""The search in wide sparse cells, whose cost follows the stored values and not the columns."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.compiled import inlined, lean
from imbcore.compute.neighbours.layout import Answers, Distance
from imbcore.compute.neighbours.rules import cannot_improve, offer, rounded
from imbcore.compute.parallel import over_spans

PAIRS_PER_TASK = 1 << 21
MARGIN = 1e-9
"""Far above the rounding error of float64 products, relative to the two points' squared norms."""


class Lines(NamedTuple):
    """Compressed rows or columns, in one set of types, so that the kernel compiles once."""

    starts: Array
    indices: Array
    values: Array

    @classmethod
    def of(cls, matrix: Matrix) -> "Lines":
        return cls(matrix.indptr.astype(np.intp), matrix.indices.astype(np.intp), matrix.data)


def search(
    queries: Matrix, own_rows: Array, references: Matrix, rows: Array, distance: Distance, answers: Answers
) -> None:
    queries, references = _filled(queries, distance), _filled(references, distance)
    norms = references.power(2) @ distance.factors**2 * (distance.sign - MARGIN)
    asked, by_row, by_column = Lines.of(queries), Lines.of(references), Lines.of(references.tocsc())

    def answer(span: slice) -> None:
        screened = np.empty(len(rows))
        _search(span.start, span.stop, asked, own_rows, by_row, by_column, rows, norms, distance, answers, screened)

    over_spans(answer, len(own_rows), PAIRS_PER_TASK // len(rows))


def _filled(cells: Matrix, distance: Distance) -> Matrix:
    filled = sparse.csr_array(cells, dtype=np.float64, copy=True)
    filled.sum_duplicates()
    np.copyto(filled.data, distance.centre[filled.indices], where=np.isnan(filled.data))
    return filled


@inlined
def _squared_distance(queries: Lines, query: int, references: Lines, position: int, factors: Array) -> float:
    one, one_stop = queries.starts[query], queries.starts[query + 1]
    other, other_stop = references.starts[position], references.starts[position + 1]
    total = 0.0
    while one < one_stop or other < other_stop:
        one_column = queries.indices[one] if one < one_stop else len(factors)
        other_column = references.indices[other] if other < other_stop else len(factors)
        column, gap = min(one_column, other_column), 0.0
        if one_column == column:
            gap, one = queries.values[one], one + 1
        if other_column == column:
            gap, other = gap - references.values[other], other + 1
        total += (gap * factors[column]) * (gap * factors[column])
    return rounded(total)


@lean
def _search(
    first: int,
    last: int,
    queries: Lines,
    own_rows: Array,
    by_row: Lines,
    by_column: Lines,
    rows: Array,
    norms: Array,
    distance: Distance,
    answers: Answers,
    screened: Array,
) -> None:
    sign = distance.sign
    for query in range(first, last):
        for position in range(len(rows)):
            screened[position] = norms[position]
        shift = 0.0
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            column = queries.indices[entry]
            value = queries.values[entry] * distance.factors[column]
            shift += value * value * (sign - MARGIN)
            weight = -2.0 * sign * value * distance.factors[column]
            for other in range(by_column.starts[column], by_column.starts[column + 1]):
                screened[by_column.indices[other]] += weight * by_column.values[other]
        for position in range(len(rows)):
            if screened[position] + shift > answers.bounds[query]:
                continue
            if rows[position] != own_rows[query] and not cannot_improve(answers, query, position, sign):
                square = sign * _squared_distance(queries, query, by_row, position, distance.factors)
                if square <= answers.bounds[query]:
                    offer(answers, query, position, square)
