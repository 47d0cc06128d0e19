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
    expected = {"Precision and recall", "ROC", "Calibration", "Confusion", "share of active agents by iteration"}
    assert expected <= set(drawn)
    assert HOSTILE in drawn["Confusion"]
    assert "<b>&" in drawn["Column importance"]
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
    assert "Column importance" in drawn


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
    said, seen = curves.reliability(
        imbcore.Outcome.of(rng.random(100_000) < probabilities, probabilities=probabilities), 1
    )
    np.testing.assert_allclose(said, seen, atol=0.02)


def test_bars_join_what_cannot_be_told_apart():
    real = {"ac", "ad", "bd"}
    pairs = [{"better": a, "worse": b, "significant": a + b in real} for a, b in ("ab", "ac", "ad", "bc", "bd", "cd")]
    assert cliques({"ranks": dict.fromkeys("abcd"), "pairs": pairs}) == [(0, 1), (1, 2), (2, 3)]
    with_control = [{"better": "a", "worse": other, "significant": False} for other in "bcd"]
    assert cliques({"ranks": dict.fromkeys("abcd"), "pairs": with_control}) == [(0, 1)]
