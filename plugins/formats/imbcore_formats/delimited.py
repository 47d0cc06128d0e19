"""Text whose fields are parted by commas, semicolons, tabs or bars."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from imbcore import ImbcoreError
from imbcore_formats.grids import raw_table
from imbcore_formats.layout import HEAD_ROWS, Layout, find_layout
from imbcore_formats.lines import Line, grid_of
from imbcore_formats.streams import LONGEST_LINE, text_blocks
from imbcore_tables import Batch, RawTable, ReadOptions

SEPARATORS = "\t;|,"
"""In order of preference: commas may also be decimal marks."""
NOT_A_ROW = re.compile(r"(?:sep=.|```\w*)\s*", re.IGNORECASE)
"""Excel's line that names the separator, and the fence around a table that was copied from a page."""


def read(path: Path, options: ReadOptions) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    blocks = text_blocks(path, options.encoding)
    first = next(blocks, "")
    if first[:1000].count("\0") > 100:
        raise ImbcoreError(f"{path.name} is not {options.encoding} text. If it is a table, try --encoding utf-16-le.")
    top = "".join(itertools.islice(io.StringIO(first), 10 * HEAD_ROWS))
    separator = options.separator or _separator(top, path.name)
    layout = find_layout(_head(top, separator), options.header, path.name)
    grids = _grids(itertools.chain([first], blocks), layout, separator, path.name)
    return raw_table(grids, layout, path.name, separator=separator)


def _lines(text: str, separator: str, first_number: int = 1) -> Iterator[Line]:
    """The rows that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    number = first_number
    for cells in reader:
        if any(cell.strip() for cell in cells) and not (len(cells) <= 2 and NOT_A_ROW.fullmatch(separator.join(cells))):
            yield Line(number, cells)
        number = first_number + reader.line_num


def _head(top: str, separator: str) -> list[Line]:
    return list(itertools.islice(_lines(top, separator), HEAD_ROWS))


def _separator(top: str, source: str) -> str:
    """The one that cuts most rows into the same number of fields."""

    def evenness(separator: str) -> tuple[float, int]:
        widths = Counter(len(line.cells) for line in _head(top, separator) if len(line.cells) > 1)
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        return count, width if separator != "," else 0

    best = max((separator for separator in SEPARATORS if separator in top), key=evenness, default=None)
    if best is None and all(len(line.split()) > 2 for line in top.splitlines()[:5]) and top.strip():
        raise ImbcoreError(f"{source} has no commas, semicolons, tabs or bars. If spaces part it, use --separator ' '.")
    return best or ","


def _grids(blocks: Iterable[str], layout: Layout, separator: str, source: str) -> Iterator[Batch]:
    number = 1
    for block in blocks:
        if number < layout.first_line:
            ended = block.removesuffix("\n") + "\n"
            *above, block = ended.split("\n", layout.first_line - number)
            number += len(above)
        encoded = block.encode()
        n_lines = _count(encoded, "\n") + (not block.endswith("\n"))
        grid = _regular_grid(encoded, n_lines, layout.width, separator)
        if grid is None:
            yield grid_of(list(_checked_lines(block, number, layout, separator, source)), layout.width)
        else:
            yield Batch(grid, pl.int_range(number, number + n_lines, eager=True))
        number += n_lines


def _count(encoded: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(encoded, np.uint8) == ord(character)))


def _regular_grid(block: bytes, n_lines: int, width: int, separator: str) -> pl.DataFrame | None:
    """A block with one whole row on each line, from polars. It is far quicker, but pads short rows in silence."""
    if separator == " " or width == 1 or (b'"' in block and f'{separator} "'.encode() in block):
        return None
    try:
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        grid = pl.read_csv(block, has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    surplus = _count(block, separator) - n_lines * (width - 1)
    if surplus > 0:
        surplus -= int(sum(column.str.count_matches(separator, literal=True).sum() for column in grid))
    return grid if grid.height == n_lines and not surplus else None


def _checked_lines(block: str, number: int, layout: Layout, separator: str, source: str) -> Iterator[Line]:
    needed = max(layout.columns.values()) + 1
    line = None
    for line in _lines(block, separator, number):
        if len(line.cells) < needed or any(cell.strip() for cell in line.cells[layout.width :]):
            cause = (
                "The file may be cut short" if len(line.cells) < needed else f"A field with {separator!r} needs quotes"
            )
            raise ImbcoreError(
                f"Line {line.number} of {source} has {len(line.cells)} fields where the table has {needed}. "
                f"{cause}, or a quote is not closed."
            )
        yield Line(line.number, [*line.cells, *[""] * (layout.width - len(line.cells))])
    if line and block.count('"') % 2 and '"' not in "".join(line.cells) and line.cells[-1].endswith("\n"):
        raise ImbcoreError(f"A quote on line {line.number} of {source} is never closed. The file may be cut short.")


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
