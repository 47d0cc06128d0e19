"""Text cells as words: trimmed, with the usual marks for a missing value, and with one spelling each."""

from collections.abc import Collection

import polars as pl

from imbcore import notice
from imbcore.errors import listing
from imbcore_tables.levels import MISSING, PADDING
from imbcore_tables.names import word_key

MISSING_AMONG_NUMBERS = MISSING | {"none", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"}
"""Among words these may well be a value."""


def trimmed(text: pl.Series, missing: Collection[str]) -> pl.Series:
    """The cells without their padding, and null where they spell a missing value."""
    return text.to_frame().select(trimming(pl.first(), missing)).to_series()


def trimming(cells: pl.Expr, missing: Collection[str]) -> pl.Expr:
    return pl.when(~is_missing(cells, missing)).then(cells.str.strip_chars(PADDING))


def is_missing(cells: pl.Expr, missing: Collection[str]) -> pl.Expr:
    return cells.str.strip_chars(PADDING).str.to_lowercase().is_in(list(missing)).fill_null(True)


def as_categories(words: pl.Series, merge: bool = True) -> pl.Series:
    """An enum of the words. With `merge`, variants of a word become its commonest spelling."""
    counts = {word: count for word, count in words.rename("word").value_counts().rows() if word is not None}
    spellings = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    # A column of nearly all different words holds identifiers, in which letter case may well count.
    if merge and len(spellings) <= max(20, len(words) // 2) and (variants := _variants(spellings)):
        pairs = (f"{word!r} as {usual!r}" for word, usual in variants.items())
        notice(
            f"In column {words.name!r}, other spellings of a value are read alike: {listing(pairs, most=3)}. "
            f"To keep them apart, declare the column categorical (--categorical)."
        )
        words, spellings = words.replace(variants), [word for word in spellings if word not in variants]
    return words.cast(pl.Enum(sorted(spellings)))


def _variants(spellings: list[str]) -> dict[str, str]:
    """Each spelling that is the same word as an earlier one, with the first of them."""
    firsts: dict[str, str] = {}
    usual = {word: firsts.setdefault(word_key(word), word) for word in spellings}
    return {word: first for word, first in usual.items() if first != word}
