import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

import imbcore
import imbcore_tables
from imbcore import read_table
from imbcore_tables import Roles, TableFile, read_problem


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


def zipped(content, *names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names or ("folder/table", "__MACOSX/folder/._table"):
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("packing", "pack"),
    [("zip", zipped), ("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("", bytes)],
)
def test_compressed_and_misnamed_files(churn, tmp_path, kind, packing, pack):
    imbcore_tables.write_table([churn], plain := tmp_path / f"plain.{kind}")
    for name in (f"data.{kind}.{packing}", f"data.{packing}", "data.csv"):
        (path := tmp_path / name.rstrip(".")).write_bytes(pack(plain.read_bytes()))
        assert read_table(path).equals(churn)
        path.write_bytes(path.read_bytes()[:-25])
        with pytest.raises(imbcore.ImbcoreError, match="cut short"):
            read_table(path)


def test_archives_that_are_not_read_or_written(churn, tmp_path, monkeypatch):
    (path := tmp_path / "data.zip").write_bytes(zipped("a,b\n" + "1,2\n" * 100_000, "train.csv", "test.csv"))
    with pytest.raises(imbcore.ImbcoreError, match=r"2 files: train\.csv, test\.csv"):
        read_table(path)
    with tarfile.open(tar := tmp_path / "data.tar.gz", "w:gz") as archive:
        archive.add(path)
    with pytest.raises(imbcore.ImbcoreError, match="Unpack it first"):
        read_table(tar)
    monkeypatch.setattr("imbcore_formats.streams.FREELY_UNPACKED", 10_000)
    with pytest.raises(imbcore.ImbcoreError, match="unpacks to more than"):
        read_table(path)
    with pytest.raises(imbcore.ImbcoreError, match="does not write"):
        imbcore_tables.write_table([churn], tmp_path / "out.csv.zip")


@pytest.mark.parametrize("frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s", "ms"])
def test_a_period_in_parquet_is_its_start(tmp_path, frequency):
    periods = pd.PeriodIndex(["1961-05-17 10:20:30", "2024-11-03", None], freq=frequency)
    pd.DataFrame({"when": periods}).to_parquet(path := tmp_path / "data.parquet")
    assert read_table(path)["when"].cast(pl.Datetime).to_list() == [*periods.start_time[:2], None]


def test_other_extension_types_in_parquet(tmp_path):
    table = pa.table(pd.DataFrame({"band": pd.interval_range(0, 1)}))
    table = table.append_column("json", pa.array(['{"a": 1}']).cast(pa.json_()))
    pq.write_table(
        table.append_column("flag", pa.array([1], pa.int8()).cast(pa.bool8())), path := tmp_path / "a.parquet"
    )
    assert read_table(path).rows() == [("0 to 1", '{"a": 1}', True)]


@pytest.mark.parametrize(("offset", "hour"), [("+05:30", 9), ("-03:00", 9), ("-03:30", 12)])
def test_a_fixed_offset_and_a_stored_index_in_parquet(tmp_path, offset, hour):
    frame = pd.DataFrame({"when": pd.to_datetime([f"2024-01-01 09:00{offset}"] * 3)}, index=[7, 2, 5])
    frame.to_parquet(path := tmp_path / "data.parquet")
    when = next((file := TableFile(path)).batches()).rows["when"][0]
    assert (when, when.hour, file.raw.index) == (frame["when"][7], hour, ["__index_level_0__"])
    frame.reset_index(drop=True).to_parquet(path)
    assert TableFile(path).raw.index == []


@pytest.mark.parametrize("name", ["data.libsvm", "data.svm", "data.svmlight", "a1a", "train.txt"])
def test_libsvm(tmp_path, name):
    (path := tmp_path / name).write_text("# A remark\n+1 1:0.5 3:2 \n-1 2:1 # another\n-1\n")
    assert read_table(path).to_dict(as_series=False) == {
        "feature_1": [0.5, 0, 0],
        "feature_2": [0, 1, 0],
        "feature_3": [2, 0, 0],
        "label": [1, -1, -1],
    }
    path.write_text("1 qid:4 0:1 1:2\n")
    assert (TableFile(path).columns, TableFile(path).raw.unused) == (
        ["feature_0", "feature_1", "qid", "label"],
        ["qid"],
    )
    for text, message in {"1 2:1 1:1\n": "rising", "1 2000000000:1\n": "The limit is 100,000"}.items():
        path.write_text(text)
        with pytest.raises(imbcore.ImbcoreError, match=message):
            read_table(path)


def test_openml_goes_through_scikit_learns_fetcher(monkeypatch):
    frame = pd.DataFrame({"outcome": pd.Categorical(["1", "2", "2"]), "size": [310, None, 2.5]})
    fetched = SimpleNamespace(frame=frame, target_names=["outcome"])
    monkeypatch.setattr("sklearn.datasets.fetch_openml", lambda **_: fetched)
    problem = read_problem(TableFile("openml:310"), Roles())
    assert (problem.classes, problem.X["size"].to_list()) == ({1: 1, 2: 2}, [310, None, 2.5])


def test_a_sparse_openml_set(monkeypatch):
    def fetch_openml(data_id, as_frame, parser):
        assert (as_frame, parser) == ("auto", "liac-arff")
        names = {"feature_names": ["size", "sky"], "target_names": ["y"], "categories": {"sky": ["clear", "grey"]}}
        data = scipy.sparse.csr_matrix([[0, 1], [2.5, 0]])
        return SimpleNamespace(frame=None, data=data, target=np.array(["a", "b"], object), **names)

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch_openml)
    assert read_table("openml:292").rows() == [(0, "grey", "a"), (2.5, "clear", "b")]
