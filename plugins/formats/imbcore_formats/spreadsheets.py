"""Excel and OpenDocument workbooks."""

import io
import itertools
import zipfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore.errors import listing, suggestion
from imbcore_formats.grids import TOTAL, raw_table
from imbcore_formats.layout import HEAD_ROWS, find_layout
from imbcore_formats.lines import Line, grid_of
from imbcore_formats.markup import Cell, Markup, excel_markup, open_document_markup
from imbcore_formats.streams import check_expansion, whole
from imbcore_tables import RawTable, ReadOptions

MOST_ROWS = 1_048_575


def read(path: Path, options: ReadOptions) -> RawTable:
    import python_calamine

    try:
        values, markup = _load(path, options.sheet)
    except (python_calamine.CalamineError, zipfile.BadZipFile, SyntaxError, KeyError) as error:
        raise ImbcoreError(f"{path.name} is cut short, damaged, locked or not a workbook: {error}.") from error
    decimal = options.decimal or "."
    rows = [[cell if type(cell) is str else _text(cell, decimal) for cell in row] for row in values]
    for row, column in markup.percents:
        if row < len(rows) and column < len(rows[0]) and type(value := values[row][column]) in (int, float):
            rows[row][column] = f"{Decimal(repr(value)).scaleb(2).normalize():f}%".replace(".", decimal)
    for (top, left), (bottom, _) in markup.merged:
        for cells in filter(any, rows[top + 1 : bottom + 1]):
            cells[left : left + 1] = rows[top][left : left + 1]
    lines = [Line(number, cells) for number, cells in enumerate(rows, 1)]
    filled = list(itertools.islice((line.number for line in lines if line.filled), HEAD_ROWS)) or [1]
    layout = find_layout(lines[filled[0] - 1 : filled[-1]], options.header, path.name)
    # Sideways only now, so that a title or a remark across the sheet is not taken for a row.
    for (top, left), (bottom, right) in markup.merged:
        for cells in rows[max(top, layout.first_line - 1) : bottom + 1]:
            if any(cells[:left] + cells[right + 1 :]):
                cells[left : right + 1] = cells[left : left + 1] * len(cells[left : right + 1])
    grid = grid_of(lines[layout.first_line - 1 :], layout.width)
    _refuse_formulas(markup.uncalculated, rows, layout.first_line, path.name)
    return raw_table([grid], layout, path.name, line_word="row")


def _load(path: Path, wanted: str | None) -> tuple[list[list[Any]], Markup]:
    from python_calamine import CalamineWorkbook

    content = whole(path)
    is_zip = content.getvalue().startswith(b"PK")
    archive = zipfile.ZipFile(content) if is_zip else zipfile.ZipFile(io.BytesIO(), "w")
    check_expansion(path, sum(member.file_size for member in archive.infolist()))
    is_open_document = "content.xml" in archive.namelist()
    content.seek(0)
    with CalamineWorkbook.from_filelike(content) as workbook:
        sheet = _sheet(workbook, wanted, path.name, load_merged_cells=not is_open_document)
    values = sheet.to_python(skip_empty_area=False)
    if is_open_document:
        return values, open_document_markup(archive, sheet.name, len(values), len(values[0]) if values else 0)
    markup = excel_markup(archive, sheet.name) if "xl/workbook.xml" in archive.namelist() else Markup([], [], [])
    return values, markup._replace(merged=sheet.merged_cell_ranges)


def _refuse_formulas(uncalculated: list[Cell], rows: list[list[str]], first_line: int, source: str) -> None:
    """Those in a title or in the totals do no harm."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    for row, column in uncalculated:
        label = next(filter(None, rows[row]), "") if row < len(rows) else ""
        if row >= first_line - 2 and not TOTAL.fullmatch(label.strip()):
            raise ImbcoreError(
                f"Cell {xl_rowcol_to_cell(row, column)} of {source} is a formula whose value is not stored. "
                f"Open the workbook in a spreadsheet program, have it recalculated, and save it."
            )


def _sheet(workbook: Any, wanted: str | None, source: str, **loading: bool) -> Any:
    names = workbook.sheet_names
    if wanted is not None:
        for name in sorted(names, key=lambda name: name != wanted):  # The exact spelling first.
            if name.casefold() == wanted.casefold():
                return workbook.get_sheet_by_name(name, **loading)
        raise ImbcoreError(f"{source} has no sheet {wanted!r}. {suggestion(wanted, names)}")
    shown = [it.name for it in workbook.sheets_metadata if it.visible == type(it.visible).Visible]
    filled = [sheet for name in shown if (sheet := workbook.get_sheet_by_name(name, **loading)).height]
    if not filled:
        hidden = listing(repr(name) for name in names if name not in shown)
        raise ImbcoreError(
            f"{source} is empty" + (f", but for hidden sheets. --sheet names one: {hidden}." if hidden else ".")
        )
    largest = max(filled, key=lambda sheet: sheet.height * sheet.width)
    if len(filled) > 1:
        others = listing(repr(sheet.name) for sheet in filled if sheet is not largest)
        notice(f"Of {source}, the largest sheet is read, {largest.name!r}. --sheet names another: {others}.")
    return largest


def _text(cell: object, decimal: str) -> str:
    """Cells are typed as text is, since a column may mix true numbers with numbers that were typed as text."""
    if isinstance(cell, float):
        spelt = str(int(cell)) if cell.is_integer() else repr(cell).replace(".", decimal)
        # A fourth decimal, so that 1.234 cannot be taken for a number with a thousands mark.
        return f"{spelt}0" if spelt[-4:-3] == decimal else spelt
    return str(cell)


def write(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str | None) -> None:
    import xlsxwriter

    # Users' text must stay text.
    settings = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    settings |= {"constant_memory": True, "remove_timezone": True}
    zipped = io.BytesIO()  # If the disk is full, xlsxwriter leaves its archive open, to fail again at exit.
    with xlsxwriter.Workbook(zipped, {**settings, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as workbook:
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
    file.write(zipped.getbuffer())


def _write_long_integer(sheet: Any, row: int, column: int, value: int, *style: Any) -> Any:
    """A sheet keeps 15 digits of a number, which would change an identifier."""
    return sheet.write_string(row, column, str(value), *style) if abs(value) >= 10**15 else None
