"""Text cells as words: trimmed, with the usual marks for a missing value, and with one spelling each."""

from collections.abc import Collection

import numpy as np
import polars as pl
import scipy

from imbcore import Array, notice
from imbcore.errors import listing
from imbcore_tables.levels import MISSING, PADDING
from imbcore_tables.names import word_key
from imbcore_tables.spellings.dates import Durations

MISSING_AMONG_NUMBERS = MISSING | {"none", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"}
"""Among words these may well be a value."""
TRUE_OR_FALSE = r"(?i)^\s*(true|false)\s*$"


def trimmed(text: pl.Series, missing: Collection[str]) -> pl.Series:
    """The cells without their padding, and null where they spell a missing value."""
    return text.to_frame().select(trimming(pl.first(), missing)).to_series()


def trimming(cells: pl.Expr, missing: Collection[str]) -> pl.Expr:
    return pl.when(~is_missing(cells, missing)).then(cells.str.strip_chars(PADDING))


def is_missing(cells: pl.Expr, missing: Collection[str]) -> pl.Expr:
    return cells.str.strip_chars(PADDING).str.to_lowercase().is_in(list(missing)).fill_null(True)


def plain_text(values: pl.Series) -> pl.Series:
    """Text from which typing gets these values back, whatever the settings."""
    return Durations().spell(values) if values.dtype == pl.Duration else values.cast(pl.String)


def as_categories(words: pl.Series, merge: bool = True, y: Array | None = None) -> pl.Series:
    """An enum of the words. With `merge`, variants of a word become its commonest spelling.

    Given the rows' class codes, `y`, spellings stay apart if they go with the class, or are all that varies.
    """
    counts = {word: count for word, count in words.rename("word").value_counts().rows() if word is not None}
    spellings = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    # A column of nearly all different words holds identifiers, in which letter case may well count.
    variants = _variants(spellings) if merge and len(spellings) <= max(20, len(words) // 2) else {}
    is_all_it_tells = len(variants) == len(spellings) - 1
    if variants and not (y is not None and (is_all_it_tells or _tell_classes(words, variants, y))):
        pairs = (f"{word!r} as {usual!r}" for word, usual in variants.items())
        notice(
            f"In column {words.name!r}, other spellings of a value are read alike: {listing(pairs, most=3)}. "
            f"To keep them apart, declare the column categorical (--categorical)."
        )
        words, spellings = words.replace(variants), [word for word in spellings if word not in variants]
    return words.cast(pl.Enum(sorted(spellings)))


def _tell_classes(words: pl.Series, variants: dict[str, str], y: Array) -> bool:
    """Pearson's test of whether, within one word, the spelling goes with the class."""
    rows = pl.DataFrame({"spelling": words, "word": words.replace(variants), "y": y}).drop_nulls()
    statistic, freedom = 0.0, 0
    for alike in rows.filter(pl.col("word").is_in(list(variants.values()))).partition_by("word"):
        counts = scipy.stats.contingency.crosstab(
            alike["spelling"].rank("dense").to_numpy(), alike["y"].to_numpy()
        ).count
        expected = scipy.stats.contingency.expected_freq(counts)
        # The half is Yates's, so that one slip of the pen in a rare class proves nothing.
        statistic += ((np.abs(counts - expected) - 0.5).clip(0) ** 2 / (expected + 0.5)).sum()
        freedom += (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool(freedom and scipy.special.chdtrc(freedom, statistic) < 1e-3)


def _variants(spellings: list[str]) -> dict[str, str]:
    """Each spelling that is the same word as an earlier one, with the first of them."""
    firsts: dict[str, str] = {}
    usual = {word: firsts.setdefault(word_key(word), word) for word in spellings}
    return {word: first for word, first in usual.items() if first != word}
