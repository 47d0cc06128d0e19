import zipfile
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import imbcore
import imbcore_tables
from imbcore import read_table
from imbcore_tables import ReadOptions, Roles, TableFile, read_problem

ARFF = r"""% A remark
@RELATION weather

@attribute 'wind speed' real
@attribute sky {clear, 'rain, heavy', 'it\'s grey'}
@attribute grade {1,2}
@attribute play {no, yes}
@data
1.5, 'rain, heavy', 2, no
?,'it\'s grey',1,yes
{0 3, 1 'rain, heavy', 3 yes}
{}
"""
KEEL = """@relation tiny
@attribute Kind {positive, negative}
@attribute Size real [0.0, 9.0]
@inputs Size
@outputs Kind
@data
positive, 1.0
negative, <null>
negative, 2.5
"""


def test_arff_dense_and_sparse(tmp_path):
    (path := tmp_path / "weather.arff").write_text(ARFF)
    assert read_table(path).to_dict(as_series=False) == {
        "wind speed": [1.5, None, 3, 0],
        "sky": ["rain, heavy", "it's grey", "rain, heavy", "clear"],
        "grade": ["2", "1", "1", "1"],
        "play": ["no", "yes", "yes", "no"],
    }
    path.write_text(ARFF + "2.5,clear\n")
    with pytest.raises(imbcore.ImbcoreError, match="Line 13"):
        read_table(path)


def test_keel_declares_its_target_and_other_dat_files_are_delimited(tmp_path, churn):
    (path := tmp_path / "tiny.dat").write_text(KEEL)
    problem = read_problem(TableFile(path), Roles())
    assert (problem.y.name, problem.positive, problem.X["Size"].to_list()) == ("Kind", "positive", [1, None, 2.5])
    churn.write_csv(path)
    assert read_table(path).equals(churn)


@pytest.mark.parametrize("name", ["data.parquet", "data.xlsx", "data.csv.gz", "data.tsv"])
def test_what_is_written_reads_back(churn, tmp_path, name):
    table = churn.with_columns(pl.col("TotalCharges") * 1e-12, account=2**60 + pl.int_range(400))
    imbcore_tables.write_table([table[:150], table[150:]], tmp_path / name)
    back = read_table(tmp_path / name)
    assert back.drop("TotalCharges").equals(table.drop("TotalCharges"))
    assert back["TotalCharges"].to_numpy() == pytest.approx(
        table["TotalCharges"].to_numpy(), rel=1e-14, abs=0, nan_ok=True
    )
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-25])
    with pytest.raises(imbcore.ImbcoreError, match="cut short"):
        read_table(tmp_path / name)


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


def test_openml_goes_through_scikit_learns_fetcher(monkeypatch):
    def fetch_openml(data_id, as_frame):
        frame = pd.DataFrame({"outcome": pd.Categorical(["1", "2", "2"]), "size": [data_id, None, 2.5]})
        return SimpleNamespace(frame=frame, target_names=["outcome"])

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch_openml)
    problem = read_problem(TableFile("openml:310"), Roles())
    assert (problem.classes, problem.X["size"].to_list()) == ({1: 1, 2: 2}, [310, None, 2.5])


def test_a_workbooks_own_numbers_are_never_reinterpreted(tmp_path):
    pl.DataFrame({"density": [1.234, 1.051], "options": ["1,2", "2,3"]}).write_excel(path := tmp_path / "book.xlsx")
    assert read_table(path)["density"].to_list() == [1.234, 1.051]
