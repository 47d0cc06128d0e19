"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore.errors import listing, suggestion
from imbcore_formats.grids import raw_table
from imbcore_formats.layout import HEAD_ROWS, find_layout
from imbcore_formats.lines import Line, grid_of
from imbcore_formats.streams import check_expansion
from imbcore_tables import RawTable, ReadOptions

MOST_ROWS = 1_048_575


def read(path: Path, options: ReadOptions) -> RawTable:
    import python_calamine

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_expansion(path, sum(member.file_size for member in archive.infolist()))
        with python_calamine.CalamineWorkbook.from_path(path) as workbook:
            rows = _sheet(workbook, options.sheet, path.name).to_python(skip_empty_area=False)
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ImbcoreError(f"{path.name} is cut short, damaged, locked or not a workbook: {error}.") from error
    decimal = options.decimal or "."
    lines = [Line(number, [_text(cell, decimal) for cell in row]) for number, row in enumerate(rows, 1)]
    lines = [line for line in lines if line.filled]
    layout = find_layout(lines[:HEAD_ROWS], options.header, path.name)
    grid = grid_of([line for line in lines if line.number >= layout.first_line], layout.width)
    return raw_table([grid], layout, path.name, line_word="row")


def _sheet(workbook: Any, wanted: str | None, source: str) -> Any:
    names = workbook.sheet_names
    if wanted is not None:
        for name in sorted(names, key=lambda name: name != wanted):  # The exact spelling first.
            if name.casefold() == wanted.casefold():
                return workbook.get_sheet_by_name(name, load_merged_cells=False)
        raise ImbcoreError(f"{source} has no sheet {wanted!r}. {suggestion(wanted, names)}")
    filled = [sheet for name in names if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).height]
    if not filled:
        raise ImbcoreError(f"{source} is empty.")
    largest = max(filled, key=lambda sheet: sheet.height * sheet.width)
    if len(filled) > 1:
        others = listing(repr(sheet.name) for sheet in filled if sheet is not largest)
        notice(f"Of {source}, the largest sheet is read, {largest.name!r}. --sheet names another: {others}.")
    return largest


def _text(cell: object, decimal: str) -> str:
    """Cells are typed as text is, since a column may mix true numbers with numbers that were typed as text."""
    if isinstance(cell, float):
        # A fourth decimal, so that 1.234 cannot be taken for a number with a thousands mark.
        spelt = str(int(cell)) if cell.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell))
        return spelt.replace(".", decimal)
    return str(cell)


def write(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str | None) -> None:
    import xlsxwriter

    # Users' text must stay text.
    settings = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    settings |= {"constant_memory": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, {**settings, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as workbook:
        sheet, written = workbook.add_worksheet(), 0
        sheet.add_write_handler(str, lambda sheet, *args: sheet.write_string(*args))
        sheet.add_write_handler(int, _write_long_integer)
        for batch in batches:
            if not written:
                sheet.write_row(0, 0, batch.columns)
            if written + batch.height > MOST_ROWS:
                raise ImbcoreError(f"A sheet holds at most {MOST_ROWS:,} rows. Write a .csv or .parquet file.")
            for row in batch.iter_rows():
                written += 1
                has_failed = sheet.write_row(written, 0, row)
                if has_failed:
                    raise ImbcoreError(
                        f"Row {written} is too wide or has too long a text for a sheet. Write a .csv file."
                    )


def _write_long_integer(sheet: Any, row: int, column: int, value: int, *style: Any) -> Any:
    """A sheet keeps 15 digits of a number, which would change an identifier."""
    return sheet.write_string(row, column, str(value), *style) if abs(value) >= 10**15 else None
