"""One self-contained page for a run of `pipeline` or `compare`."""

import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import numpy as np

from imbcore import Evaluation, Outcome
from imbcore.storage import replacing
from imbcore_commands import Run, Tested
from imbcore_report import curves, plots
from imbcore_report.markup import document, element, picture, side_by_side, table

TOPS = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75])
MOST_DATA_SETS_DRAWN = 6
LIBRARIES = ("imbcore", "numpy", "scipy", "scikit-learn", "numba", "polars")


def write_page(run: Run, path: Path) -> None:
    is_comparison = "ranks" in run.document
    title = "Comparison of methods" if is_comparison else f"{run.tested[0].method} on {run.tested[0].problem.name}"
    versions = ", ".join([f"Python {platform.python_version()}", *(f"{it} {metadata.version(it)}" for it in LIBRARIES)])
    pieces = [
        *(_comparison(run) if is_comparison else _method(run.tested[0])),
        element("h2", "To reproduce this"),
        element("pre", run.command),
        element("p", versions),
    ]
    with replacing(path) as file:
        file.write(document(title, pieces).encode(errors="replace"))


def _comparison(run: Run) -> Iterator[str]:
    found = run.document
    yield element("p", found["verdict"])
    yield side_by_side(picture(plots.critical_difference(found)))
    yield element("p", "A bar joins methods whose differences may be chance. Rank 1 is the best.")
    for header, rows in run.tables:
        yield side_by_side(table(header, rows))
    for result in found["results"]:
        if "error" in result:
            yield element("p", f"{result['method']} failed on {result['data']}: {result['error']}")
    problems = list(dict.fromkeys(tested.problem for tested in run.tested))
    for problem in problems[:MOST_DATA_SETS_DRAWN]:
        by_method = {tested.method: tested for tested in run.tested if tested.problem is problem}
        ranked = [by_method[name] for name in found["ranks"] if name in by_method]
        outcome = ranked[0].evaluation.outcome
        yield element("h2", f"{problem.name}: class {outcome.classes[curves.focus(outcome)]}")
        yield _curves({tested.method: tested.evaluation for tested in ranked})
        if len(problems) == 1:
            yield element("h2", f"The leader: {ranked[0].method}")
            yield from _method(ranked[0])


def _method(tested: Tested) -> Iterator[str]:
    problem, evaluation = tested.problem, tested.evaluation
    outcome, folds = evaluation.outcome, evaluation.folds
    positive = "" if problem.positive is None else f" The positive class is {problem.positive}."
    yield element(
        "p",
        f"{problem.X.height:,} rows and {problem.X.width:,} features. The target is {problem.y.name}.{positive} "
        f"Every figure is from held-out rows, in {len(folds)} fold{'s' * (len(folds) > 1)}.",
    )
    if sentences := evaluation.choices():
        yield element("p", " ".join(sentences))
    yield side_by_side(*(table(header, rows) for header, rows in (evaluation.metric_table(), evaluation.class_table())))
    yield element("h2", "Ranking and probabilities")
    yield _curves(evaluation)
    yield element("h2", "Decisions")
    yield side_by_side(picture(plots.threshold(evaluation)), picture(plots.confusion(evaluation)))
    yield element("h2", "Gains and columns")
    importance = picture(plots.importance(evaluation)) if evaluation.importances else ""
    yield side_by_side(_gains(outcome), importance)
    if sampler := tested.model.alternatives()[0].sampler:
        yield element("h2", "Resampling")
        yield side_by_side(picture(plots.resampling(sampler, problem.X, problem.y)))
        yield element("p", "One draw on all rows, on their first two principal components. New rows are fainter.")
    if names := dict.fromkeys(name for fold in folds for name in fold.diagnostics):
        yield element("h2", "Diagnostics, a line per fold")
        yield side_by_side(*(picture(plots.diagnostic(evaluation, name)) for name in names))


def _gains(outcome: Outcome) -> str:
    code = curves.focus(outcome)
    gains = zip(TOPS, *curves.gains(outcome, code, TOPS), strict=True)
    rows = ([f"{top:.0%}", f"{found:.1%}", f"{right:.1%}", f"{lift:.1f}"] for top, found, right, lift in gains)
    return table(["top rows", f"share of {outcome.classes[code]} found", "precision", "lift"], rows)


def _curves(evaluations: Evaluation | dict[str, Evaluation]) -> str:
    return side_by_side(
        *(picture(plot(evaluations)) for plot in (plots.precision_recall, plots.roc, plots.calibration))
    )
