"""Properties of generated tables: no route, spelling, order or name changes what a model finds."""

import datetime
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import imbcore

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
METHOD = ("--sampler", "smote", "--learner", "logistic", "--cv", 2)


def clean_table(seed, n_rows=160):
    """Every kind of column, each with gaps, and each of some use."""
    rng = np.random.default_rng(seed)
    y = rng.random(n_rows) < 0.3
    start = datetime.datetime(2021, 1, 13)
    table = pl.DataFrame(
        {
            "amount": (rng.lognormal(6 + y, 0.8) * 4).round() / 4,
            "visits": rng.poisson(3 + 2 * y),
            "member": rng.random(n_rows) < 0.3 + 0.3 * y,
            "plan": np.where(
                rng.random(n_rows) < 0.3 * y, "Monthly", rng.choice(["Monthly", "One year", "Łódź"], n_rows)
            ),
            "zip": rng.choice(["00501", "02134", "90210"], n_rows),
            "joined": [
                (start + datetime.timedelta(int(days))).date() for days in rng.integers(0, 700, n_rows) + 99 * y
            ],
            "opens": [datetime.time(int(hour), 30) for hour in rng.integers(6, 12, n_rows) + 2 * y],
            "years": np.where(rng.random(n_rows) < 0.1 + 0.2 * y, ">20", rng.integers(1, 21, n_rows).astype(str)),
        }
    )
    gaps = [pl.when(pl.Series(rng.random(n_rows) < 0.95)).then(name) for name in table.columns]
    return table.with_columns(gaps).with_columns(label=np.where(y, "yes", "no"))


def as_users_spell(table):
    """A continental export, with a title, units, another letter case and NA for no value."""
    amounts = [None if it is None else f"{it:,.2f} €".translate(str.maketrans(",.", ".,")) for it in table["amount"]]
    return table.with_columns(
        pl.Series("amount", amounts),
        pl.col("member").cast(pl.String).str.to_uppercase(),
        pl.col("joined").dt.to_string("%d.%m.%Y"),
        pl.col("opens").dt.to_string("%I:%M %p"),
        pl.col("plan") + " ",
    )


def files_of(table, stem):
    table.write_csv(f"{stem}.csv")
    table.write_csv(f"{stem}.tsv", separator="\t")
    table.write_parquet(f"{stem}.parquet")
    table.write_excel(f"{stem}.xlsx")
    table.to_pandas().to_csv(f"{stem}-pandas.csv")
    Path(f"{stem}-spelt.csv").write_text(
        "Export\n\n" + as_users_spell(table).write_csv(separator=";", null_value="NA"), "utf-8"
    )
    return [stem + end for end in (".csv", ".tsv", ".parquet", ".xlsx", "-pandas.csv", "-spelt.csv")]


def frames_of(table):
    frames = [
        table,
        table.to_pandas(),
        table.to_pandas().convert_dtypes(),
        pa.table(table.to_arrow()),
        table.to_dicts(),
    ]
    return [*frames, as_users_spell(table), as_users_spell(table).to_pandas()]


@pytest.mark.parametrize("seed", range(2))
def test_every_route_trains_the_same_model_and_gets_the_same_probabilities(cli, seed):
    train, later = clean_table(seed), clean_table(seed + 100, 40).drop("label")
    models = []
    for path in files_of(train, "train"):
        cli("pipeline", path, *METHOD, "--save", "model")
        models.append(imbcore.load("model"))
    for X in frames_of(train.drop("label")):
        models.append(imbcore.Pipeline(sampler="smote", learner="logistic", random_state=0).fit(X, train["label"]))
    expected = models[0].predict_proba(later)[:, 1]
    assert len({feature.column for feature in models[0].features()}) == later.width
    later_files = files_of(later[later.columns[::-1]], "later")
    later_frames = [*frames_of(later), pd.read_csv("later.csv"), later.with_columns(pl.col("member").cast(pl.Int8))]
    for number, model in enumerate(models):
        for X in later_frames:
            np.testing.assert_allclose(model.predict_proba(X)[:, 1], expected, atol=1e-6, err_msg=f"model {number}")
        assert model.predict_proba(later.row(3, named=True))[0, 1] == pytest.approx(expected[3], abs=1e-6)
        imbcore.save(model, "model")
        for path in later_files[number % 2 :: 2]:
            scored = pl.read_csv(io.StringIO(cli("predict", "model", path).stdout))
            np.testing.assert_allclose(scored["probability_yes"], expected, atol=1e-6, err_msg=f"{number}, {path}")


def test_a_test_file_by_any_route_scores_as_the_saved_model_does(cli):
    train, later = clean_table(0), clean_table(1, 90)
    train.write_csv("train.csv")
    cli("pipeline", "train.csv", *METHOD, "--save", "model")
    expected = imbcore.load("model").predict_proba(later)[:, 1]
    for path in files_of(later, "later"):
        cli("pipeline", "train.csv", *METHOD[:4], "--test", path, "--predictions", "held-out.csv")
        np.testing.assert_allclose(pl.read_csv("held-out.csv")["score"], expected, atol=1e-6, err_msg=path)


def noise(rng, n_rows=600, width=6):
    return pd.DataFrame(rng.normal(size=(n_rows, width)), columns=list("abcdefgh")[:width]).assign(
        y=rng.random(n_rows) < 0.25
    )


