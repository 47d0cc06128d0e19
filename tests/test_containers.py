"""What goes in comes out, for every container and dtype."""

import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import imbcore
from imbcore import ImbcoreError, Plan

ROWS = 60
Y = (np.arange(ROWS) % 6 == 2).astype(int)
HOLES = np.arange(ROWS) % 7 == 1
SMALL = np.random.default_rng(0).integers(100, 121, ROWS)
HUGE = 2**62 + SMALL * 3 + 1
WIDE = np.where(SMALL % 2, 2**63 - 1 - SMALL, -(2**63) + SMALL)
WORDS = np.array(["ant", "bee", "cat", "dog"])[SMALL % 4]
NANOS = 1_700_000_000_000_000_001 + SMALL * 7
DATES = [dt.date(2021, 3, 1) + dt.timedelta(days=int(days)) for days in SMALL]
INSTANTS = [dt.datetime(2021, 10, 26, 12) + dt.timedelta(hours=int(hours)) for hours in SMALL]
ZONED = [time.replace(tzinfo=dt.UTC).astimezone(ZoneInfo("America/New_York")) for time in INSTANTS]
CLOCKS = [dt.time(int(number) - 100, 30) for number in SMALL]
SPANS = [dt.timedelta(minutes=int(minutes)) for minutes in SMALL]
PRICES = [Decimal(int(number) * 8) / 100 for number in SMALL]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float32", "float64"]


@imbcore.component()
class Onwards(imbcore.OverSampler):
    """Each seed moves `reach` of the way to the next row of its class, so the tests know every row's parents."""

    extrapolates = True
    reach: float = imbcore.param(0.4, imbcore.constraints.real(), "The share of the way.")

    def grow(self, data, pool, rng):
        seeds = pool.seeds(rng)
        partners = pool.rows[(seeds + 1) % len(pool.rows)]
        return Plan.between(pool.rows[seeds], partners, np.full(len(seeds), self.reach))


def partner_of(row):
    return (row + 6) % ROWS


def holed(values):
    return [None if hole else value for value, hole in zip(np.asarray(values, object).tolist(), HOLES, strict=True)]


def objects(values):
    return np.array(values, object)


def arrow(values, dtype):
    return pd.Series(pa.array(holed(values)).cast(dtype), dtype=pd.ArrowDtype(dtype))


