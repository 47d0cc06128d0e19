import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import imbcore
from imbcore.data import as_table
from imbcore_tables.codes import coded_columns


def is_coded(values, logits, seed=0):
    y = (np.random.default_rng(seed).random(len(values)) < special.expit(logits)).astype(np.intp)
    return coded_columns(as_table(pd.DataFrame({"x": values, "word": "a"})), {}, [0, 1], y) == [0]


@given(seed=st.integers(0, 1000), n_values=st.sampled_from([6, 20, 100, 2000]), n_rows=st.sampled_from([300, 20_000]))
def test_no_trend_bend_or_step_makes_a_code(seed, n_values, n_rows):
    values = np.random.default_rng(seed + 1).integers(n_values, size=n_rows)
    place = values / n_values
    for logits in (0 * place - 3, 6 * place - 5, 12 * (place - 0.5) ** 2 - 3, np.where(values > 0, -3, 0)):
        assert not is_coded(values, logits, seed)


@pytest.mark.parametrize(("n_values", "n_rows"), [(15, 4000), (100, 4000), (3000, 15_000)])
def test_values_with_rates_of_their_own_are_codes(n_values, n_rows):
    rng = np.random.default_rng(1)
    codes = rng.integers(n_values, size=n_rows)
    logits = 1.5 * rng.normal(size=n_values)[codes] - 2
    assert is_coded(codes, logits)
    assert is_coded(np.where(rng.random(n_rows) < 0.1, np.nan, 10**13 + 997 * codes), logits)
    assert not is_coded(codes + 0.5, logits)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, np.asarray])
def test_an_undeclared_code_is_learnt_in_any_container(container):
    rng = np.random.default_rng(0)
    codes = rng.integers(200, size=4000)
    y = rng.random(len(codes)) < rng.beta(0.3, 1, 200)[codes]
    X = container(10**14 + codes[:, None])
    assert imbcore.evaluate(imbcore.Pipeline(learner="logistic"), X, y, cv=3)["roc-auc"].mean > 0.85


def test_durations_may_be_spelt_in_units(tmp_path):
    spelt = {"2h 15m": 135, "45m": 45, "1d 2h": 1560, "PT90M": 90, "P1DT1H": 1500, "1 hour, 30 mins": 90, "0:20": 20}
    pl.DataFrame({"waited": list(spelt), "length": [f"{n}m" for n in range(7)]}).write_csv(tmp_path / "data.csv")
    table = imbcore.read_table(tmp_path / "data.csv")
    assert table["waited"].dt.total_minutes().to_list() == list(spelt.values())
    assert not table["length"].dtype.is_temporal()
