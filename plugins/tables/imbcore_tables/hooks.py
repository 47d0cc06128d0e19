"""The answers that the core asks a reader for. A run on a numeric array should import nothing more for them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import imbcore
from imbcore import Array, Dataset, TypedRows
from imbcore.data import Table
from imbcore_tables.giveaways import find_giveaways
from imbcore_tables.inference import infer_schema
from imbcore_tables.levels import value_key
from imbcore_tables.names import word_key
from imbcore_tables.schema import TableSchema

YES_AND_NO = {("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("positive", "negative"), ("pos", "neg")}
YES_AND_NO |= {("1", "0"), ("1", "-1")}


@imbcore.hookimpl
def imbcore_infer_schema(
    table: Table, y: Array, keep: Collection[str] | str, as_written: Collection[int], text: Collection[int]
) -> TypedRows:
    return infer_schema(table, y, keep, set(as_written), text)


@imbcore.hookimpl
def imbcore_read_table(source: str | Path, options: Any) -> Any:
    from imbcore_tables.reading import TableFile, without_empty_rows

    file = TableFile(source, options)
    return file.read().rows if file.format.is_typed else without_empty_rows(file.read().rows)


@imbcore.hookimpl
def imbcore_matching_label(word: str, labels: list[str]) -> int | None:
    for key in (str, word_key, value_key):
        if (keys := list(map(key, labels))).count(key(word)) == 1:
            return keys.index(key(word))
    return None


@imbcore.hookimpl
def imbcore_positive_label(labels: list[str]) -> int | None:
    first, second = (label.casefold() for label in labels)
    if (first, second) in YES_AND_NO:
        return 0
    return 1 if (second, first) in YES_AND_NO else None


@imbcore.hookimpl
def imbcore_giveaways(data: Dataset) -> Mapping[str, float]:
    return find_giveaways(data)


@imbcore.hookimpl
def imbcore_stored_records() -> Mapping[str, type]:
    from imbcore_tables.spellings.dates import Dates, Durations
    from imbcore_tables.spellings.numbers import Numbers

    return {"table-schema": TableSchema, "dates": Dates, "durations": Durations, "numbers": Numbers}
