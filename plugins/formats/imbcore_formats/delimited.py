"""Text whose fields are parted by commas, semicolons, tabs or bars."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore_formats.grids import raw_table
from imbcore_formats.layout import HEAD_ROWS, Layout, find_layout
from imbcore_formats.lines import Line, grid_of
from imbcore_formats.quoting import regular_grid, split_rows
from imbcore_formats.streams import LONGEST_LINE, text_blocks
from imbcore_tables import Batch, RawTable, ReadOptions

SEPARATORS = "\t;|,"
"""In order of preference: commas may also be decimal marks."""


def read(path: Path, options: ReadOptions) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    blocks = text_blocks(path, options.encoding)
    first = next(blocks, "")
    if first[:1000].count("\0") > 100:
        raise ImbcoreError(f"{path.name} is not {options.encoding} text. If it is a table, try --encoding utf-16-le.")
    top = "".join(itertools.islice(io.StringIO(first), 10 * HEAD_ROWS))
    separator = options.separator or _separator(top, path.name)
    head, rest = split_rows(top, separator, most=HEAD_ROWS)
    if rest or len(head) < HEAD_ROWS:  # Rows of many lines, or many blank lines, may have used up the top.
        head, rest = split_rows(first, separator, most=HEAD_ROWS)
    if rest and not head:
        raise _open_quote(1, path.name)
    end = max((index + 1 for index, line in enumerate(head) if len(line.cells) > 1), default=0)
    layout = find_layout(head[:end] if end >= len(head) / 2 else head, options.header, path.name)  # Without remarks.
    grids = _grids(itertools.chain([first], blocks), layout, separator, path.name)
    return raw_table(grids, layout, path.name, separator=separator)


def _separator(top: str, source: str) -> str:
    """The one that cuts most rows into the same number of fields."""

    def evenness(separator: str) -> tuple[float, int]:
        head, _ = split_rows(top, separator, most=HEAD_ROWS)
        widths = Counter(len(line.cells) for line in head if len(line.cells) > 1 and any(line.cells))
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        return count, width if separator != "," else 0

    best = max((separator for separator in SEPARATORS if separator in top), key=evenness, default=None)
    if best is None and all(len(line.split()) > 2 for line in top.splitlines()[:5]) and top.strip():
        raise ImbcoreError(f"{source} has no commas, semicolons, tabs or bars. If spaces part it, use --separator ' '.")
    return best or ","


def _grids(blocks: Iterable[str], layout: Layout, separator: str, source: str) -> Iterator[Batch]:
    number, rest, remarks, last_line = 1, "", list[Line](), ""
    for block in itertools.chain(blocks, [""]):
        text, last_line = rest + block, block[block.rfind("\n") + 1 :] if block else last_line
        if number < layout.first_line:
            *above, text = text.split("\n", layout.first_line - number)
            number += len(above)
        if not text or number < layout.first_line:
            continue
        if not (rest or remarks) and (grid := regular_grid(text, separator, layout.width)) is not None:
            yield Batch(grid, pl.int_range(number, number + grid.height, eager=True))
            number += grid.height
            continue
        rows, rest = split_rows(text, separator, number, layout.width, is_last=not block)
        yield grid_of(list(_fitted(rows, remarks, layout, separator, source)), layout.width)
        number += text.removesuffix("\n").count("\n") + 1 - rest.count("\n")
        if rest and (not block or len(rest) > LONGEST_LINE):
            raise _open_quote(number, source)
    if len(remarks) == 1 and len(last_line.split()) == 1:  # One word and no line end: the stump of a row.
        raise _misfit(remarks[0], layout, separator, source)
    if remarks:
        notice(f"From line {remarks[0].number} on, {source} holds remarks rather than rows. They are left out.")


def _fitted(rows: list[Line], remarks: list[Line], layout: Layout, separator: str, source: str) -> Iterator[Line]:
    """Rows of the table's width. Short ones from a line of one field on go to `remarks`, which no row may follow."""
    needed = max(layout.columns.values()) + 1
    for line in rows:
        if remarks or len(line.cells) != layout.width:
            if 0 < line.filled <= len(line.cells) < needed and (remarks or len(line.cells) == 1):
                remarks.append(line)
                continue
            if line.filled and (remarks or len(line.cells) < needed or "".join(line.cells[layout.width :]).strip()):
                raise _misfit(remarks[0] if remarks else line, layout, separator, source)
            line = Line(line.number, [*line.cells, *[""] * (layout.width - len(line.cells))])
        yield line


def _misfit(line: Line, layout: Layout, separator: str, source: str) -> ImbcoreError:
    is_short = len(line.cells) < layout.width
    cause = "The file may be cut short" if is_short else f"A field with {separator!r} needs quotes"
    return ImbcoreError(
        f"Line {line.number} of {source} has {len(line.cells)} fields where the table has {layout.width}. {cause}."
    )


def _open_quote(number: int, source: str) -> ImbcoreError:
    return ImbcoreError(f"A quote on line {number} of {source} is never closed. The file may be cut short.")


def write_csv(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str | None) -> None:
    _write(batches, file, separator if separator in (";", "|") else ",")


def write_tsv(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str | None) -> None:
    _write(batches, file, "\t")


def _write(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str) -> None:
    # Through a buffer, because polars would write past a gzip wrapper to the file beneath it.
    buffer = io.BytesIO()
    for index, batch in enumerate(batches):
        buffer.seek(0)
        batch.write_csv(buffer, separator=separator, include_header=index == 0)
        with buffer.getbuffer() as written:
            file.write(written[: buffer.tell()])