MIXED = {
    **{f"numpy {name}": SMALL.astype(name) for name in [*INTEGERS, *FLOATS, "float16", "longdouble", ">i8", ">f4"]},
    **{f"numpy {kind}8[{unit}]": SMALL.astype(f"{kind}8[{unit}]") for kind in "mM" for unit in ("Y", "M", "D", "s")},
    "numpy NaN": np.where(HOLES, np.nan, SMALL),
    "numpy NaT": np.where(HOLES, np.datetime64("NaT"), SMALL.astype("M8[h]")),
    "numpy huge": HUGE,
    "numpy huge unsigned": HUGE.astype(np.uint64) * np.uint64(3),
    "numpy whole range": WIDE,
    "object integers": objects(holed(HUGE)),
    "object integers and NaN": objects([np.nan if value is None else value for value in holed(HUGE)]),
    "object floats": objects(holed(SMALL / 3)),
    "object decimals": objects(holed(PRICES)),
    "object long decimals": objects([Decimal(f"{number}{'0' * 30}.00") + 1 for number in SMALL]),
    "object dates": objects(holed(DATES)),
    "object last dates": objects([dt.date.max if number % 2 else dt.date(2000, 1, 1) for number in SMALL]),
    "object instants": objects(holed(INSTANTS)),
    "object zoned": objects(holed(ZONED)),
    "object durations": objects(holed(SPANS)),
    **{f"pandas {name}": pd.Series(SMALL, dtype=name) for name in ["uint8", "int64", *FLOATS]},
    **{f"pandas {name}": pd.Series(holed(SMALL), dtype=name) for name in ["Int8", "UInt64", "Float32", "Float64"]},
    "pandas huge Int64": pd.Series(holed(HUGE), dtype="Int64"),
    "pandas nanoseconds": pd.Series(NANOS.astype("M8[ns]")).mask(HOLES),
    "pandas zoned nanoseconds": pd.Series(pd.to_datetime(NANOS, utc=True)).dt.tz_convert("Asia/Tokyo").mask(HOLES),
    "pandas zoned": pd.Series(holed(ZONED)),
    "pandas durations": pd.Series(holed(SPANS)),
    "pandas objects": pd.Series(holed(INSTANTS), dtype=object),
    "pandas sparse floats": pd.Series(np.where(HOLES, np.nan, SMALL), dtype="Sparse[float]"),
    "pandas sparse integers": pd.Series(SMALL * ~HOLES, dtype="Sparse[int]"),
    **{f"arrow {name}": arrow(SMALL, pa.type_for_alias(name)) for name in ["int8", "uint64", *FLOATS, "float16"]},
    "arrow huge": arrow(HUGE, pa.int64()),
    "arrow decimal": arrow(PRICES, pa.decimal128(3, 2)),
    "arrow date32": arrow(DATES, pa.date32()),
    "arrow date64": arrow(DATES, pa.date64()),
    "arrow nanoseconds": arrow(NANOS, pa.timestamp("ns")),
    "arrow zoned": arrow(ZONED, pa.timestamp("s", "America/New_York")),
    "arrow durations": arrow(SPANS, pa.duration("ms")),
    **{
        f"polars {name}": pl.Series(holed(SMALL.astype(name)), dtype=pl.Series(SMALL.astype(name)).dtype)
        for name in [*INTEGERS, *FLOATS]
    },
    "polars NaN": pl.Series(np.where(HOLES, np.nan, SMALL)),
    "polars huge": pl.Series(holed(HUGE)),
    "polars decimal": pl.Series(holed(PRICES), dtype=pl.Decimal(3, 2)),
    "polars dates": pl.Series(holed(DATES)),
    "polars clocks": pl.Series(holed(CLOCKS)),
    "polars zoned": pl.Series(holed(ZONED)),
    "polars milliseconds": pl.Series(holed(INSTANTS), dtype=pl.Datetime("ms")),
    "polars nanoseconds": pl.Series(holed(NANOS)).cast(pl.Datetime("ns", "Asia/Tokyo")),
    "polars durations": pl.Series(holed(SPANS)),
}
COPIED = {
    "numpy bool": SMALL % 2 == 0,
    "numpy 0 and 1": SMALL % 2 * 1.0,
    "numpy text": WORDS,
    "numpy bytes": WORDS.astype("S"),
    "numpy StringDType": WORDS.astype(np.dtypes.StringDType()),
    "object text": objects(holed(WORDS)),
    "object text and numbers": objects([int(n) if n % 3 else word for n, word in zip(SMALL, WORDS, strict=True)]),
    "object bool": objects(holed(SMALL % 2 == 0)),
    "object past 64 bits": objects([10**30 + int(number) for number in SMALL]),
    "object nothing": objects([None] * ROWS),
    **{f"pandas {name}": pd.Series(holed(WORDS), dtype=name) for name in ["object", "str", "string", "category"]},
    "pandas ordered numbers": pd.Series(pd.Categorical(SMALL, categories=range(130, 90, -1), ordered=True)),
    "pandas boolean": pd.Series(holed(SMALL % 2 == 0), dtype="boolean"),
    "pandas sparse bool": pd.Series(SMALL % 2 == 0, dtype="Sparse[bool]"),
    "pandas periods": pd.Series(pd.PeriodIndex(holed(DATES), freq="W")),
    "pandas intervals": pd.Series(pd.arrays.IntervalArray.from_arrays(SMALL, SMALL + 1)),
    "pandas no integers": pd.Series([None] * ROWS, dtype="Int32"),
    "pandas no times": pd.Series([None] * ROWS, dtype="M8[ns]"),
    "arrow bool": arrow(SMALL % 2 == 0, pa.bool_()),
    "arrow text": arrow(WORDS, pa.large_string()),
    "arrow binary": arrow(WORDS, pa.binary()),
    "arrow dictionary": arrow(WORDS, pa.dictionary(pa.int8(), pa.string())),
    "arrow clocks": arrow(CLOCKS, pa.time64("us")),
    "arrow null": arrow([None] * ROWS, pa.null()),
    "polars bool": pl.Series(holed(SMALL % 2 == 0)),
    "polars text": pl.Series(holed(WORDS)),
    "polars binary": pl.Series(holed([bytes([255, number]) for number in SMALL])),
    "polars categorical": pl.Series(holed(WORDS), dtype=pl.Categorical),
    "polars enum": pl.Series(holed(WORDS), dtype=pl.Enum(["dog", "cat", "bee", "ant", "eel"])),
    "polars Int128": pl.Series(holed(HUGE)).cast(pl.Int128),
    "polars null": pl.Series([None] * ROWS),
    "polars no text": pl.Series([None] * ROWS, dtype=pl.String),
    "polars no dates": pl.Series([None] * ROWS, dtype=pl.Date),
}


