"""A second file, whose rows a problem is tested on."""

import attrs
import numpy as np
import polars as pl

from imbcore import ImbcoreError, Pipeline, TypedRows, notice
from imbcore.data import FrameLayout, PolarsTable, find_label, synthetic_rows
from imbcore.errors import listing
from imbcore_tables import (
    Batch,
    LaterFile,
    Problem,
    TableFile,
    as_categories,
    file_labels,
    labelled_rows,
    plain_text,
    require_numbers,
    stacked,
)


def with_test_rows(problem: Problem, file: TableFile, model: Pipeline) -> Problem:
    """The problem's rows and then the file's, which are read as the model, once trained, would read them."""
    training = model.dataset(problem.table, problem.y).typed
    schema = attrs.evolve(training.schema, statistics=training.statistics)
    later = LaterFile(file, schema)
    needed = [problem.y.name] if problem.weights is None else [problem.y.name, problem.weights.name]
    names = file.match(needed, lacks=f"columns of {problem.name}") | file.match(problem.carried.columns)
    names |= file.match(problem.others.columns, lacks="columns that --by names")
    file.expect({theirs: "numbers" if ours in needed[1:] else "words" for ours, theirs in names.items()})
    file.parser.levels[names[problem.y.name]] = list(map(str, problem.classes))

    batches = list(file.batches())
    whole = Batch(stacked([batch.rows for batch in batches]), pl.concat(batch.lines for batch in batches))
    others = file.typed(whole, names.values()).rename({theirs: ours for ours, theirs in names.items()})
    labels = file_labels(file, whole.rows[names[problem.y.name]])
    rows = np.setdiff1d(labelled_rows(labels, file.path.name), synthetic_rows(PolarsTable(whole.rows)))
    labelled, others = Batch(whole.rows[rows], whole.lines[rows]), others[rows]
    typed = schema.read(later.table(labelled))
    schema.report_changes(typed)
    for name in needed[1:]:
        require_numbers(others[name], lambda row: file.place(labelled.lines[row]), is_weight=True)

    def extended(ours: pl.Series) -> pl.Series:
        return _joined(ours, others[ours.name] if ours.name in others else pl.Series([None] * len(rows)))

    return attrs.evolve(
        problem,
        X=pl.DataFrame(list(map(_joined, problem.X, _columns(training, typed)))),
        y=_extended_labels(problem, labels[rows], file.path.name),
        ids=pl.DataFrame([extended(column.cast(pl.String)) for column in problem.ids]),
        others=pl.DataFrame([extended(plain_text(column)) for column in problem.others]),
        rows=np.concatenate([problem.rows, rows]),
        weights=None if problem.weights is None else extended(problem.weights),
        entities=None if problem.entities is None else np.append(problem.entities, -1 - np.arange(len(rows))),
        groups=None if problem.groups is None else extended(problem.groups),
    )


def _columns(training: TypedRows, later: TypedRows) -> list[pl.Series]:
    """The later rows as the training file's columns were typed. Words go back among their numbers."""
    width, columns = training.schema.n_given, []
    frame = FrameLayout.of(training.select(range(width))).frame(later.select(range(width)))
    levels = {later.schema.used[index]: later.values(index) for index in range(width, len(later.schema.used))}
    for position, column in enumerate(frame):
        if position in levels and training.origin and training.origin.columns[position].is_text:
            column = plain_text(column).fill_null(pl.Series(levels[position].tolist(), dtype=pl.String))
        columns.append(column)
    return columns


def _joined(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    if ours.dtype in (pl.Enum, pl.Categorical):
        return as_categories(pl.concat([ours.cast(pl.String), theirs.cast(pl.String)]), merge=False)
    return stacked([ours.to_frame(), theirs.to_frame(ours.name)]).to_series()


def _extended_labels(problem: Problem, labels: pl.Series, source: str) -> pl.Series:
    classes, found = np.array(list(problem.classes), dtype=object), labels.unique(maintain_order=True).to_list()
    known = {label: classes[at] for label in found if (at := find_label(label, classes)) is not None}
    if len(set(known.values())) < 2 and len(known) == len(found):
        raise ImbcoreError(f"{source} holds one class, {found[0]!r}. Scores need test rows of two.")
    if unknown := [repr(label) for label in found if label not in known]:
        if len(classes) == 2 or len(known) < 2:
            raise ImbcoreError(f"{source} has labels that {problem.name} has not: {listing(unknown)}. Make them agree.")
        notice(f"{source} has classes that were never trained on: {listing(unknown)}.")
    return pl.Series(problem.y.name, [*problem.y, *(known.get(label, label) for label in labels)], strict=False)
