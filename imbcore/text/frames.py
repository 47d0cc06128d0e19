"""The text columns of a data frame or an array, typed as a file's are."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from imbcore.data.levels import Levels
from imbcore.data.tables import Column, Table
from imbcore.data.tables.polars import PolarsColumn
from imbcore.text.columns import Typist
from imbcore.text.keys import word_key
from imbcore.text.words import MISSING, PADDING, as_categories


def typed_columns(
    table: Table,
    texts: Mapping[int, Column],
    wanted: Mapping[int, Any] | None = None,
    spellings: Mapping[int, Any] | None = None,
    levels: Mapping[int, list[str]] | None = None,
) -> tuple[dict[int, Column], dict[int, Any]]:
    """By position, the typed columns and the spellings of those that hold numbers or dates."""
    wanted, spellings, levels = wanted or {}, spellings or {}, levels or {}
    factorised = {position: Levels(column) for position, column in texts.items()}
    columns: dict[int, Column] = dict(factorised)

    def is_tidy(position: int) -> bool:
        words = factorised[position].names
        is_known = position in levels and set(words) <= {"", *levels[position]}
        return is_known or (position not in wanted and _are_plain_words(words))

    untidy = {position: column for position, column in factorised.items() if not is_tidy(position)}
    if not untidy:
        return columns, {}
    labels = table.names if table.names and len(set(table.names)) == table.shape[1] else range(table.shape[1])
    names = {position: str(labels[position]) for position in untidy}

    def by_name(settings: Mapping[int, Any]) -> dict[str, Any]:
        return {names[position]: setting for position, setting in settings.items() if position in names}

    typist = Typist(wanted=by_name(wanted), levels=by_name(levels), spellings=by_name(spellings))
    cells = [pl.Series(names[position], it.names, pl.String).gather(it.codes) for position, it in untidy.items()]
    for position, typed in zip(untidy, typist.typed(pl.DataFrame(cells)), strict=True):
        columns[position] = PolarsColumn(as_categories(typed, merge=not wanted) if typed.dtype == pl.String else typed)
    found = {position: typist.spellings.get(name, "words") for position, name in names.items()}
    return columns, {position: spelling for position, spelling in found.items() if spelling != "words"}


def _are_plain_words(names: list[str]) -> bool:
    """Whether typing would change nothing. It costs a millisecond a column, which is most of a small fit."""
    words = [name for name in names if name]
    is_plain = all(word == word.strip(PADDING) and word.lower() not in MISSING for word in words)
    return is_plain and not re.search(r"\d", "".join(words)) and len(set(map(word_key, words))) == len(words)
