"""The columns of text that leave nothing to work out, judged all at once.

A question to polars costs as much for one short column as for hundreds, and judging a sample takes dozens.
"""

from collections.abc import Collection, Iterable

import polars as pl

from imbcore_tables.spellings.numbers import Numbers, narrowed
from imbcore_tables.spellings.words import TRUE_OR_FALSE, is_missing

FIRST_ROWS = 200
GROUPED = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
"""What could also be thousands."""
CELLS = pl.all()
FLOATS = CELLS.cast(pl.Float64, strict=False).fill_nan(None)


def plain_numbers(texts: list[pl.Series], missing: Collection[str]) -> dict[str, pl.Series]:
    """The columns whose every cell polars reads as a number, or is missing: as integers where all are whole."""
    floats = pl.DataFrame(texts).select(FLOATS).get_columns()
    gapped = [text for text, values in zip(texts, floats, strict=True) if values.null_count() > text.null_count()]
    worded = _where(gapped, ~is_missing(CELLS.filter(FLOATS.is_null()).unique(), missing).all())
    pairs = zip(texts, floats, strict=True)
    return {text.name: narrowed(values, text) for text, values in pairs if text.name not in worded}


def plain_spellings(texts: list[pl.Series]) -> dict[str, Numbers]:
    """Of columns that are `plain_numbers`, those that can be neither codes nor thousands."""
    first = CELLS.head(FIRST_ROWS)
    pointed = _where(texts, (first.str.contains(r"\.\d") & ~first.str.contains(GROUPED)).any())
    others = [text for text in texts if text.name not in pointed]
    whole = _where(others, CELLS.str.contains(r"\d").any() & ~CELLS.str.contains(r"\.|^0\d\d|\d{19}").any())
    return dict.fromkeys(pointed, Numbers(is_marked=True)) | dict.fromkeys(whole, Numbers())


def with_marks(texts: list[pl.Series]) -> set[str]:
    return _where(texts, CELLS.str.contains(r"[.,]").any())


def without_digits(texts: list[pl.Series], missing: Collection[str]) -> set[str]:
    """Of the columns that have some other word than true, false and those for a missing value."""
    first = CELLS.head(FIRST_ROWS)
    has_words = ~(is_missing(first, missing) | first.str.contains(TRUE_OR_FALSE)).all()
    return _where(texts, ~CELLS.str.contains(r"\d").any() & has_words)


def _where(texts: Iterable[pl.Series], condition: pl.Expr) -> set[str]:
    return {answer.name for answer in pl.DataFrame(list(texts)).select(condition) if answer[0]}
