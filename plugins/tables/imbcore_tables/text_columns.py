"""The text columns of a data frame or an array, typed as a file's are."""

import contextlib
import re
from collections.abc import Collection, Mapping
from typing import Any

import attrs
import polars as pl

from imbcore import ImbcoreError
from imbcore.data import Column, PolarsColumn, Table, named_levels
from imbcore_tables.levels import MISSING, PADDING
from imbcore_tables.names import word_key
from imbcore_tables.spellings.parser import TextParser
from imbcore_tables.spellings.words import as_categories


def inferred(table: Table, positions: list[int]) -> tuple[dict[int, Column], dict[int, Any]]:
    """By position, the training columns that typing changes, and their spellings."""
    untidy = [position for position in positions if not _are_plain_words(named_levels(table.columns[position])[1])]
    if not untidy:
        return {}, {}
    parser, texts = TextParser(), _texts(table, untidy)
    typed = (as_categories(column) if column.dtype == pl.String else column for column in parser.typed(texts))
    spellings = (parser.spellings.get(name, "words") for name in texts.columns)
    return dict(zip(untidy, map(PolarsColumn, typed), strict=True)), dict(zip(untidy, spellings, strict=True))


def parsed(
    table: Table,
    positions: Mapping[int, int],
    contents: Mapping[int, Any],
    spellings: Mapping[int, Any],
    missing: Collection[str],
) -> dict[int, Column]:
    """The text columns of a later table as numbers or dates. Each mapping goes by the index in the model's schema."""
    texts, source = _texts(table, list(positions.values())), table.source
    names = dict(zip(positions, texts.columns, strict=True))
    parser: TextParser = source.parser if source else TextParser()
    parser.wanted |= {names[index]: content for index, content in contents.items()}
    parser.in_training = {name: spellings[index] for index, name in names.items() if index in spellings}
    parser.missing |= set(missing)
    typed = None
    if not source:
        # A frame may be one record, which shows little. If it can be read just as the training rows were, it is.
        settled = {name: known for name, known in parser.in_training.items() if known.settles(texts[name])}
        with contextlib.suppress(ImbcoreError):
            typed = attrs.evolve(parser, spellings=settled, told=set()).typed(texts)
    if typed is None:
        typed = parser.typed(texts, source.place) if source else parser.typed(texts)
    return dict(zip(positions, map(PolarsColumn, typed), strict=True))


def _texts(table: Table, positions: list[int]) -> pl.DataFrame:
    has_own_names = table.names and len(set(table.names)) == table.shape[1]
    labels = table.names if table.names and has_own_names else list(map(str, range(table.shape[1])))

    def text(position: int) -> pl.Series:
        column = table.columns[position]
        if isinstance(column, PolarsColumn) and column.is_text:
            return column.series
        codes, names = named_levels(column)
        return pl.Series(labels[position], names, pl.String).gather(codes)

    return pl.DataFrame(list(map(text, positions)))


def _are_plain_words(names: list[str]) -> bool:
    """Whether typing would change nothing. It costs a millisecond a column, which is most of a small fit."""
    words = [name for name in names if name]
    is_plain = all(word == word.strip(PADDING) and word.lower() not in MISSING for word in words)
    return is_plain and not re.search(r"\d", "".join(words)) and len(set(map(word_key, words))) == len(words)