def table_of(column):
    """The column, beside a float column where the container allows that."""
    if isinstance(column, np.ndarray):
        return np.stack([column, column[::-1]], axis=1, dtype=column.dtype)
    library = pd if isinstance(column, pd.Series) else pl
    return library.DataFrame({"tested": column, "other": np.linspace(0, 1, ROWS)})


def first_column(table):
    return table[:, 0] if isinstance(table, np.ndarray) else table["tested"]


def exact(column):
    """Values that compare without rounding, with None for the missing ones."""
    if isinstance(column, pl.Series) and column.dtype.is_temporal():
        column = column.to_physical()
    return [None if pd.isna(value) else value for value in column]


def resampled(sampler, table):
    made, labels = sampler.fit_resample(table, Y)
    assert type(made) is type(table)
    assert first_column(made).dtype == first_column(table).dtype
    assert labels.tolist() == Y[sampler.sample_indices_].tolist()
    return exact(first_column(made))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MIXED)
def test_new_values_lie_between_their_parents(name):
    sampler, given = Onwards(random_state=0), exact(MIXED[name])
    values = resampled(sampler, table_of(MIXED[name]))
    assert values[:ROWS] == given
    moved = 0
    for value, seed in zip(values[ROWS:], sampler.sample_indices_[ROWS:], strict=True):
        parents = given[seed], given[partner_of(seed)]
        if any(parent is None for parent in parents):
            assert value == given[seed]
        else:
            assert np.asarray(value).dtype == np.asarray(given[seed]).dtype
            assert getattr(value, "tzinfo", None) == getattr(given[seed], "tzinfo", None)
            assert min(parents) <= value <= max(parents)
            moved += value not in parents
    assert moved >= 8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MIXED)
def test_extrapolation_stops_at_what_the_dtype_holds(name):
    sampler, given = Onwards(reach=1e4, random_state=0), exact(MIXED[name])
    values = resampled(sampler, table_of(MIXED[name]))
    moved = 0
    for value, seed in zip(values[ROWS:], sampler.sample_indices_[ROWS:], strict=True):
        start, towards = given[seed], given[partner_of(seed)]
        if start is not None and towards is not None:
            assert value == start or (value > start, value < start) == (towards > start, towards < start)
            moved += value != start
            assert not isinstance(value, float | np.floating) or np.isfinite(value)
    assert moved >= 8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", COPIED)
def test_categories_and_flags_are_the_donors(name):
    sampler, given = Onwards(random_state=0), exact(COPIED[name])
    assert resampled(sampler, table_of(COPIED[name])) == [given[row] for row in sampler.sample_indices_]


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("spec", ["random-over", "random-under", "rose", "polynom-fit", "smote:categorical=vote"])
def test_a_frame_of_every_dtype_keeps_its_schema_and_rows(library, spec):
    columns = {name: column for name, column in (MIXED | COPIED).items() if isinstance(column, library.Series)}
    frame, sampler = library.DataFrame(columns), imbcore.sampler(spec, random_state=0)
    made, _ = sampler.fit_resample(frame, Y)
    kept = sampler.sample_indices_[~sampler.is_synthetic_]
    assert list(made.dtypes) == list(frame.dtypes)
    for name, column in columns.items():
        given = exact(column)
        assert exact(made[name])[: len(kept)] == [given[row] for row in kept]


def test_every_container_gives_the_same_rows():
    X = np.column_stack([SMALL, SMALL[::-1] * ~HOLES, SMALL % 2])
    expected = imbcore.sampler("smote", random_state=0).fit_resample(X, Y)[0]
    narrow = pd.DataFrame(X).astype({0: "Int16", 2: bool})
    for table in (np.asfortranarray(X), X.astype(object), X.tolist(), pd.DataFrame(X), narrow, pl.DataFrame(X)):
        assert np.array_equal(imbcore.sampler("smote", random_state=0).fit_resample(table, Y)[0], expected)
    made = imbcore.sampler("smote", random_state=0).fit_resample(sparse.csr_array(X), Y)[0]
    assert np.array_equal(made.toarray(), expected)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("dtype", ["float32", "float64", "uint8", "int64", "bool"])
