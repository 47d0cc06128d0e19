"""Where the rows and fields of delimited text end, given its quotes."""

import csv
import io
import re
import sys

import numpy as np
import polars as pl

from imbcore_formats.lines import Line

QUOTED = re.compile(r' *"(?:[^"]++|"")*+" *')
NOT_A_ROW = re.compile(r"(?:sep=.|```\w*)?\s*", re.IGNORECASE)
"""A blank line, Excel's line that names the separator, and the fence around a table that was copied from a page."""


def split_rows(
    text: str, separator: str, number: int = 1, width: int = 0, most: int = sys.maxsize, is_last: bool = False
) -> tuple[list[Line], str]:
    """The rows, and the text from the first whose quote is not closed. `most` does not count empty rows."""
    text = text.removesuffix("\n") + "\n"
    source = io.StringIO(text + "\n")  # Only an open quote takes this last line into its row.
    field = rf'(?:{QUOTED.pattern}|(?! *")[^\n{re.escape(separator)}]*+)'
    well_quoted = re.compile(rf"{field}(?:{re.escape(separator)}{field})*+\n")
    rows, end, has_quoting = list[Line](), 0, False
    for cells in csv.reader(source, delimiter=separator, skipinitialspace=True):
        start, end = end, source.tell()
        record, is_open = text[start:end], end > len(text)
        n_lines, is_tsv = record.count("\n"), separator == "\t" and '"' in record
        is_broken = is_open or ((is_tsv or n_lines > 1) and not well_quoted.fullmatch(record))
        # TSV has no quoting, yet many programs write some. So its quotes are text unless they make better rows.
        is_stray = is_last if is_open else is_broken
        if is_tsv and (is_stray or (not has_quoting and _are_whole_rows(record, cells, width))):
            source.seek(start)
            record, end, n_lines = source.readline(), source.tell(), 1
            cells = [_unquoted(cell) for cell in record[:-1].split("\t")]
        elif is_broken:
            return rows, text[start:]
        elif is_tsv and not has_quoting:
            has_quoting = n_lines > 1 or '"""' in record
        if len(cells) > 2 or (len(cells) == 2 and cells[0] != "sep=") or not NOT_A_ROW.fullmatch(record):
            rows.append(Line(number, cells))
            width = width if width > len(cells) else len(cells)
            if not (most := most - any(cells)):
                break
        number += n_lines
    return rows, ""


def _are_whole_rows(record: str, cells: list[str], width: int) -> bool:
    """Whether quotes hide tabs, although each of the lines has just the tabs of a row."""
    if record.count("\t") < len(cells):
        return False
    return {line.count("\t") + 1 for line in record.split("\n") if line.strip(" ")} == {max(width, len(cells))}


def _unquoted(cell: str) -> str:
    return cell.strip()[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell


def regular_grid(text: str, separator: str, width: int) -> pl.DataFrame | None:
    """A block with one whole row on each line, from polars. It is far quicker, but mends bad rows in silence."""
    block = text.encode()
    codes = np.frombuffer(block, np.uint8)
    if separator == " " or width == 1 or not separator.isascii():
        return None
    opens_a_field = rf'"(?<![^\n {re.escape(separator)}]")'
    quote = '"' if '"' in text and re.search(opens_a_field, text) else None
    if quote:
        quotes = np.flatnonzero(codes == ord('"'))
        is_edge = np.isin(np.arange(256), list(f'{separator}\n"'.encode()))
        outside = codes.take(quotes[::2] - 1, mode="clip"), codes.take(quotes[1::2] + 1, mode="clip")
        if len(quotes) % 2 or not all(is_edge.take(neighbours).all() for neighbours in outside):
            return None
    try:
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        grid = pl.read_csv(block, has_header=False, separator=separator, schema=schema, quote_char=quote)
    except pl.exceptions.PolarsError:
        return None
    n_lines = np.count_nonzero(codes == ord("\n")) + (not text.endswith("\n"))
    surplus = np.count_nonzero(codes == ord(separator)) - n_lines * (width - 1)
    if quote and (surplus or grid[:, -1].has_nulls()):
        surplus -= int(sum(column.str.count_matches(separator, literal=True).sum() for column in grid))
    return grid if grid.height == n_lines and not surplus else None
