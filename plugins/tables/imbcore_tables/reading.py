"""From a path to typed rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore.compute import prefetched, require_memory
from imbcore.errors import listing, suggestion
from imbcore_tables.formats import Batch, RawTable, ReadOptions, format_of, is_remote
from imbcore_tables.levels import MISSING
from imbcore_tables.names import find_column, match_names
from imbcore_tables.spellings.detection import Wanted
from imbcore_tables.spellings.parser import TextParser
from imbcore_tables.spellings.words import plain_text

FEW_WORDS = 20
WORKING_COPIES = 4
"""A table is held several times over while it is encoded and resampled."""


class Rows(NamedTuple):
    rows: pl.DataFrame
    lines: pl.Series
    as_written: pl.DataFrame


class TableFile:
    """A file's columns, and its rows in batches. It can be read more than once."""

    def __init__(self, source: str | Path, options: ReadOptions | None = None) -> None:
        self.path, self.options = Path(source), options or ReadOptions()
        if not is_remote(source):
            _require_file(self.path)
        self.format = format_of(source)
        self.raw: RawTable = self.format.read(self.path, self.options)
        self._unread: Iterable[Batch] | None = self.raw.batches
        self.columns = self.raw.columns
        wanted: dict[str, Wanted] = dict.fromkeys(self.raw.categorical, "words")
        wanted |= dict.fromkeys([*self.raw.numeric, *self.find(self.options.numeric)], "numbers")
        self.categorical = self.find(self.options.categorical)
        self.text = self.find(self.options.text)
        if twice := [repr(name) for name in self.text if name in self.categorical or wanted.get(name) == "numbers"]:
            raise ImbcoreError(f"Named as text, but also as categories or numbers: {listing(twice)}. Choose one.")
        self.parser = TextParser(
            wanted=wanted | dict.fromkeys([*self.categorical, *self.text], "words"),
            missing=frozenset(word.strip().lower() for word in self.options.missing),
            decimal=self.options.decimal,
            # Where commas part the fields, decimals are points. Any other separator leaves it open.
            likely_decimal="." if self.raw.separator in (None, ",") else None,
            date_order=self.options.dates,
            levels={**self.raw.levels, **dict.fromkeys(self.categorical, MISSING - {"?", "<null>"})},
            is_file=True,
        )

    def find(self, wanted: Iterable[str]) -> list[str]:
        """The columns that a user names, one by one or with commas between."""
        pieces = (piece for names in wanted for piece in ([names] if names in self.columns else names.split(",")))
        return [find_column(piece.strip(), self.columns) for piece in pieces]

    def match(self, names: Sequence[str], lacks: str | None = None) -> dict[str, str]:
        """This file's column for each of another table's. With `lacks`, which describes them, all must be there."""
        found = dict(zip(names, match_names(names, self.columns), strict=True))
        if lacks and (absent := [repr(name) for name, position in found.items() if position is None]):
            cause = "" if self.raw.has_header else " It has no header that names its columns."
            raise ImbcoreError(f"{self.path.name} lacks {lacks}: {listing(absent, most=20)}.{cause}")
        return {name: self.columns[position] for name, position in found.items() if position is not None}

    def name_columns(self, names: list[str]) -> None:
        """Give the columns of a file that has no header the names that they had in training."""
        if len(names) != len(self.columns):
            raise ImbcoreError(
                f"{self.path.name} has no header, and {len(self.columns)} columns where the training file had "
                f"{len(names)}. Give it the same columns in the same order, with or without the target."
            )
        self.columns = names

    def batches(self) -> Iterator[Batch]:
        """The rows as the file has them."""
        batches, self._unread = self._unread or self.format.read(self.path, self.options).batches, None
        is_empty = True
        for batch in batches:
            batch = self._without_repeated_headers(batch) if self.raw.has_header else batch
            if not batch.rows.is_empty():
                is_empty = False
                yield Batch(batch.rows.rename(dict(zip(self.raw.columns, self.columns, strict=True))), batch.lines)
        if is_empty:
            raise ImbcoreError(f"{self.path.name} names its columns but has no rows.")

    def _without_repeated_headers(self, batch: Batch) -> Batch:
        """Files that were joined end to end each bring their own."""
        last = batch.rows[:, -1]
        if batch.rows.width < 2 or last.dtype != pl.String or not (is_header := last.eq_missing(last.name)).any():
            return batch
        other = batch.rows[:, -2]
        if (is_header := is_header & other.cast(pl.String).eq_missing(other.name)).any():
            notice(f"The header is repeated on {self.place(batch.lines.filter(is_header)[0])}, and is left out there.")
        return Batch(batch.rows.filter(~is_header), batch.lines.filter(~is_header))

    def expect(self, wanted: Mapping[str, Wanted]) -> None:
        """Say what some columns hold, where that is known beforehand."""
        self.parser.wanted |= wanted

    def typed(self, batch: Batch, columns: Iterable[str]) -> pl.DataFrame:
        """Some columns of a batch. One that has words among its numbers or dates stays text."""
        typed = self.parser.typed(self.plain(batch, columns), lambda row: self.place(batch.lines[row]))
        return self.parser.with_other_words(typed)

    def plain(self, batch: Batch, columns: Iterable[str]) -> pl.DataFrame:
        """Some columns in the types that text could have given too, so that files of different formats go together."""
        return pl.DataFrame([self._plain(batch.rows[name]) for name in columns])

    def _plain(self, column: pl.Series) -> pl.Series:
        if column.dtype == pl.Binary:
            return column.bin.encode("hex")
        if isinstance(column.dtype, pl.Datetime):
            return column.dt.convert_time_zone("UTC") if column.dtype.time_zone else column
        is_category = column.dtype in (pl.Categorical, pl.Enum)
        if column.dtype == pl.Int128 or (is_category and self.parser.wanted.get(column.name, "words") != "words"):
            return column.cast(pl.String)
        return column.cast(pl.Duration("ns")) if column.dtype == pl.Time else column

    def place(self, line: int) -> str:
        return f"{self.raw.line_word} {line} of {self.path.name}"

    def read(self, columns: Iterable[str] | None = None, as_written: Sequence[str] = ()) -> Rows:
        """All rows of these columns, typed, and of some more as the file has them."""
        names = self.columns if columns is None else list(columns)
        parts, size = [], 0.0
        for batch in prefetched(self.batches()):
            parts.append(Rows(self.typed(batch, names), batch.lines, batch.rows.select(map(exactly, as_written))))
            size += parts[-1].rows.estimated_size()
            require_memory(size * WORKING_COPIES, f"Working on {self.path.name}", "Use fewer rows or columns.")
        table, lines, written = zip(*parts, strict=True)
        rows = self._typed_again(stacked(table)) if len(parts) > 1 else table[0]
        return Rows(rows, pl.concat(lines), stacked(written))

    def _typed_again(self, table: pl.DataFrame) -> pl.DataFrame:
        """The first rows may have shown only words, or none, of a column that mostly holds numbers or dates."""
        spellings = self.parser.spellings
        texts = [column for column in table if column.dtype == pl.String and column.name not in self.parser.wanted]
        mixed = [text for text in texts if spellings.get(text.name, "words") != "words"]
        words = [text for text in texts if spellings.get(text.name) == "words" and text.n_unique() > FEW_WORDS]
        for text in words:
            del spellings[text.name]
        for parser, columns in ((self.parser, words), (TextParser(), mixed)):  # Those are in the plainest spelling.
            if columns:
                table = table.with_columns(parser.with_other_words(parser.typed(pl.DataFrame(columns))))
        return table