@pytest.mark.parametrize(
    "layout",
    ["csr_array", "csr_matrix", "csc_array", "coo_matrix", "lil_array", "dok_matrix", "bsr_array", "dia_array"],
)
def test_sparse_input_stays_sparse_and_equals_dense(layout, dtype):
    X = np.column_stack([SMALL * HOLES, SMALL % 2, SMALL * (SMALL > 112)]).astype(dtype)
    for sampler in (Onwards(random_state=0), Onwards(reach=30, random_state=0), imbcore.sampler("random-under")):
        sampler.set_params(random_state=0)
        made, _ = sampler.fit_resample(getattr(sparse, layout)(X), Y)
        assert (type(made).__name__, made.dtype) == (layout, dtype)
        assert np.allclose(made.toarray(), sampler.fit_resample(X, Y)[0])
        assert made.tocsr().indices.dtype == np.int32


def test_sparse_integers_are_exact_past_53_bits():
    X = np.column_stack([HUGE, SMALL * HOLES])
    sampler = Onwards(random_state=0)
    assert np.array_equal(sampler.fit_resample(sparse.csr_array(X), Y)[0].toarray(), sampler.fit_resample(X, Y)[0])


def test_repeated_sparse_entries_add_up_and_the_input_is_left_alone():
    X = sparse.csr_array((np.repeat(SMALL / 2, 2), np.zeros(2 * ROWS, int), np.arange(ROWS + 1) * 2), shape=(ROWS, 1))
    made, _ = imbcore.sampler("smote").fit_resample(X, Y)
    assert np.array_equal(made.toarray()[:ROWS, 0], SMALL)
    assert X.nnz == 2 * ROWS


@pytest.mark.parametrize("spec", ["smote", "random-over"])
def test_lists_come_back_as_lists_with_each_cells_type(spec):
    rows = [[int(serial), float(size), str(word)] for serial, size, word in zip(HUGE, SMALL / 3, WORDS, strict=True)]
    for given in (rows, [row[:2] for row in rows]):
        made, labels = imbcore.sampler(spec).fit_resample(given, Y.tolist())
        assert (made[:ROWS], labels[:ROWS]) == (given, Y.tolist())
        assert {tuple(map(type, row)) for row in made} == {tuple(map(type, given[0]))}


def test_a_lazy_frame_is_collected():
    frame = table_of(MIXED["polars dates"])
    assert imbcore.sampler("smote").fit_resample(frame.lazy(), Y)[0][:ROWS].equals(frame)


@pytest.mark.parametrize(
    "names", [["a", "a", "b"], [3, None, 2.5], pd.MultiIndex.from_product([["a"], list("xyz")], names=["top", None])]
)
@pytest.mark.parametrize("last", [WORDS, SMALL * 1.0])
def test_any_column_names_and_attrs_survive(names, last):
    frame = pd.DataFrame({0: SMALL * 0.5, 1: SMALL * 2.0, 2: last}).set_axis(names, axis=1)
    frame.attrs["source"] = "survey"
    made, _ = imbcore.sampler("smote").fit_resample(frame, Y)
    pd.testing.assert_frame_equal(made.iloc[:ROWS], frame)
    assert made.attrs == frame.attrs


@pytest.mark.parametrize(
    ("index", "is_numbered"),
    [
        (pd.RangeIndex(ROWS), True),
        (pd.Index(-SMALL, name="id"), True),
        (pd.Index(np.arange(200, 200 - ROWS, -1, dtype=np.uint8)), True),
        (pd.Index(WIDE.clip(max=2**63 - 200) + 199), False),
        (pd.Index(HUGE.astype(np.uint64) * np.uint64(3)), False),
        (pd.Index(holed(SMALL), dtype="Int64"), False),
        (pd.Index(WORDS), False),
        (pd.DatetimeIndex(ZONED), False),
        (pd.MultiIndex.from_arrays([WORDS, SMALL]), False),
    ],
)
@pytest.mark.parametrize("spec", ["smote", "random-over", ["smote", "random-under:sampling_strategy={0:20,1:20}"]])
def test_kept_rows_keep_their_index_labels(index, is_numbered, spec):
    frame, sampler = pd.DataFrame({"a": SMALL / 3}, index=index), imbcore.sampler(spec, random_state=0)
    made, labels = sampler.fit_resample(frame, pd.Series(Y, index=index))
    expected, is_new = index[sampler.sample_indices_].tolist(), sampler.is_synthetic_
    if is_numbered:
        expected[(~is_new).sum() :] = range(int(index.max()) + 1, int(index.max()) + 1 + is_new.sum())
    assert made.index.tolist() == labels.index.tolist() == expected
    assert made.index.names == index.names
    assert frame.index.equals(index)


