"""The text columns of a data frame or an array, typed as a file's are."""

import contextlib
import re
from collections.abc import Collection, Mapping

import attrs
import polars as pl

from imbcore import Array, ImbcoreError
from imbcore.data import PolarsColumn, Table, named_levels
from imbcore_tables.levels import MISSING, PADDING
from imbcore_tables.names import word_key
from imbcore_tables.spellings.parser import TextParser
from imbcore_tables.spellings.words import as_categories
from imbcore_tables.typed_text import Expected, TypedText

NOT_PLAIN = MISSING | {"true", "false"}


def inferred(table: Table, positions: list[int], y: Array) -> dict[int, TypedText]:
    """By position, the training columns that typing changes."""
    untidy = [position for position in positions if not _are_plain_words(named_levels(table.columns[position])[1])]
    if not untidy:
        return {}
    parser = TextParser()
    typed = (as_categories(it, y=y) if it.dtype == pl.String else it for it in parser.typed(_texts(table, untidy)))
    return dict(zip(untidy, (_typed_text(column, parser) for column in typed), strict=True))


def parsed(
    table: Table, positions: Mapping[int, int], expected: Mapping[int, Expected], missing: Collection[str]
) -> dict[int, TypedText]:
    """The text columns of a later table as numbers or dates. Each mapping goes by the index in the schema."""
    texts, source = _texts(table, list(positions.values())), table.source
    names = dict(zip(positions, texts.columns, strict=True))
    parser: TextParser = source.parser if source else TextParser()
    parser.wanted |= {name: expected[index].content for index, name in names.items()}
    parser.lenient = [name for index, name in names.items() if expected[index].is_lenient]
    parser.in_training = {name: expected[index].spelling for index, name in names.items() if expected[index].spelling}
    parser.missing |= set(missing)
    if not source:
        # A frame may be one record, which shows little. If it can be read just as the training rows were, it is.
        settled = {name: known for name, known in parser.in_training.items() if known.settles(texts[name])}
        as_in_training = attrs.evolve(parser, spellings=settled, told=set(), lenient=())
        with contextlib.suppress(ImbcoreError):
            return dict(
                zip(names, (_typed_text(it, as_in_training) for it in as_in_training.typed(texts)), strict=True)
            )
    typed = parser.typed(texts, source.place) if source else parser.typed(texts)
    return dict(zip(names, (_typed_text(column, parser) for column in typed), strict=True))


def _typed_text(column: pl.Series, parser: TextParser) -> TypedText:
    words = parser.other_words.get(column.name)
    spelling = parser.spellings.get(column.name, "words")
    return TypedText(PolarsColumn(column), spelling, None if words is None else words.fill_null("").to_numpy())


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
    is_plain = all(word == word.strip(PADDING) and word.lower() not in NOT_PLAIN for word in words)
    return is_plain and not re.search(r"\d", "".join(words)) and len(set(map(word_key, words))) == len(words)
