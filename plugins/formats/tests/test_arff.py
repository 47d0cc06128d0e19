import pytest

import imbcore
from imbcore import read_table
from imbcore_tables import Roles, TableFile, read_problem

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


def arff(tmp_path, kinds, *rows):
    declared = "".join(f"@attribute a{at} {kind} % a remark, isn't it\n" for at, kind in enumerate(kinds))
    (path := tmp_path / "data.arff").write_text(f"@relation r\n{declared}@data % rows\n" + "\n".join(rows))
    return TableFile(path)


@pytest.mark.parametrize(
    "row",
    [
        "1,'5% a',yes % it's, a remark",
        "1,'5% a',yes%remark",
        "1\t'5% a'\tyes",
        "1  '5% a' yes",
        '1 "5% a", yes',
        "{0 1, 1 '5% a', 2 yes} % remark",
        "{0 1 1 '5% a'\t2 yes}",
    ],
)
def test_comments_and_separators(tmp_path, row):
    assert arff(tmp_path, ["real", "string", "{no yes}"], row).read().rows.rows() == [(1, "5% a", "yes")]


def test_escapes_and_keels_bare_levels(tmp_path):
    file = arff(tmp_path, ["string", "{10%, two words}"], r"'a\tb\nc\\t\u00e9\101\%',10%", "O'Hara, two words % x")
    assert file.read().rows.rows() == [("a\tb\nc\\téA%", "10%"), ("O'Hara", "two words")]


def test_declared_levels_reach_typing(tmp_path):
    file = arff(tmp_path, ["{EU, NA}"], "NA", "?")
    assert file.raw.levels == {"a0": ["EU", "NA"]}
    assert next(file.batches()).rows["a0"].to_list() == ["NA", ""]


@pytest.mark.parametrize(
    ("declared", "cell", "expected"),
    [
        ("yy/MM/dd", "03/02/01", "2003-02-01"),
        ("'dd/MM/yy'", "3/2/55", "1955-02-03"),
        ("yyyy", "2003", "2003-01-01"),
        ("yyyyMMdd", "20030201", "2003-02-01"),
        ("'MMM yyyy'", "'Feb 2003'", "2003-02-01"),
        ("'EEE, d MMMM yyyy h:mm a'", "'Sat, 1 February 2003 1:05 PM'", "2003-02-01 13:05:00"),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\"", "2003-02-01T10:00:00.250+05:30", "2003-02-01 04:30:00.250000+00:00"),
    ],
)
def test_a_declared_date_format(tmp_path, declared, cell, expected):
    first, missing = arff(tmp_path, [f"date {declared}"], cell, "?").read().rows["a0"]
    assert (str(first), missing) == (expected, None)
    with pytest.raises(imbcore.ImbcoreError, match=r"Line 5 .* 'soon'"):
        arff(tmp_path, [f"date {declared}"], cell, "soon").read()


def test_instance_weights_become_a_column(tmp_path):
    file = arff(tmp_path, ["real", "{a,b}"], "1,a", "2,b,{0.5} % light", "{0 3}, {4}", "4 b {2}", "{}")
    assert file.raw.weight == "instance_weight"
    assert file.read().rows.rows() == [(1, "a", 1), (2, "b", 0.5), (3, "a", 4), (4, "b", 2), (0, "a", 1)]
    assert arff(tmp_path, ["string", "{1}"], "'{2}',1").raw.weight is None


def test_keel_declares_its_inputs(tmp_path):
    (path := tmp_path / "tiny.dat").write_text(KEEL.replace("@inputs", "@attribute Serial integer[1,9]\n@inputs"))
    assert (TableFile(path).raw.unused, TableFile(path).raw.target) == (["Serial"], "Kind")
