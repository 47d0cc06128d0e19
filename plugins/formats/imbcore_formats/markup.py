"""What only a sheet's XML tells: percent formats, formulas that were never calculated, and OpenDocument's merges."""

import itertools
import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

Cell = tuple[int, int]
"""A row and a column, from 0."""
FORMULA = re.compile(rb"<(?:\w+:)?f\b[^>]*+>[^<]*+(?:</[\w:]+>(?<=f>))?\s*(?:<(?:\w+:)?v\b[^>]*+>([^<\s]*))?")
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Markup(NamedTuple):
    percents: list[Cell]
    uncalculated: list[Cell]
    merged: list[tuple[Cell, Cell]]


def excel_markup(archive: zipfile.ZipFile, sheet: str) -> Markup:
    """The sheet is searched rather than parsed, which would take several times as long as reading its values."""
    book, links = (ElementTree.XML(archive.read(f"xl/{it}")) for it in ("workbook.xml", "_rels/workbook.xml.rels"))
    entry = next(entry for entry in book.iterfind("{*}sheets/*") if entry.get("name") == sheet)
    ids = [value for key, value in entry.items() if key.endswith("}id")]
    part = next(link.attrib["Target"] for link in links if link.get("Id") in ids)
    xml = archive.read(part[1:] if part.startswith("/") else f"xl/{part}")
    styles = _percent_styles(archive)
    percents = [match.start() for match in re.finditer(f' s="(?:{"|".join(styles)})"'.encode(), xml)] if styles else []
    formulas = list(FORMULA.finditer(xml, 0, xml.rfind(b"sheetData>"))) if b"</f>" in xml or b":f>" in xml else []
    # XlsxWriter stores 0 for every formula, and asks for them to be calculated when the file is opened.
    is_stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None and all(it[1] == b"0" for it in formulas)
    empty = [match.start() for match in formulas if is_stale or not match[1]]
    empty = [at for at in empty if b't="str"' not in _tag_before(xml, at)]  # Its value is an empty text.
    return Markup(_cells(xml, percents), _cells(xml, empty), [])


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    styles = ElementTree.XML(archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else "<none/>")
    codes = {"9": "0%", "10": "0.00%"}
    codes |= {it.get("numFmtId", ""): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/*")}
    # A sign in quotes or after a backslash is only shown, and does not scale the number.
    percents = {number for number, code in codes.items() if "%" in re.sub(r'"[^"]*"|[\\_*].|\[.*?\]', "", code)}
    return [str(index) for index, it in enumerate(styles.iterfind("{*}cellXfs/*")) if it.get("numFmtId") in percents]


def _tag_before(xml: bytes, at: int) -> bytes:
    start = xml.rfind(b"<", 0, at)
    return xml[start : xml.find(b">", start)]


def _cells(xml: bytes, positions: list[int]) -> list[Cell]:
    reference = re.compile(rb' r="([A-Z]+)(\d+)"')
    found = [(match[1], match[2]) for at in positions if (match := reference.search(_tag_before(xml, at)))]
    columns = {name: sum((code - 64) * 26**at for at, code in enumerate(name[::-1])) for name in dict(found)}
    return [(int(row) - 1, columns[name] - 1) for name, row in found]


def open_document_markup(archive: zipfile.ZipFile, sheet: str, height: int, width: int) -> Markup:
    xml, markup, top = archive.read("content.xml"), Markup([], [], []), 0
    if not any(mark in xml for mark in (b'"percentage"', b"-spanned=", b":formula=")):
        return markup
    table = next(it for it in ElementTree.XML(xml).iter(f"{TABLE}table") if it.get(f"{TABLE}name") == sheet)
    for row in table.iter(f"{TABLE}table-row"):
        left, bottom = 0, top + _count(row, "rows-repeated")
        for cell in row:
            right = left + _count(cell, "columns-repeated")
            if cell.get(VALUE_TYPE) == "percentage":
                markup.percents.extend(itertools.product(range(height)[top:bottom], range(width)[left:right]))
            if cell.get(f"{TABLE}formula") and not (cell.get(VALUE_TYPE) or len(cell)):
                markup.uncalculated.append((top, left))
            end = top + _count(cell, "rows-spanned") - 1, left + _count(cell, "columns-spanned") - 1
            if end != (top, left):
                markup.merged.append(((top, left), end))
            left = right
        top = bottom
    return markup


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
