"""What a file format is, and what a user can say about a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import attrs

import imbcore

if TYPE_CHECKING:
    import polars as pl

FALLBACK_FORMAT = "csv"
"""Delimited text goes by many suffixes, and by none."""
READ_ONLY_PACKINGS = (".zip", ".bz2", ".xz")


@attrs.frozen(kw_only=True)
class ReadOptions:
    """What a user can say about a file. What is None is worked out from the file."""

    encoding: str = "utf-8"
    separator: str | None = None
    header: int | None = None
    """The line that names the columns, counted from 1. 0 says that none does."""
    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None
    """The order of a date's parts: "day-first", "month-first" or "year-first"."""
    missing: Sequence[str] = ()
    numeric: Sequence[str] = ()
    categorical: Sequence[str] = ()
    text: Sequence[str] = ()


@attrs.frozen(kw_only=True)
class Roles:
    """The columns that a user has named, and the positive class."""

    target: str | None = None
    positive: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    ids: Sequence[str] = ()
    weight: str | None = None
    group: str | None = None
    time: str | None = None


class Batch(NamedTuple):
    """Some rows as the file has them. The columns that are text are typed later."""

    rows: pl.DataFrame
    lines: pl.Series
    """Where in the file each row is, for messages."""


@attrs.frozen(kw_only=True)
class RawTable:
    """What a format reads of a file: its columns, what it declares of them, and its rows in batches."""

    columns: list[str]
    batches: Iterable[Batch]
    target: str | None = None
    """The column that the file declares as its output."""
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    levels: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    """By column, the levels that the file declares. They are values even if they usually mean none, as NA does."""
    weight: str | None = None
    """The column that was added to hold the weights that the file gives its rows."""
    unused: Sequence[str] = ()
    """The columns that the file declares to be no features, apart from `target` and `weight`."""
    index: Sequence[str] = ()
    """The columns that hold a data frame's stored index."""
    omits_zeros: bool = False
    """Whether a column that the file never mentions is all zeros, rather than lacking."""
    separator: str | None = None
    has_header: bool = True
    line_word: str = "line"


@attrs.frozen
class Format:
    """Named after the file suffix, or after the prefix of sources such as `openml:61`."""

    name: str
    read: Callable[[Path, ReadOptions], RawTable]
    write: Callable[[Iterable[pl.DataFrame], BinaryIO, str | None], None] | None = None
    """Writes batches of rows. The last argument is the input file's separator, if it has one."""
    is_text: bool = False
    """Whether cells are stored as text."""
    is_typed: bool = False
    """Whether a batch has the types that the file itself gives its columns."""


def is_remote(source: str | Path) -> bool:
    prefix, colon, _ = str(source).partition(":")
    return bool(colon) and prefix in imbcore.names("format") and not Path(source).exists()


def suffix_of(source: str | Path) -> str:
    return Path(str(source).casefold().removesuffix(".gz")).suffix.removeprefix(".")


def format_of(source: str | Path) -> Format:
    path = Path(source)
    name = suffix_of(path.stem if path.suffix.casefold() in READ_ONLY_PACKINGS else path)
    if is_remote(source):
        name = str(source).partition(":")[0]
    found: Format = imbcore.components.locate("format", name if name in imbcore.names("format") else FALLBACK_FORMAT)
    return found