def near_copies(rng, n_entities=150, size=5):
    frame = noise(rng, n_entities).sort_values("y").reset_index(drop=True)
    frame = frame.loc[frame.index.repeat(size)]
    return frame.assign(**{name: frame[name] + rng.normal(0, 0.01, len(frame)) for name in "abcdef"})


def with_stored_index(rng):
    return noise(rng, 5000).sort_values("y").reset_index(drop=True).sample(600, random_state=rng).reset_index(names="")


def with_indexes_of_two_files(rng):
    frame = noise(rng)
    return pd.concat([part.reset_index(drop=True) for _, part in frame.groupby("y")]).reset_index()


def with_row_numbers(rng):
    return noise(rng).sort_values("y").assign(n=np.arange(600) * 10 + 5000)


def with_patients(rng):
    return near_copies(rng).reset_index(names="patient_id").sample(frac=1, random_state=rng)


def with_named_people(rng):
    frame = near_copies(rng)
    return frame.assign(who=[f"person {number}" if number % 50 else None for number in frame.index])


def with_copies(rng):
    frame = noise(rng, 300)
    return pd.concat([frame, frame, frame[frame["y"]]])


def over_sampled_answers(rng):
    width = rng.choice([4, 8])
    frame = pd.DataFrame(rng.integers(1, 6, (1200, width)), columns=list("abcdefgh")[:width])
    X, y = imbcore.sampler("random-over", random_state=0).fit_resample(frame, rng.random(1200) < 0.08)
    return X.assign(y=y)


def with_marked_synthetic_rows(rng):
    frame, sampler = noise(rng), imbcore.sampler("smote", random_state=0)
    X, y = sampler.fit_resample(frame.drop(columns="y"), frame["y"])
    return X.assign(y=y, is_synthetic=sampler.is_synthetic_, source_row=sampler.sample_indices_)


def in_bursts(rng):
    return near_copies(rng).pipe(lambda frame: frame.assign(day=rng.permutation(150)[frame.index]))


def in_groups(rng):
    return near_copies(rng).pipe(lambda frame: frame.assign(farm=frame.index))


def weighted_by_class(rng):
    return noise(rng).pipe(lambda frame: frame.assign(w=np.where(frame["y"], 1e-3, 1.0) * rng.integers(0, 4, 600)))


ARRANGEMENTS = {
    **dict.fromkeys((with_stored_index, with_indexes_of_two_files, with_row_numbers, with_patients)),
    **dict.fromkeys((with_named_people, with_copies, over_sampled_answers, with_marked_synthetic_rows)),
    in_bursts: ("--time", "times", "day"),
    in_groups: ("--group", "groups", "farm"),
    weighted_by_class: ("--weight", "sample_weight", "w"),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("arrange", ARRANGEMENTS)
def test_noise_scores_a_half_however_it_is_arranged(cli, arrange, seed):
    frame, learner = arrange(np.random.default_rng(seed)), "forest:n_estimators=20"
    option, argument, column = ARRANGEMENTS[arrange] or (None, None, None)
    frame.to_csv("noise.csv", index=False)
    options = [option, column] if option else []
    from_file = cli.json("pipeline", "noise.csv", "--learner", learner, *options)["metrics"]["roc-auc"]["mean"]
    routed = {argument: frame.pop(column)} if option else {}
    from_frame = imbcore.evaluate(imbcore.Pipeline(learner=learner), frame.drop(columns="y"), frame["y"], **routed)
    assert [from_file, from_frame["roc-auc"].mean] == pytest.approx([0.5, 0.5], abs=0.15)


def planted(rng, n_rows=400):
    frame = noise(rng, n_rows, width=3)
    return frame.assign(a=frame["a"] + 2 * frame["y"])


def auc(frame, **parts):
    return imbcore.evaluate(imbcore.Pipeline(**parts), frame.drop(columns="y"), frame["y"], cv=3)["roc-auc"].mean


@pytest.mark.parametrize(
    "learner", ["logistic", "svm-vote", "knn", "naive-bayes", "forest:n_estimators=20", "auto:cv=2"]
)
def test_a_signal_is_found_after_any_one_cell_is_made_wild(learner):
    rng = np.random.default_rng(0)
    frame = planted(rng)
    clean = auc(frame, sampler="smote", learner=learner)
    for value in (999, -999_999, 1e20, 1e300):
        spoilt = frame.copy()
        spoilt.iloc[rng.integers(len(frame)), rng.choice([0, 0, 1])] = value
        assert auc(spoilt, sampler="smote", learner=learner) > clean - 0.03, value


@pytest.mark.parametrize(
    "name", ["id", "price_index", "customer_id", "index", "number", "Date", "key", "code", "0", "loan"]
)
def test_a_signal_is_found_under_any_name(cli, name):
    frame = planted(np.random.default_rng(1))
    for signal in (frame["a"], (frame["a"] * 8).round().astype(int) + 50, (frame["a"] * 300).round() + 2000):
        renamed = frame.assign(a=signal).rename(columns={"a": name})
        renamed.to_csv("data.csv", index=False)
        from_file = cli.json("pipeline", "data.csv", "--learner", "logistic", "--cv", 3)["metrics"]["roc-auc"]["mean"]
        assert min(from_file, auc(renamed, learner="logistic")) > 0.85
