"""Resampled rows in the file's own columns. Real rows are read again, so that they are written as they were."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from imbcore import Array, Dataset, Matrix
from imbcore.compute import spans
from imbcore.data import PolarsTable, donors_of, new_rows_of, parents_of, synthetic_rows
from imbcore.errors import quietly
from imbcore_tables import Batch, Numbers, Problem, Spelling, TableFile, beside, stacked

CELLS_PER_BATCH, FEWEST_ROWS_PER_BATCH = 1 << 19, 2000


def resampled_batches(
    file: TableFile, problem: Problem, drawn: Dataset, as_text: bool, provenance: bool
) -> Iterator[pl.DataFrame]:
    """The kept rows and then the new ones. A new row is its donor with new feature values and no identifier."""
    is_raw = as_text or file.format.is_typed
    origins = problem.rows[donors_of(drawn)]
    n_kept = len(drawn) - int(drawn.is_new.sum())
    donors = np.unique(origins[n_kept:])
    parents = parents_of(drawn) if provenance else None

    def traced(rows: pl.DataFrame, span: slice) -> pl.DataFrame:
        if parents is None:
            return rows
        marks, *others = _provenance(drawn, parents, problem.rows, span)
        with quietly():  # A row that an earlier run made is still synthetic.
            marks = marks.scatter(synthetic_rows(PolarsTable(rows)), True)
        return beside(rows, [marks, *others])

    donor_parts, start = [], 0
    for batch in file.batches():
        rows, bounds = batch.rows if is_raw else _typed(file, batch, problem), (start, start + batch.rows.height)
        kept = slice(*np.searchsorted(origins[:n_kept], bounds))
        yield traced(rows[origins[kept] - start], kept)
        donor_parts.append(rows[donors[slice(*np.searchsorted(donors, bounds))] - start])
        start = bounds[1]
    if n_kept == len(drawn):
        return
    spellings = file.parser.spellings if is_raw else {}
    donor_rows, made = stacked(donor_parts), new_rows_of(drawn).native
    for span in spans(len(drawn) - n_kept, max(FEWEST_ROWS_PER_BATCH, CELLS_PER_BATCH // len(file.columns))):
        new = slice(n_kept + span.start, n_kept + span.stop)
        lines, real = pl.Series(np.searchsorted(donors, origins[new])), np.searchsorted(problem.rows, origins[new])
        changes = {now.name: (now, was) for now, was in zip(made[span], problem.X[real], strict=True)}
        if problem.weights is not None and drawn.weights is not None:
            was = problem.weights[real]
            changes[was.name] = pl.Series(drawn.weights[new]).cast(was.dtype), was
        columns = [
            cells.clear(len(lines))
            if cells.name in problem.ids
            else _rewritten(cells, lines, *changes[cells.name], spellings.get(cells.name, "words"), as_text)
            if cells.name in changes
            else cells[lines]
            for cells in donor_rows
        ]
        yield traced(pl.DataFrame(columns), new)


def _typed(file: TableFile, batch: Batch, problem: Problem) -> pl.DataFrame:
    """Text for a format that has types. Features are typed as they were read, and the rest where that loses nothing."""
    spellings = file.parser.spellings
    features = file.typed(
        batch,
        [
            name
            for name, dtype in problem.X.schema.items()
            if dtype != pl.String and spellings.get(name, "words") != "words"
        ],
    )
    return pl.DataFrame([features[cells.name] if cells.name in features else _lossless(cells) for cells in batch.rows])


def _lossless(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells
    text = cells.replace("", None)
    if text.count() and text.drop_nulls().is_in(["True", "False"]).all():
        return text == "True"
    readings = (text.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64))
    return next((it for it in readings if it.count() and it.cast(pl.String).equals(text)), text)


def _rewritten(
    cells: pl.Series, lines: pl.Series, now: pl.Series, was: pl.Series, spelling: Spelling, as_text: bool
) -> pl.Series:
    """The donors' cells, but for those whose value has changed."""
    if now.equals(was):
        return cells[lines]
    if as_text and spelling == Numbers() and not now.has_nulls():
        return now.rename(cells.name)  # The writer spells plain numbers itself, and sooner.
    is_changed = now.ne_missing(was)
    if spelling != "words":
        now = spelling.spell(now)
    elif now.dtype != cells.dtype and cells.dtype in (pl.Time, pl.Binary):
        now = now.to_physical() if cells.dtype == pl.Time else now.cast(pl.String).str.decode("hex")
    return now.cast(cells.dtype).zip_with(is_changed, cells[lines]).rename(cells.name)


def _provenance(drawn: Dataset, parents: Matrix, file_rows: Array, span: slice) -> list[pl.Series]:
    """Rows are numbered from 1 among the file's data rows."""
    is_new, sources, links = drawn.is_new[span], drawn.sources[span], parents[span].tocoo()
    pairs = pl.DataFrame({"row": links.row, "parent": file_rows[links.col] + 1})
    listed = pairs.group_by("row", maintain_order=True).agg(pl.col("parent").cast(pl.String).str.join(" "))["parent"]
    return [
        pl.Series("is_synthetic", is_new),
        pl.Series("source_row", file_rows[sources] + 1).set(pl.Series(sources < 0), None),
        listed.set(pl.Series(~is_new | (sources < 0)), None).rename("parent_rows"),
    ]
