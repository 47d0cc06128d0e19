import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import imbcore
from imbcore.testing.data import blobs
from imbcore_compare import compare
from imbcore_monitor import monitor
from imbcore_report import curves, plots
from imbcore_report.ranks import cliques

HOSTILE = "<script>$x^$"


def pictures(page):
    """The text in each picture, by its description."""
    found = re.findall(r'<img alt="([^"]*)" src="data:image/svg\+xml;base64,([^"]*)"', page)
    return {name: " ".join(ElementTree.fromstring(base64.b64decode(svg)).itertext()) for name, svg in found}


def test_the_page_is_whole_and_keeps_names_as_text(cli, churn):
    churn.with_columns(pl.col("Churn").replace("Yes", HOSTILE)).rename({"Tenure": "<b>&"}).write_csv("data.csv")
    cli(
        "pipeline",
        "data.csv",
        "--sampler",
        "sds:n_agents=[9,20]",
        "--learner",
        "logistic",
        "--cv",
        2,
        "--report",
        "page.html",
    )
    page = Path("page.html").read_text()
    drawn = pictures(page)
    expected = {"Precision and recall", "ROC", "share of active agents by iteration"}
    assert expected <= set(drawn)
    assert HOSTILE in drawn["Confusion: a row for each true class"]
    assert any(name.startswith("Calibration: slope") for name in drawn)
    assert any("<b>&" in text for text in drawn.values())
    assert any(name.startswith("Before sampling") for name in drawn)
    assert not re.search(r"<script|<b>|https?:", page)
    assert f"numpy {np.__version__}" in page


def test_a_comparison_of_many_classes_has_its_diagram_and_its_leader(cli, churn):
    churn.write_csv("data.csv")
    cli(
        "compare",
        "data.csv",
        "--target",
        "Plan",
        "--method",
        "naive-bayes",
        "--cv",
        2,
        "--repeats",
        1,
        "--report",
        "page.html",
    )
    drawn = pictures(Path("page.html").read_text())
    assert "naive-bayes (tuned threshold)" in drawn["Mean rank by f1"]
    assert "What drives the probability" in Path("page.html").read_text()


def test_curves_agree_with_scikit_learn():
    X, y = blobs(150, 40)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    evaluation = imbcore.evaluate(imbcore.Pipeline(learner="knn"), X, y, probabilities=True)
    outcome = imbcore.Outcome.of(y, probabilities=(1 / (1 + np.exp(-X[:, 0]))).round(1), sample_weight=weights)
    given, swept = (y, outcome.probabilities[:, 1]), curves.sweep(outcome, 1)
    false_alarms, recall, _ = metrics.roc_curve(*given, sample_weight=weights, drop_intermediate=False)
    np.testing.assert_allclose([swept.false_alarms, swept.recall], [false_alarms[1:], recall[1:]], atol=1e-12)
    np.testing.assert_allclose(
        swept.precision[::-1], metrics.precision_recall_curve(*given, sample_weight=weights)[0][:-1]
    )
    precision = curves.gains(outcome, 1, np.array([0.1]))[1][0]
    assert precision == pytest.approx(imbcore.metric("precision-at:k=0.1").compute(*given, weights))
    drawn = plots.roc(evaluation).axes[0].lines[0].get_xydata()
    assert metrics.auc(*drawn.T) == pytest.approx(
        metrics.roc_auc_score(evaluation.outcome.truth, evaluation.outcome.probabilities[:, 1])
    )


def test_true_probabilities_lie_on_the_diagonal():
    rng = np.random.default_rng(0)
    probabilities = rng.beta(1, 9, 100_000)
    said, seen, _ = curves.reliability(
        imbcore.Outcome.of(rng.random(100_000) < probabilities, probabilities=probabilities), 1
    )
    np.testing.assert_allclose(said, seen, atol=0.02)


def test_bars_join_what_cannot_be_told_apart():
    real = {"ac", "ad", "bd"}
    pairs = [{"better": a, "worse": b, "significant": a + b in real} for a, b in ("ab", "ac", "ad", "bc", "bd", "cd")]
    assert cliques({"ranks": dict.fromkeys("abcd"), "pairs": pairs}) == [(0, 1), (1, 2), (2, 3)]
    with_control = [{"better": "a", "worse": other, "significant": False} for other in "bcd"]
    assert cliques({"ranks": dict.fromkeys("abcd"), "pairs": with_control}) == [(0, 1)]


def test_the_first_screen_and_the_parts_for_money_and_segments(cli, churn):
    churn.write_csv("data.csv")
    options = ["--learner", "logistic", "--value", "Tenure", "--action-cost", 5, "--by", "Plan", "--cv", 3]
    found = cli.json("pipeline", "data.csv", *options, "--report", "page.html")
    page = Path("page.html").read_text()
    first_screen = page.partition("<h2>")[0]
    for title in ("What it finds", "At what cost", "Against doing nothing", "What drives", "Where it is weak"):
        assert title in first_screen
    assert f"{found['profit']['model']:+,.0f} profit" in first_screen
    assert "Segments of Plan" in page


def test_monitoring_has_a_page(cli, churn):
    churn.write_csv("data.csv")
    cli("pipeline", "data.csv", "--learner", "logistic", "--cv", 2, "--save", "model.imb")
    cli("monitor", "model.imb", "data.csv", "--report", "page.html")
    assert "Does the model still hold?" in (page := Path("page.html").read_text())
    assert pictures(page)


def test_results_show_in_a_notebook_and_keep_names_as_text():
    X, y = blobs(150, 50)
    X, model = pl.DataFrame(X).rename({"column_0": HOSTILE}), imbcore.Pipeline(learner="logistic", random_state=0)
    results = [
        imbcore.evaluate(model, X, y, 2, by=HOSTILE),
        compare((X, y), ["logistic", "naive-bayes"], cv=2, repeats=1, baselines=False),
        model.fit(X, y).explain(X),
        monitor(model, X, y),
    ]
    for result in results:
        html = result._repr_html_()
        assert "<table" in html
        assert pictures(html)
        assert "<script" not in html
