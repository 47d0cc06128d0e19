import datetime
import warnings

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import imbcore
from imbcore_tables.spellings import plain
from imbcore_tables.spellings.parser import TextParser


def typed(*cells, **settings):
    parser = TextParser(is_file=True, **settings)
    return parser.with_other_words(parser.typed(pl.DataFrame({"x": cells})))["x"].to_list()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([" 1", "2.0 ", "N/A", "?", "<null>", "", "-"], [1, 2, None, None, None, None, None]),
        (["1,5", "1.234,25", "-,5"], [1.5, 1234.25, -0.5]),
        (["1,234.5", "12", "1,00,000"], [1234.5, 12, 100000]),
        (["1\N{NO-BREAK SPACE}234,5", "\N{MINUS SIGN}2"], [1234.5, -2]),
        (["1.957E+03", "2.000E+00"], [1957, 2]),
        (["$1,200.50", "-$3", "4"], [1200.5, -3, 4]),
        (["36 months", "60 months"], [36, 60]),
        (["5.1kg", "12kg", "7 kg"], [5.1, 12, 7]),
        (["USD 5", "USD 1,200.50", "-USD3"], [5, 1200.5, -3]),
        (["R$ 1.234,5", "R$ 2"], [1234.5, 2]),
        (["TRUE", "false", "", "True"], [True, False, None, True]),
        (["0", "1", "False", "True", "1"], [0, 1, 0, 1, 1]),
        (["\N{FULLWIDTH DIGIT ONE}2", "3"], [12, 3]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ],
)
def test_numbers(cells, values):
    assert typed(*cells, likely_decimal=None) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["A11", "A12"],
        ["SKU 11", "SKU 12"],
        ["10-19", "20-29"],
        ["00123", "90210"],
        ["1.2.10", "1.3.11"],
        ["None", "Some"],
        ["2", "more", "more"],
    ],
)
def test_what_only_looks_like_numbers_stays_text(cells):
    assert typed(*cells) == cells


