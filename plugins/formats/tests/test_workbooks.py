import zipfile

import polars as pl
import pytest
import xlsxwriter

import imbcore
import imbcore_tables
from imbcore import read_table
from imbcore_tables import ReadOptions, TableFile


def test_a_workbook_with_a_title_and_several_sheets(churn, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as workbook:
        workbook.add_worksheet("About").write_column(0, 0, ["remark", "made up"])
        workbook.add_worksheet("Data").write(0, 1, "Churn export")
        churn.write_excel(workbook, "Data", position=(2, 1))
    with pytest.warns(imbcore.Notice, match="largest sheet is read, 'Data'"):
        assert read_table(path).equals(churn)
    assert read_table(path, ReadOptions(sheet="about")).rows() == [("made up",)]


def test_text_in_a_workbook_stays_text(tmp_path):
    imbcore_tables.write_table([pl.DataFrame({"=name": ["=1+1", "{=1+1}"]})], path := tmp_path / "out.xlsx")
    assert b"<f" not in zipfile.Path(path, "xl/worksheets/sheet1.xml").read_bytes()


def test_a_workbooks_own_numbers_are_never_reinterpreted(tmp_path):
    pl.DataFrame({"density": [1.234, 1.051], "options": ["1,2", "2,3"]}).write_excel(path := tmp_path / "book.xlsx")
    assert read_table(path)["density"].to_list() == [1.234, 1.051]


def workbook(path, rows, finish=lambda book, sheet: None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        finish(book, sheet)
    return path


def cells(path):
    return [row for batch in TableFile(path).batches() for row in batch.rows.rows()]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    def finish(book, sheet):
        (hidden := book.add_worksheet("Lookup")).write_column(0, 0, ["code", *range(50)])
        hidden.hide()

    path = workbook(tmp_path / "book.xlsx", [["a", "b"], [1, 2]], finish)
    assert read_table(path).rows() == [(1, 2)]
    assert read_table(path, ReadOptions(sheet="Lookup")).height == 50


@pytest.mark.filterwarnings("ignore::imbcore.Notice")
def test_merged_cells_hold_their_value_throughout(tmp_path):
    def finish(book, sheet):
        merges = {"A1:C1": "A title", "A2:A3": "region", "B2:C2": "sizes", "A4:A6": "N", "B6:C6": 9}
        for span, value in (merges | {"A9:C9": "Our own books"}).items():
            sheet.merge_range(span, value)

    rows = [[], [], [None, "a", "b"], [None, 1, 2], [None, 3], [], [], ["S", 5, 6]]
    table = TableFile(workbook(tmp_path / "book.xlsx", rows, finish)).read().rows
    assert table.to_dict(as_series=False) == {
        "region": ["N", "N", "N", None, "S"],
        "a": [1, 3, 9, None, 5],
        "b": [2, None, 9, None, 6],
    }


@pytest.mark.parametrize("stored", [0, ""])
def test_a_formula_without_a_value_is_named(tmp_path, stored):
    rows = [["a", "b"], [1, 2], [2]]
    path = workbook(tmp_path / "book.xlsx", rows, lambda _, sheet: sheet.write_formula("B3", "=A3*2", None, stored))
    with pytest.raises(imbcore.ImbcoreError, match=r"Cell B3 of book\.xlsx is a formula"):
        read_table(path)
    workbook(path, rows, lambda _, sheet: sheet.write_formula("B3", "=A3*2", None, 4))
    assert read_table(path)["b"].to_list() == [2, 4]
    with pytest.warns(imbcore.Notice, match="totals"):
        assert read_table(workbook(path, [*rows, ["Total", "=SUM(B2:B3)"]])).height == 2


def test_percent_cells_are_spelt_as_in_a_csv(tmp_path):
    def finish(book, sheet):
        for column, code in enumerate([9, "0.0%;[Red]-0.0%", '0"%"']):
            sheet.write_column(1, column, [0.95, 0.12345, 0.07, 1], book.add_format({"num_format": code}))

    first, second, shown = zip(*cells(workbook(tmp_path / "book.xlsx", [["a", "b", "c"]], finish)), strict=True)
    assert first == second == ("95%", "12.345%", "7%", "100%")
    assert shown == ("0.95", "0.12345", "0.07", "1")


def open_document(path, *rows):
    spaces = " ".join(
        f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"' for it in ("office", "table", "text")
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_an_open_documents_percents_merges_and_formulas(tmp_path):
    word = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'.format
    shares = '<table:table-cell office:value-type="percentage" office:value="0.95" table:number-columns-repeated="2"/>'
    rows = [word("", "a") + word("", "b") + word("", "c"), word('table:number-rows-spanned="2"', "N") + shares]
    rows.append("<table:covered-table-cell/>" + shares)
    assert cells(open_document(tmp_path / "book.ods", *rows)) == [("N", "95%", "95%")] * 2
    with pytest.raises(imbcore.ImbcoreError, match="Cell A4"):
        read_table(open_document(tmp_path / "book.ods", *rows, '<table:table-cell table:formula="of:=1"/>'))
