"""Which column of a file is the target, and what its labels are."""

from collections.abc import Callable

import numpy as np
import polars as pl

from imbcore import Array, ImbcoreError, notice
from imbcore.errors import listing
from imbcore_tables.formats import Roles
from imbcore_tables.names import name_key, name_words
from imbcore_tables.reading import TableFile
from imbcore_tables.spellings.numbers import narrowed
from imbcore_tables.spellings.words import as_categories

TARGET_NAMES = ("class", "target", "label", "y")
FEW_CLASSES = 10


def named_target(file: TableFile, roles: Roles) -> tuple[str | None, str]:
    """The target if a name tells it, and how."""
    if roles.target:
        return file.find([roles.target])[0], "as given"
    if file.raw.target:
        return file.raw.target, "as the file declares"
    others = file.find([*roles.drop, *roles.ids, *filter(None, (roles.weight, roles.group, roles.time))])
    free = [name for name in file.columns if name not in others]
    named = [name for wanted in TARGET_NAMES for name in free if name_key(name) == wanted]
    # x and y are often coordinates, so y gives way. Between the other names nothing tells.
    if len(rivals := [name for name in named if name_key(name) != "y"]) > 1:
        raise ImbcoreError(f"Either of {listing(map(repr, rivals))} could be the target. Name it with --target.")
    return next(iter(named), None), "by its name"


def final_target(table: pl.DataFrame) -> tuple[str, str]:
    if table.width and as_labels(table[:, -1]).drop_nulls().n_unique() == 2:
        return table.columns[-1], "the final column"
    sizes = {column.name: column.drop_nulls().n_unique() for column in table}
    candidates = sorted((name for name in sizes if 2 <= sizes[name] <= FEW_CLASSES), key=sizes.__getitem__)
    if not candidates:
        raise ImbcoreError("No column has only a few different values, as classes do. Name the target with --target.")
    described = listing((f"{name!r} ({sizes[name]} values)" for name in candidates), most=30)
    raise ImbcoreError(f"Which column is the target? Name it with --target. The candidates are {described}.")


def as_labels(column: pl.Series, as_written: bool = False) -> pl.Series:
    """Numbers if all labels are, and otherwise words with one spelling each. A few fractions count as words."""
    if column.dtype != pl.String and not column.dtype.is_float():
        return column
    text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if values.null_count() == text.null_count() and not text.str.contains(r"^0\d").any():
        numbers = narrowed(values, text)
        if numbers.dtype.is_integer() or numbers.n_unique() > FEW_CLASSES:
            return numbers
        text = numbers.cast(pl.String)
    return as_categories(text, merge=not as_written)


def labelled_rows(labels: pl.Series, source: str) -> Array:
    """The rows that have a label, with a notice of the others."""
    if not labels.count():
        raise ImbcoreError(f"Column {labels.name!r} of {source} has no values, so it cannot be the target.")
    if labels.has_nulls():
        notice(f"Rows of {source} without a label in {labels.name!r} are left out: {labels.null_count():,}.")
    return np.flatnonzero(labels.is_not_null().to_numpy())


def refuse_stray_label(labels: pl.Series, place: Callable[[int], str]) -> None:
    """One mistyped or cut-off label would turn two classes into three, and every metric into a mean over them."""
    counts = sorted(labels.rename("label").value_counts().rows(), key=lambda pair: pair[1])
    if len(counts) == 3 and counts[0][1] == 1 and counts[1][1] >= FEW_CLASSES:
        stray = counts[0][0]
        raise ImbcoreError(
            f"Column {labels.name!r} has two classes, but {place(labels.to_list().index(stray))} alone has {stray!r}. "
            f"Mend the cell, or use --missing {str(stray)!r}. If it is a class, use --categorical {labels.name!r}."
        )


def cut_from(labels: pl.Series, features: list[pl.Series]) -> list[str]:
    """If `income_band` is ranges of `income`: that column, and those named after it, which would give it away."""
    stem = name_words(labels.name)[:-1]
    for column in features:
        if stem and name_words(column.name) == stem and column.dtype.is_numeric():
            pairs = pl.DataFrame({"label": labels, "value": column}).drop_nulls()
            ranges = pairs.group_by("label").agg(low=pl.min("value"), high=pl.max("value")).sort("low")
            if (ranges["high"][:-1] <= ranges["low"][1:]).all():
                return [other.name for other in features if name_words(other.name)[: len(stem)] == stem]
    return []
