"""From a file to a classification problem: which column is the target, and what the others are for."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
import polars as pl

from imbcore import Array, ImbcoreError, notice
from imbcore.data import (
    SYNTHETIC_MARK,
    PolarsColumn,
    PolarsTable,
    Table,
    default_positive,
    read_labels,
    require_label,
    synthetic_rows,
)
from imbcore.errors import listing
from imbcore_tables.formats import Roles
from imbcore_tables.identifiers import PROVENANCE, entities_of, is_named_as_identifier, no_features, notice_left_out
from imbcore_tables.oddities import notice_other_words
from imbcore_tables.reading import TableFile, exactly
from imbcore_tables.schema import Source
from imbcore_tables.spellings.parser import TextParser
from imbcore_tables.spellings.words import as_categories
from imbcore_tables.targets import cut_from, file_labels, final_target, labelled_rows, named_target, refuse_stray_label

MOST_CLASSES = 1000


@attrs.frozen(eq=False, kw_only=True)
class Problem:
    """A file's rows, sorted into features, labels and what goes with them."""

    name: str
    X: pl.DataFrame
    y: pl.Series
    target_reason: str
    classes: dict[object, int]
    """The number of rows by label."""
    positive: object
    positive_reason: str
    ids: pl.DataFrame
    rows: Array
    """Each row's position among the file's rows, some of which may have no label."""
    constants: Sequence[str] = ()
    names_of_rows: Sequence[str] = ()
    """The features that also tell rows apart, as people's names do."""
    others: pl.DataFrame = attrs.field(factory=pl.DataFrame)
    weights: pl.Series | None = None
    groups: pl.Series | None = None
    entities: Array | None = None
    """With no `groups`, those that an identifier implies."""
    times: pl.Series | None = None
    file: TableFile | None = None

    @property
    def table(self) -> Table:
        """`X`, with all that a model must know of the file to read later tables alike."""
        table = PolarsTable(self.X)
        if self.file:
            table.source = Source(
                parser=self.file.parser,
                target=self.y.name,
                identifiers=self.carried.columns,
                headerless_names=None if self.file.raw.has_header else self.file.columns,
            )
        return table

    @property
    def blocks(self) -> Any:
        """The `groups` to give a pipeline."""
        return self.entities if self.groups is None else self.groups

    @property
    def carried(self) -> pl.DataFrame:
        """The columns that go with a row's prediction: its identifiers, its name, and its group."""
        columns = [*self.ids, *(self.X[name].cast(pl.String) for name in self.names_of_rows)]
        if self.groups is not None and self.groups.name not in self.ids:
            columns.append(self.groups)
        return pl.DataFrame(columns)

    @property
    def declared_text(self) -> list[str]:
        """The features that the user said are text."""
        return [name for name in self.file.text if name in self.X] if self.file else []

    def summary(self) -> dict[str, object]:
        """The `data` key of JSON output."""
        return {
            "name": self.name,
            "rows": self.X.height,
            "features": self.X.width,
            "classes": {str(label): count for label, count in self.classes.items()},
            "target": self.y.name,
            "positive": None if self.positive is None else str(self.positive),
        }


def read_problem(file: TableFile, roles: Roles, with_synthetic_rows: bool = False, also: Sequence[str] = ()) -> Problem:
    """Read a file, and find what the `roles` leave open: the target, the identifiers and the positive class.

    The columns in `also` are read even if they are no features, as `others`.
    """
    target, reason = named_target(file, roles)
    weight, group, time = (file.find([name])[0] if name else None for name in (roles.weight, roles.group, roles.time))
    weight = weight or file.raw.weight
    kept = file.find([*roles.keep, *file.options.numeric]) + file.categorical + file.text
    unused, index = (_left_out(file, why, {*kept, target, weight, group, time}) for why in ("unused", "index"))
    dropped = [*file.find(roles.drop), *unused]
    ids = list(dict.fromkeys([*file.find(roles.ids), *filter(is_named_as_identifier, dropped), *index]))
    aside = {*dropped, *ids, weight, group, None if time in kept else time}
    if target and target in {*aside, time}:
        raise ImbcoreError(f"Column {target!r} is the target, so it cannot have another use too. Choose with --target.")
    # Until the target is known, any column may be it, and labels must stay as they are written.
    written = list(
        dict.fromkeys(
            [
                *ids,
                *filter(is_named_as_identifier, file.columns),
                target or next((it for it in reversed(file.columns) if it not in aside), file.columns[0]),
            ]
        )
    )
    file.expect(dict.fromkeys(filter(None, [target, group, *ids]), "words"))
    file.expect({weight: "numbers"} if weight else {})
    table, lines, as_written = file.read(
        (it for it in file.columns if it not in {*dropped} - {*ids, *also, weight, group, time}), written
    )
    if target is None:
        target, reason = final_target(
            table.select(exactly(name) for name in table.columns if name not in {*aside, *PROVENANCE})
        )
    labels = file_labels(file, as_written[target] if target in as_written else table[target])
    rows = labelled_rows(labels, file.path.name)
    if not with_synthetic_rows and SYNTHETIC_MARK not in (target, *kept):
        rows = np.setdiff1d(rows, synthetic_rows(PolarsTable(table)))
    if len(rows) < len(labels):
        table, lines, labels, as_written = table[rows], lines[rows], labels[rows], as_written[rows]
    if target not in (*file.categorical, *file.raw.categorical):
        refuse_stray_label(labels, lambda row: file.place(lines[row]))
    for name in filter(None, (weight, time)):
        require_numbers(table[name], lambda row: file.place(lines[row]), is_weight=name == weight)
    y = np.unique(labels.rank("dense").to_numpy(), return_inverse=True)[1]
    candidates = [as_feature(column, file, y) for column in table if column.name not in {*aside, target}]
    X, found_ids, constants, texts = _features(candidates, labels, y, kept)
    id_columns = pl.DataFrame([(as_written if name in as_written else table)[name] for name in (*ids, *found_ids)])
    times = table[time] if time else None
    return problem_of(
        file.path.name,
        X,
        labels,
        roles.positive,
        target_reason=reason,
        ids=id_columns,
        rows=rows,
        constants=constants,
        names_of_rows=texts,
        others=table.select(exactly(name) for name in also if name not in X),
        weights=table[weight] if weight else None,
        groups=as_categories(table[group].cast(pl.String)) if group else None,
        entities=None
        if group
        else entities_of(
            {it.name: PolarsColumn(it) for it in id_columns}, y, None if times is None else times.to_numpy()
        ),
        times=times,
        file=file,
    )