NAMES = np.array(["no", "yes"])[Y]


@pytest.mark.parametrize(
    "y",
    [
        *(Y.astype(dtype) for dtype in ("bool", "uint8", "float32", "M8[D]")),
        *(Y * 2**62 - 1, Y[:, None], NAMES, NAMES.astype(object), NAMES.astype("S"), NAMES.tolist()),
        *(pd.Series(NAMES, dtype=dtype, name="target") for dtype in ("str", "category", "string[pyarrow]")),
        *(pd.Series(Y, dtype=dtype) for dtype in ("Int8", "boolean", "category", "int64[pyarrow]")),
        *(pd.DataFrame({"target": NAMES}), pd.DataFrame({"target": Y}), pl.DataFrame({"target": NAMES})),
        pd.Series(pd.Categorical(NAMES, ["yes", "maybe", "no"])),
        *(pl.Series("target", NAMES, dtype) for dtype in (pl.String, pl.Categorical, pl.Enum(["yes", "no", "maybe"]))),
        *(pl.Series(Y), pl.Series(Y == 1)),
    ],
    ids=lambda y: f"{type(y).__name__} {getattr(y, 'dtype', '')}",
)
def test_labels_come_back_in_their_own_container(y):
    sampler = imbcore.sampler("smote", random_state=0)
    made, labels = sampler.fit_resample(SMALL[:, None] / 3, y)
    assert np.array_equal(np.asarray(labels), np.asarray(y)[sampler.sample_indices_])
    assert type(labels) is type(y)
    for trait in ("dtype", "name"):
        assert getattr(labels, trait, None) == getattr(y, trait, None)
    assert np.array_equal(made, sampler.fit_resample(SMALL[:, None] / 3, Y)[0])


INFINITE = np.where(HOLES, np.inf, 1.0)


def test_infinity_among_objects_is_refused_once_they_are_read():
    with pytest.raises(ImbcoreError, match="Column 1 holds infinity"):
        imbcore.sampler("smote").fit_resample(np.column_stack([SMALL, INFINITE]).tolist(), Y)


@pytest.mark.parametrize("spec", ["smote", "random-under"])
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.column_stack([SMALL, INFINITE]), "Column 1 holds infinity"),
        (sparse.csc_array(np.column_stack([SMALL, -INFINITE])), "Column 1 holds infinity"),
        (pd.DataFrame({"age": SMALL * 1.0, "pay": INFINITE}), "Column 'pay' holds infinity"),
        (pd.DataFrame({"job": WORDS, "pay": pd.array(INFINITE, "Float64")}), "Column 'pay' holds infinity"),
        (pl.DataFrame({"job": WORDS, "pay": INFINITE}), "Column 'pay' holds infinity"),
        (pl.DataFrame({"tags": [[1]] * ROWS}), "Column 'tags' holds List"),
        (
            pd.DataFrame({"tags": pd.array([[1]] * ROWS, pd.ArrowDtype(pa.list_(pa.int8())))}),
            "Column 'tags' holds list",
        ),
        (SMALL[:, None] * 1j, "Complex"),
        (np.ma.masked_array(SMALL, HOLES)[:, None], "masked"),
        (np.zeros(ROWS, [("a", int)]), "structured"),
        ([[1, 2]] * (ROWS - 1) + [[1]], "differ in length"),
        (SMALL, "one dimension"),
        (sparse.coo_array(SMALL), "rows and columns"),
        (np.zeros((ROWS, 2, 2)), "3 dimensions"),
        (np.zeros((ROWS, 2, 2)).tolist(), "3 dimensions"),
        (np.zeros((ROWS, 0)), "0 feature"),
        (pd.DataFrame(index=range(ROWS)), "0 feature"),
        (np.zeros((ROWS + 1, 2)), "X has 61 rows, but y has 60"),
    ],
)
def test_bad_tables_get_a_clear_error(spec, X, message):
    with pytest.raises(ImbcoreError, match=message):
        imbcore.sampler(spec).fit_resample(X, Y)


@pytest.mark.parametrize("other", [[0.5] * 12, list("ab") * 6])
def test_a_polars_column_may_have_no_name(other):
    frame = pl.DataFrame({"": np.arange(12.0), "column_0": other})
    assert imbcore.sampler("smote", k_neighbors=1).fit_resample(frame, [0] * 9 + [1] * 3)[0].schema == frame.schema