@given(
    st.lists(st.dates(datetime.date(1960, 1, 1), datetime.date(2039, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]),
)
def test_dates_read_back_in_any_spelling(dates, pattern):
    dates = [*dates, datetime.date(2024, 1, 31)]
    assert typed(*(date.strftime(pattern) for date in dates)) == dates


def test_times_and_zones():
    cells = ["2024-01-31T21:30:00Z", "2024-01-31 23:30:00+02:00", "1/31/2024 4:30 PM -0500"]
    assert typed(*cells) == [datetime.datetime(2024, 1, 31, 21, 30, tzinfo=datetime.UTC)] * 3
    assert typed("2024-01-31T21:30:00", "1/31/2024 9:30 PM") == [datetime.datetime(2024, 1, 31, 21, 30)] * 2


def test_what_can_be_read_two_ways_is_refused_until_settled():
    with pytest.raises(imbcore.ImbcoreError, match="--dates day-first"):
        typed("01/02/2024", "03/04/2024")
    assert typed("01/02/2024", date_order="month-first") == [datetime.date(2024, 1, 2)]
    with pytest.raises(imbcore.ImbcoreError, match="--decimal"):
        typed("1.234", "12", likely_decimal=None)
    assert typed("1.234", "12", decimal=",") == [1234, 12]


def test_another_column_settles_the_decimal_mark():
    table = TextParser(likely_decimal=None).typed(pl.DataFrame({"a": ["1.234"], "b": ["0,5"]}))
    assert table.row(0) == (1234, 0.5)


@pytest.mark.parametrize("stray", ["unknown", "#DIV/0!", "about 5", "5 kg", "1,5"])
def test_a_stray_word_is_kept_wherever_it_is_or_refused_among_known_numbers(stray):
    cells = [f"{number}.5" for number in range(20_000)]
    cells[12_346] = stray
    with pytest.raises(imbcore.ImbcoreError, match="row 12346 has"):
        typed(*cells, wanted={"x": "numbers"})
    assert typed(*cells)[12_345:12_347] == ["12345.5", stray]
    assert typed(*cells, missing=frozenset([stray.lower()]))[12_345:12_347] == [12345.5, None]


@pytest.mark.parametrize(
    ("cell", "seconds"), [("09:30", 34_200), ("09:30:15", 34_215), ("9:30 PM", 77_400), ("12:05 am", 300)]
)
def test_clock_times_are_quantities(cell, seconds):
    assert typed(cell, "00:00") == [datetime.timedelta(seconds=seconds), datetime.timedelta(0)]


@pytest.mark.parametrize("cell", ["2021-06", "06/2021", "Jun-21", "June 2021", "01Jun2021", "Tuesday, June 01, 2021"])
def test_short_and_long_dates(cell):
    assert typed(cell, cell) == [datetime.date(2021, 6, 1)] * 2


def test_two_digit_years_may_come_first_and_births_are_not_in_the_future():
    with pytest.raises(imbcore.ImbcoreError, match="--dates year-first"):
        typed("21-01-15", "21-01-16")
    with pytest.warns(imbcore.Notice, match="1940 to 2039"):
        assert typed("21-01-15", "45-12-25", date_order="year-first") == [
            datetime.date(2021, 1, 15),
            datetime.date(1945, 12, 25),
        ]


def test_numbers_are_dates_only_under_a_dates_name():
    table = pl.DataFrame(
        {"signup_date": ["20210606"], "Dt_Sale": ["44353"], "spend_to_date": ["44353"], "n": ["20210606"]}
    )
    with pytest.warns(imbcore.Notice, match="day numbers"):
        assert TextParser().typed(table).row(0) == (
            datetime.date(2021, 6, 6),
            datetime.date(2021, 6, 6),
            44353,
            20210606,
        )


def test_a_list_in_another_column_does_not_make_points_thousands():
    with pytest.raises(imbcore.ImbcoreError, match="'density'"):
        TextParser().typed(pl.DataFrame({"density": ["1.234"], "options": ["1,2"]}))


def test_one_marked_cell_among_whole_numbers_settles_the_mark_or_is_refused():
    assert typed(*["0"] * 5000, "0,5", "0", likely_decimal=None)[-2] == 0.5
    parser = TextParser(likely_decimal=None)
    parser.typed(pl.DataFrame({"x": ["0", "1"]}))
    with pytest.raises(imbcore.ImbcoreError, match="thousands"):
        parser.typed(pl.DataFrame({"x": ["0", "2,125"]}))


@pytest.mark.parametrize(
    "cells", [["1.2 M", "2.5 M", "900"], ["50%", "40%", "0.5"], [*map(str, range(100)), *["not given"] * 120]]
)
def test_cells_on_another_scale_or_mostly_one_word_are_kept_as_they_are(cells):
    assert typed(*cells) == cells


def test_accountants_negatives_and_long_identifiers():
    assert typed("(47.79)", "$3.10", "($1.50)") == [-47.79, 3.1, -1.5]
    assert typed("9223372036854775808", "1") == ["9223372036854775808", "1"]


CELL_KINDS = [
    ["1", "20", "-3", "0"],
    ["1.5", "2.25", "-.5", "1e3"],
    ["1.234", "12.500"],
    ["007", "01234"],
    ["9007199254740993", "1" * 25],
    ["3.", "4.0", "inf", "nan"],
    ["", "NA", " ? ", "-", None],
    ["1,5", " 7", "$3"],
    ["red", "none", "true"],
    ["20240131", "45000"],
]


def test_judging_plain_columns_together_gives_what_weighing_each_would(monkeypatch):
    def outcome(batches, settings):
        parser = TextParser(**settings)
        try:
            typed = [parser.typed(batch) for batch in batches]
        except imbcore.ImbcoreError as error:
            return str(error)
        return [(batch.schema, batch.rows()) for batch in typed], {k: repr(v) for k, v in parser.spellings.items()}

    rng = np.random.default_rng(0)
    for _ in range(100):
        kinds = [[cell for at in rng.choice(10, rng.integers(1, 3)) for cell in CELL_KINDS[at]] for _ in range(2)]
        names = ["a", rng.choice(["b", "start_date"])]
        table = pl.DataFrame(
            [
                pl.Series(name, rng.choice(cells, 8).tolist(), pl.String)
                for name, cells in zip(names, kinds, strict=True)
            ]
        )
        settings = {"decimal": rng.choice([None, None, ",", "."]), "likely_decimal": rng.choice([None, "."])}
        settings["wanted"] = [{}, {}, {"a": "numbers"}, {"a": "words"}][rng.integers(4)]
        with warnings.catch_warnings(action="ignore"), monkeypatch.context() as patch:
            quick = outcome([table[:3], table[3:]], settings)
            patch.setattr(plain, "plain_numbers", lambda *_: {})
            patch.setattr(plain, "without_digits", lambda *_: set())
            assert quick == outcome([table[:3], table[3:]], settings), table