def exactly(name: str) -> pl.Expr:
    """A column by its name, which polars would take for a pattern if it were `*` or `^a$`."""
    return pl.col(f"^{pl.escape_regex(name)}$") if name == "*" or name.startswith("^") else pl.col(name)


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One frame under the other. A column with no value in one of them takes its type from the rest."""
    if len(frames) == 1:
        return frames[0]
    untyped = [
        frame.with_columns(column.cast(pl.Null) for column in frame if column.dtype == pl.String and not column.count())
        for frame in frames
    ]
    texts = {column.name for frame in untyped for column in frame if column.dtype == pl.String}
    alike = [frame.with_columns(plain_text(column) for column in frame if column.name in texts) for frame in untyped]
    return pl.concat(alike, how="vertical_relaxed")


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise ImbcoreError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        near = suggestion(path.name, beside)
        raise ImbcoreError(f"There is no file {path}. {near if near.startswith('Did') else ''}".strip())
    if not path.is_file():
        raise ImbcoreError(f"{path} is a pipe or a device, which cannot be read twice. Save it as a file first.")
    if not path.stat().st_size:
        raise ImbcoreError(f"{path} is empty.")


def without_empty_rows(table: pl.DataFrame) -> pl.DataFrame:
    """In a table of one column, an empty row is a missing value."""
    return table.filter(pl.any_horizontal(pl.all().is_not_null())) if table.width > 1 else table
