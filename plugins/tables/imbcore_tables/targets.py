"""Which column of a file is the target, and what its labels are."""

import itertools
import re
from collections.abc import Callable

import numpy as np
import polars as pl

from imbcore import Array, ImbcoreError, notice
from imbcore.errors import listing, quietly
from imbcore_tables.formats import Roles
from imbcore_tables.levels import MISSING, value_key
from imbcore_tables.names import name_key, name_words, word_key
from imbcore_tables.reading import TableFile
from imbcore_tables.spellings.numbers import narrowed
from imbcore_tables.spellings.words import as_categories, trimmed

TARGET_NAMES = ("class", "target", "label", "y")
OUTCOMES = re.compile(
    r"\b(fail(ed|ure)|fraud|churn(ed)?|attrition|exited|survived|died|death|outcome|response|defect(s|ive)?|spam)\b"
)
FEW_CLASSES, RARE = 10, 0.15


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
    if table.width and _has_two_values(final := table[:, -1]):
        if rivals := _rivals(table, final):
            raise ImbcoreError(f"Any of {listing(map(repr, rivals))} could be the target. Name it with --target.")
        return final.name, "the final column"
    sizes = {column.name: column.drop_nulls().n_unique() for column in table}
    candidates = sorted((name for name in sizes if 2 <= sizes[name] <= FEW_CLASSES), key=sizes.__getitem__)
    if not candidates:
        raise ImbcoreError("No column has only a few different values, as classes do. Name the target with --target.")
    described = listing((f"{name!r} ({sizes[name]} values)" for name in candidates), most=30)
    raise ImbcoreError(f"Which column is the target? Name it with --target. The candidates are {described}.")


def _has_two_values(column: pl.Series) -> bool:
    with quietly():
        return column.n_unique() <= 12 and as_labels(column).drop_nulls().n_unique() == 2


def _rivals(table: pl.DataFrame, final: pl.Series) -> list[str]:
    """The final column and those that are as likely: by their names, or as a run of rare flags. Empty if none is."""

    def is_rare_flag(column: pl.Series) -> bool:
        is_flag = column.dtype == final.dtype and _has_two_values(column)
        return is_flag and min(column.drop_nulls().unique_counts()) < RARE * len(column)

    named = [it.name for it in table if OUTCOMES.search(" ".join(name_words(it.name))) and _has_two_values(it)]
    if final.name in named:
        rivals = [name for name in named if name in table.columns[-2:]]
    else:
        run = itertools.takewhile(is_rare_flag, reversed(table.get_columns()))
        rivals = list(dict.fromkeys([*named, *reversed([column.name for column in run]), final.name]))
    return rivals if len(rivals) > 1 else []


def file_labels(file: TableFile, column: pl.Series) -> pl.Series:
    """A target column as the file has it, as labels. Among other abbreviations, NA is one too."""
    is_declared = column.name in (*file.categorical, *file.raw.categorical)
    if column.dtype != pl.String:
        return as_labels(file.parser.typed(column.to_frame()).to_series(), is_declared)
    missing = MISSING - {level.lower() for level in file.parser.levels.get(column.name, ()) if level}
    words = trimmed(column, missing | file.parser.missing)
    if "na" in missing - file.parser.missing and (is_na := column.str.strip_chars() == "NA").any():
        others = words.drop_nulls().unique()
        is_code = others.str.contains(r"^[A-Z]{2,6}$").all() and not others.is_in(["YES", "NO", "TRUE", "FALSE"]).any()
        if is_code:
            notice(f"'NA' in {column.name!r} is taken for a class. If it means no label, use --missing NA.")
            words = words.set(is_na.fill_null(False), "NA")
        elif not others.str.contains(r"^[-\d.]+$").all():
            notice(
                f"'NA' in {column.name!r} is taken for no label. If it is a class, use --categorical {column.name!r}."
            )
    return as_labels(words, is_declared)


def as_labels(column: pl.Series, as_written: bool = False) -> pl.Series:
    """Numbers if all labels are, and otherwise words with one spelling each. A few fractions count as words."""
    if column.dtype != pl.String and not column.dtype.is_float():
        return column
    text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if values.null_count() == text.null_count() and not text.str.contains(r"^0\d").any():
        numbers, has_variants = narrowed(values, text), values.n_unique() < text.n_unique()
        if (numbers.dtype.is_integer() or numbers.n_unique() > FEW_CLASSES) and not (as_written and has_variants):
            return numbers
        if has_variants and not as_written:
            notice(f"Some labels of {column.name!r} are one number in two spellings. They count as different classes.")
        return as_categories(text, merge=False)
    counts = text.drop_nulls().rename("word").value_counts().sort("count", "word")
    usual = {value_key(word): word for word in counts["word"][-20:]}
    if (
        not as_written
        and len(counts) <= 20
        and usual.keys() == {"0", "1"}
        and len(set(map(word_key, counts["word"]))) > 2
    ):
        notice(f"The labels of {column.name!r} are read as {usual['0']!r} and {usual['1']!r}, however they are spelt.")
        return as_labels(text.replace({word: usual.get(value_key(word), word) for word in counts["word"]}))
    return as_categories(text, merge=not as_written and len(usual) > 1)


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