def _left_out(file: TableFile, why: str, in_use: set[str | None]) -> list[str]:
    """The columns that the file itself declares to be `unused`, or its `index`."""
    if names := [name for name in getattr(file.raw, why) if name not in in_use]:
        notice(f"Left out, since the file marks them as {why}: {listing(map(repr, names))}. Undo with --keep.")
    return names


def _features(
    columns: list[pl.Series], labels: pl.Series, y: Array, kept: list[str]
) -> tuple[pl.DataFrame, list[str], list[str], list[str]]:
    """The columns to learn from. Then the names of the identifiers, the constants and the texts that name rows."""
    names = [column.name for column in columns]
    parser = TextParser()  # What is still text has words among its numbers or dates.
    judged = list(map(PolarsColumn, parser.typed(pl.DataFrame(columns))))
    for name, words in parser.other_words.items():
        notice_other_words(name, words.drop_nulls().unique().to_list())
    ids, constants, texts = found = no_features(judged, names, y, kept)
    notice_left_out(found, names, "--keep")
    columns = [column for index, column in enumerate(columns) if index not in {*ids, *constants}]
    if derived := [name for name in cut_from(labels, columns) if name not in kept]:
        notice(f"Left out, since the target is cut from them: {listing(map(repr, derived))}. Undo with --keep.")
    if len(derived) == len(columns):
        raise ImbcoreError(f"There is no column to learn from beside the target {labels.name!r}.")
    used = pl.DataFrame([column for column in columns if column.name not in derived])
    return (
        used,
        [names[index] for index in ids],
        [names[index] for index in constants],
        [names[index] for index in texts if names[index] in used],
    )


def problem_of(name: str, X: pl.DataFrame, y: pl.Series, positive: str | None, **known: object) -> Problem:
    """A problem whose classes are counted, checked, and have a positive one if there are two."""
    try:
        classes, positions = read_labels(y)
    except ImbcoreError as error:
        raise ImbcoreError(f"Column {y.name!r} cannot be the target. {error}") from error
    counts = np.bincount(positions)
    if len(classes) > MOST_CLASSES or len(classes) > max(20, len(y) / 4):
        raise ImbcoreError(
            f"Column {y.name!r} has {len(classes):,} different values in {len(y):,} rows, so it is continuous or an "
            f"identifier, not a column of classes. Choose another with --target."
        )
    if len(classes) < 2:
        raise ImbcoreError(f"Column {y.name!r} holds one class, {y[0]!r}. At least two are needed.")
    focus = default_positive(classes, counts) if positive is None else require_label(positive, classes)
    reason = "as given" if positive is not None else "by its name" if focus != counts.argmin() else "the rarer"
    if (weights := known.get("weights")) is not None and not np.bincount(positions, np.asarray(weights)).all():
        raise ImbcoreError(f"Every row of one class of {y.name!r} has the weight 0, so that class cannot be learnt.")
    defaults = {"target_reason": "", "ids": pl.DataFrame(), "rows": np.arange(len(y))}
    return Problem(
        name=name,
        X=X,
        y=y,
        classes=dict(zip(classes.tolist(), counts.tolist(), strict=True)),
        positive=None if focus is None else classes.tolist()[focus],
        positive_reason=reason,
        **(defaults | known),  # type: ignore[arg-type]
    )


def as_feature(column: pl.Series, file: TableFile, y: Array) -> pl.Series:
    """Text that was found to be words is marked as a category, so that no later step types it again."""
    is_words = column.dtype in (pl.String, pl.Null) and file.parser.spellings.get(column.name, "words") == "words"
    if not (is_words or column.name in (*file.categorical, *file.text)):
        return column
    return as_categories(
        column.cast(pl.String), column.name not in (*file.categorical, *file.text, *file.raw.categorical), y
    )


def require_numbers(column: pl.Series, place: Callable[[int], str], is_weight: bool) -> None:
    """Refuse a column of weights or times that a row lacks. `place` names a row."""
    if not (column.dtype.is_numeric() or column.dtype.is_temporal()):
        row = int(TextParser().typed(column.cast(pl.String).to_frame()).to_series().is_null().arg_max() or 0)
        raise ImbcoreError(f"Column {column.name!r} must hold dates or numbers, but {place(row)} has {column[row]!r}.")
    is_wrong = column.is_null() | ((column < 0) | ~column.is_finite() if is_weight else False)
    for row in is_wrong.arg_true().head(1):
        found = "none" if column[row] is None else column[row]
        needs = "a weight of 0 or more" if is_weight else "a time"
        raise ImbcoreError(f"Column {column.name!r} must give every row {needs}, but {place(row)} has {found}.")
