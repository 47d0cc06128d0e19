"""The answers that the core asks a reader for. A run on a numeric array should import nothing more for them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import imbcore
from imbcore import TypedRows
from imbcore.data import Table
from imbcore_tables.names import word_key
from imbcore_tables.schema import TableSchema

YES_AND_NO = {("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("positive", "negative"), ("pos", "neg")}
YES_AND_NO |= {("1", "0"), ("1", "-1")}


@imbcore.hookimpl
def imbcore_infer_schema(table: Table, keep: Collection[str] | str, as_written: Collection[int]) -> TypedRows:
    return TableSchema.of_features(table, keep, as_written)


@imbcore.hookimpl
def imbcore_read_table(source: str | Path, options: Any) -> Any:
    from imbcore_tables.reading import TableFile

    return TableFile(source, options).read().rows


@imbcore.hookimpl
def imbcore_matching_label(word: str, labels: list[str]) -> int | None:
    keys = list(map(word_key, labels))
    return keys.index(word_key(word)) if keys.count(word_key(word)) == 1 else None


@imbcore.hookimpl
def imbcore_positive_label(labels: list[str]) -> int | None:
    first, second = (label.casefold() for label in labels)
    if (first, second) in YES_AND_NO:
        return 0
    return 1 if (second, first) in YES_AND_NO else None


@imbcore.hookimpl
def imbcore_stored_records() -> Mapping[str, type]:
    from imbcore_tables.spellings.dates import Dates
    from imbcore_tables.spellings.numbers import Numbers

    return {"table-schema": TableSchema, "dates": Dates, "numbers": Numbers}
