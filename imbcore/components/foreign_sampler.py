"""Any object with `fit_resample`, as a sampler."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar

import attrs
import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix, Rng
from imbcore.components.foreign import blamed_on, seeded_copy
from imbcore.components.parameters import component, part
from imbcore.components.sampler import Counts, Sampler
from imbcore.components.selector import Selection
from imbcore.compute.neighbours import Space
from imbcore.data.dataset import Dataset
from imbcore.data.labels import read_labels
from imbcore.data.plan import Plan
from imbcore.errors import ImbcoreError


@component()
class ForeignSampler(Sampler):
    """Another library's sampler, which sees the encoded matrix.

    Its new rows have no parents. They keep their numbers, and take the rest from the nearest row of their class.
    """

    extrapolates: ClassVar[bool] = True

    resampler: Any = part("sampler", None, "An object with fit_resample.")

    def __str__(self) -> str:
        return type(self.resampler).__name__

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        # Its own seed is part of the stream. Kept as it is, it would make every draw the same.
        self.resampler_ = resampler = seeded_copy(self.resampler, rng, keep_seeds=False)
        if counts is not None:
            if not hasattr(resampler, "sampling_strategy"):
                raise ImbcoreError(f"This learner sets class counts, but {self} has no sampling_strategy to take them.")
            resampler.sampling_strategy = {data.label(code): count for code, count in counts.items()}
        given = data.points
        with blamed_on(self):
            made, labels = resampler.fit_resample(given.copy(), data.classes[data.y])
        made = sparse.csr_array(made, dtype=np.float64) if sparse.issparse(given) else np.asarray(made, np.float64)
        classes, positions = read_labels(labels)
        codes = np.array([data.code_of(label) for label in classes.tolist()])[positions]
        if made.shape != (len(codes), given.shape[1]):
            raise ImbcoreError(f"{self} must return rows with the columns that it was given, and a label for each.")
        sources = _matching_rows(given, data.y, made, codes, getattr(resampler, "sample_indices_", None))
        plans = [Plan.keep(sources[sources >= 0])]
        for code in np.unique(codes[sources < 0]):
            plans.append(_new_rows(data, given, made[(sources < 0) & (codes == code)], data.rows_of(code)))
        return Plan.join(plans)


def _matching_rows(given: Matrix, given_codes: Array, made: Matrix, codes: Array, claimed: Any) -> Array:
    """For each row that was made, the given row that it is, or -1."""
    if claimed is not None and len(claimed) == len(codes) and not abs(given[claimed] - made).sum():
        return np.asarray(claimed)
    equal_rows = defaultdict(list)
    for row, key in reversed(list(enumerate(zip(_row_bytes(given), given_codes.tolist(), strict=True)))):
        equal_rows[key].append(row)
    matches = (equal_rows.get(key, [-1]) for key in zip(_row_bytes(made), codes.tolist(), strict=True))
    return np.array([rows.pop() if len(rows) > 1 else rows[0] for rows in matches], np.intp)


def _row_bytes(matrix: Matrix) -> Iterator[bytes]:
    if not sparse.issparse(matrix):
        return (row.tobytes() for row in matrix)
    matrix = matrix.sorted_indices()
    matrix.eliminate_zeros()
    pairs = np.column_stack([matrix.indices, matrix.data])
    return (row.tobytes() for row in np.split(pairs, matrix.indptr[1:-1]))


def _new_rows(data: Dataset, given: Matrix, new: Matrix, class_rows: Array) -> Plan:
    donors = Space(given).nearest_to(new, class_rows, 1).rows[:, 0]
    numeric = data.statistics.numeric
    units = data.statistics.spreads[numeric] if data.scale else np.ones(len(numeric))
    gaps = (new - given[donors])[:, : len(numeric)] * units
    if sparse.issparse(gaps):
        return attrs.evolve(Plan.copy(donors, sparse.csr_array(gaps)), is_traceable=False)
    offsets = np.zeros((len(donors), len(data.kinds)))
    offsets[:, numeric] = gaps
    return attrs.evolve(Plan.copy(donors, offsets), is_traceable=False)
