import csv
import gzip

import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import imbcore
from imbcore import read_table
from imbcore_tables import ReadOptions, Roles, TableFile, read_problem

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
EMPTY_ROW = "," * 6 + "\n"


def with_line(text, position, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:position], line, *lines[position:]])


AS_SAVED = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "byte-order mark": lambda text: "\N{BYTE ORDER MARK}" + text,
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "no final line end": str.rstrip,
    "blank rows": lambda text: with_line(text, 9, "\n  \n") + EMPTY_ROW * 3 + "\n",
    "title": lambda text: "Churn export\n\n" + text,
    "padded title": lambda text: "Churn export,,,,,,\nMade,2024-01-31,,,,,\n" + EMPTY_ROW + text,
    "row of groups": lambda text: "Who,,What,,,,Outcome\n" + text,
    "row of units": lambda text: with_line(text, 1, ",months,,EUR,,,\n"),
    "row of totals": lambda text: text + "Total,14000,,1800000,,,\n",
    "remarks": lambda text: text + "Source: our own books\nConfidential\n",
    "remarks with commas": lambda text: text + "\nNotes\nMade on Monday, 1 May",
    "remarks under totals": lambda text: text + "Total,14000,,1800000,,,\n" + EMPTY_ROW + "Our own books,,,,,,\n",
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: "".join('"' + '", "'.join(line.split(",")) + '"\n' for line in text.splitlines()),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "marks for missing": lambda text: text.replace(",,", ",N/A,", 1).replace(",,", ",<null>,"),
}


@pytest.mark.parametrize("block", [1 << 24, 2000])
@pytest.mark.parametrize("saved", AS_SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(churn, tmp_path, monkeypatch, saved, block):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", block)
    (path := tmp_path / "DATA.CSV").write_bytes(AS_SAVED[saved](churn.write_csv()).encode())
    assert read_table(path).equals(churn)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab,;"\n ', max_size=8), min_size=4, max_size=30), st.sampled_from(",;\t"))
def test_quoted_text_reads_back_across_blocks(tmp_path, monkeypatch, texts, separator):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 200)
    table = pl.DataFrame(
        {"size": [row + 0.5 for row in range(len(texts))], "text": [f"<{text}>" for text in texts], "n": 7}
    )
    table.write_csv(path := tmp_path / "data.csv", separator=separator)
    assert read_table(path).equals(table)


def test_a_file_without_a_header_is_noticed_or_declared(churn, tmp_path):
    churn.write_csv(path := tmp_path / "churn.data", include_header=False)
    with pytest.warns(imbcore.Notice, match="no header"):
        found = read_table(path)
    assert found.rows() == read_table(path, ReadOptions(header=0)).rows() == churn.rows()
    assert found.columns[-1] == "column_7"


@pytest.mark.parametrize("header", ["0,1,2,class", "2019,2020,2021,class", "0,1,2,3"])
def test_a_header_of_numbers_is_a_header(tmp_path, header):
    labels = "ab" if "class" in header else "01"
    (path := tmp_path / "data.csv").write_text(
        f"{header}\n" + "".join(f"{row},5,9,{labels[row % 2]}\n" for row in range(20))
    )
    assert read_table(path).columns == header.split(",")


def test_gzip_and_other_encodings(churn, tmp_path):
    table = churn.with_columns(Country=pl.lit("España"))
    (path := tmp_path / "data.csv.gz").write_bytes(gzip.compress(table.write_csv().encode("cp1252")))
    with pytest.raises(imbcore.ImbcoreError, match="--encoding"):
        read_table(path)
    assert read_table(path, ReadOptions(encoding="cp1252")).equals(table)
    path.write_bytes(gzip.compress(table.write_csv().encode())[:-200])
    with pytest.raises(imbcore.ImbcoreError, match="cut short"):
        read_table(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: "\n\n", "is empty"),
        (lambda text: text.splitlines()[0], "has no rows"),
        (lambda text: text[:-20], "Line 401 of data.csv has 4 fields where the table has 7"),
        (lambda text: text + 'C-1,1,Monthly,1,2020-01-01,PT,"Ye', "quote on line 402"),
        (
            lambda text: with_line(text, 350, "C-1,1,Monthly,1,5,2020-01-01,PT,No\n"),
            "Line 351 of data.csv has 8 fields",
        ),
        (lambda text: with_line(text, 5, 'C-1,1,"Monthly,1,2020-01-01,PT,No\n'), "line 6 of data.csv"),
        (lambda text: '"two\nlines",b\n', "has no rows"),
        (lambda text: text + "C-00", "Line 402 of data.csv has 1 fields"),
        (lambda text: with_line(text, 350, "A remark\n"), "Line 351 of data.csv has 1 fields"),
        (lambda text: text.replace(",Monthly", ',"Monthly', 2), "quote on line"),
        (lambda text: "a,b,c,d,e,f,g\n" + text, "Line 1 or line 2"),
    ],
)
def test_a_broken_file_gets_a_message_that_names_the_place(churn, tmp_path, damage, message):
    (path := tmp_path / "data.csv").write_text(damage(churn.write_csv()))
    with pytest.raises(imbcore.ImbcoreError, match=message):
        read_table(path)


