"""A second file, whose rows a problem is tested on."""

import attrs
import numpy as np
import polars as pl

from imbcore import ImbcoreError, Pipeline, notice
from imbcore.data import FrameLayout, find_label
from imbcore.errors import listing
from imbcore_tables import (
    Batch,
    LaterFile,
    Problem,
    TableFile,
    as_categories,
    as_labels,
    labelled_rows,
    require_numbers,
    stacked,
)


def with_test_rows(problem: Problem, file: TableFile, model: Pipeline) -> Problem:
    """The problem's rows and then the file's, which are read as the model, once trained, would read them."""
    training = model.dataset(problem.table, problem.y).typed
    schema = attrs.evolve(training.schema, statistics=training.statistics)
    later, layout = LaterFile(file, schema), FrameLayout.of(training)
    needed = [problem.y.name] if problem.weights is None else [problem.y.name, problem.weights.name]
    names = file.match(needed, lacks=f"columns of {problem.name}") | file.match(problem.carried.columns)
    file.expect({theirs: "numbers" if ours in needed[1:] else "words" for ours, theirs in names.items()})
    file.parser.levels[names[problem.y.name]] = list(map(str, problem.classes))

    batches = list(file.batches())
    whole = Batch(stacked([batch.rows for batch in batches]), pl.concat(batch.lines for batch in batches))
    others = file.typed(whole, names.values()).rename({theirs: ours for ours, theirs in names.items()})
    labels = as_labels(others[problem.y.name], as_written=True)
    rows = labelled_rows(labels, file.path.name)
    labelled, others = Batch(whole.rows[rows], whole.lines[rows]), others[rows]
    typed = schema.read(later.table(labelled))
    schema.report_changes(typed)
    for name in needed[1:]:
        require_numbers(others[name], lambda row: file.place(labelled.lines[row]), is_weight=True)

    def extended(ours: pl.Series) -> pl.Series:
        return _joined(ours, others[ours.name] if ours.name in others else pl.Series([None] * len(rows)))

    return attrs.evolve(
        problem,
        X=pl.DataFrame(list(map(_joined, problem.X, layout.frame(typed)))),
        y=_extended_labels(problem, labels[rows], file.path.name),
        ids=pl.DataFrame([extended(column.cast(pl.String)) for column in problem.ids]),
        rows=np.concatenate([problem.rows, rows]),
        weights=None if problem.weights is None else extended(problem.weights),
        groups=None if problem.groups is None else extended(problem.groups),
    )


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