def test_a_file_that_unpacks_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("imbcore_formats.streams.FREELY_UNPACKED", 10_000)
    (path := tmp_path / "data.csv.gz").write_bytes(gzip.compress(b"a,b\n" + b"1,2\n" * 100_000))
    with pytest.raises(imbcore.ImbcoreError, match="unpacks to more than"):
        read_table(path)


def test_a_first_row_with_a_rare_category_is_no_header(tmp_path):
    (path := tmp_path / "data.csv").write_text("zeta,-1.16,q\n" + "alpha,0.5,q\nbeta,1.5,r\n" * 20)
    assert read_table(path).height == 41


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("a,b,a", ["a", "b", "a_3"]),
        ("a,a_3,a", ["a", "a_3", "a_3_3"]),
        ("a,a,a_2", ["a", "a_2_2", "a_2"]),
        ("column_2,,b", ["column_2", "column_2_2", "b"]),
    ],
)
def test_a_made_up_column_name_is_never_another_columns(tmp_path, header, columns):
    (path := tmp_path / "data.csv").write_text(f"{header}\n" + "1,2,3\n" * 9)
    assert read_table(path).row(0, named=True) == dict(zip(columns, (1, 2, 3), strict=True))


def cells(path):
    return [row for batch in TableFile(path).batches() for row in batch.rows.fill_null("").rows()]


@pytest.mark.parametrize("block", [1 << 24, 60])
@pytest.mark.parametrize("column", [0, 1, 2])
@pytest.mark.parametrize(
    "texts", [('"Hi', '"Ho'), ('"Hi', 'Ho"'), ('"', '"'), ('"Hi" I said', '"a" or "b"'), ('"Hi', "Ho"), ('5" x', '3"')]
)
def test_quotes_in_a_tsv_are_text(tmp_path, monkeypatch, texts, column, block):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", block)
    rows = [[str(row), f"{row}.5", "7"] for row in range(20)]
    rows[9][column], rows[10][column], rows[19][column] = *texts, texts[0]
    (path := tmp_path / "data.tsv").write_text("\n".join(map("\t".join, [["a", "b", "c"], *rows])))
    assert cells(path) == list(map(tuple, rows))


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("order", [["text", "a", "b"], ["a", "text", "b"], ["a", "b", "text"], ["a", "text"]])
def test_a_tsv_with_real_quoting(tmp_path, order, quoting):
    texts = ["two\nlines", "a\ttab", '"Hi', 'say "hi"', '"', "like\n\trows", "plain"] * 3
    frame = pd.DataFrame({"a": range(21), "b": 0.5, "text": texts})[order]
    frame.to_csv(path := tmp_path / "data.tsv", sep="\t", index=False, quoting=quoting)
    assert read_table(path).to_dict(as_series=False) == frame.to_dict("list")


@pytest.mark.parametrize("block", [1 << 24, 3000])
@pytest.mark.parametrize("first", [0, 700])
def test_long_quoted_fields_and_stray_quotes_across_blocks(tmp_path, monkeypatch, block, first):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", block)
    texts = ["plain"] * first + ["line, one\n" * 4000 + "end", '5" disk', *["two\nlines"] * 900]
    fields = (text if '"' in text else f'"{text}"' for text in texts)
    (path := tmp_path / "data.csv").write_text("n,text,y\n" + "".join(f"1,{field},0\n" for field in fields))
    assert cells(path) == [("1", text, "0") for text in texts]
    assert TableFile(path).read().lines[-1] == path.read_text().count("\n") - 1


@pytest.mark.parametrize("block", [1 << 24, 2000])
@pytest.mark.parametrize("separator", ",\t")
def test_an_empty_row_among_the_others_keeps_its_number(churn, tmp_path, monkeypatch, block, separator):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", block)
    text = with_line(with_line(churn.write_csv(), 300, EMPTY_ROW * 900), 1, EMPTY_ROW)
    (path := tmp_path / "data.csv").write_text((EMPTY_ROW + text + EMPTY_ROW * 900).replace(",", separator))
    empty = TableFile(path).read().rows["Churn"].is_null()
    assert (len(empty), empty.arg_true().to_list()) == (1301, [0, *range(300, 1200)])
    churn.write_csv(clean := tmp_path / "clean.csv")
    assert read_problem(TableFile(path), Roles()).X.equals(read_problem(TableFile(clean), Roles()).X)


@pytest.mark.parametrize("header", ["id,a,b\n", ""])
@pytest.mark.parametrize(
    "first", ["C0,-,-", "C0,None,2", "C0,None,None", "C0,n.a.,--", "C0,>20,<1", "C0,refused,3", "C0,,", ",,"]
)
def test_a_first_row_that_lacks_numbers_is_a_row(tmp_path, header, first):
    rest = "".join(f"C{row},{row}.5,{row % 7}\n" for row in range(1, 20))
    (path := tmp_path / "data.csv").write_text(f"{header}{first}\n{rest}")
    assert (len(cells(path)), cells(path)[0]) == (20, tuple(first.split(",")))


@pytest.mark.parametrize(("first", "height"), [("#DIV/0!,5,1,3", 21), ("2019,2020,2021,class", 20), ("9,8,7,y", 20)])
def test_one_word_among_numbers_makes_a_header_only_if_they_are_in_order(tmp_path, first, height):
    (path := tmp_path / "data.csv").write_text(f"{first}\n" + "1,5,9,0\n" * 20)
    assert len(cells(path)) == height
