"""One self-contained page for a run of `pipeline`, `compare` or `monitor`."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from imbcore import Evaluation, Outcome
from imbcore.components import TextTable
from imbcore.storage import replacing
from imbcore_commands import Run, Tested
from imbcore_explain import Effect, effects
from imbcore_report import curves, plots
from imbcore_report.markup import document, element, picture, side_by_side, table
from imbcore_report.monitor_page import monitoring
from imbcore_report.summary import first_screen

TOPS = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75])
MOST_DATA_SETS_DRAWN = MOST_EFFECTS_DRAWN = 6
LIBRARIES = ("imbcore", "numpy", "scipy", "scikit-learn", "numba", "polars")


def write_page(run: Run, path: Path) -> None:
    if "ranks" in run.document:
        title, pieces = "Comparison of methods", _comparison(run)
    elif run.tested:
        problem = run.tested[0].problem
        title, pieces = (
            f"Predicting {problem.y.name} in {problem.name}",
            _method(run.tested[0], run.document.get("tables", ())),
        )
    else:
        title, pieces = "Does the model still hold?", monitoring(run.document, run.tables)
    versions = ", ".join([f"Python {platform.python_version()}", *(f"{it} {metadata.version(it)}" for it in LIBRARIES)])
    ending = [element("h2", "To reproduce this"), element("pre", run.command), element("p", versions)]
    with replacing(path) as file:
        file.write(document(title, [*pieces, *ending]).encode(errors="replace"))


def ranking_of(found: Mapping[str, Any], tables: Sequence[TextTable]) -> Iterator[str]:
    yield element("p", found["verdict"])
    yield side_by_side(picture(plots.critical_difference(found)))
    yield element("p", "A bar joins methods whose differences may be chance. Rank 1 is the best.")
    for header, rows in tables:
        yield side_by_side(table(header, rows))
    for result in found["results"]:
        if "error" in result:
            yield element("p", f"{result['method']} failed on {result['data']}: {result['error']}")


def _comparison(run: Run) -> Iterator[str]:
    found = run.document
    yield from ranking_of(found, run.tables)
    problems = list(dict.fromkeys(tested.problem for tested in run.tested))
    for problem in problems[:MOST_DATA_SETS_DRAWN]:
        by_method = {tested.method: tested for tested in run.tested if tested.problem is problem}
        ranked = [by_method[name] for name in found["ranks"] if name in by_method]
        outcome = ranked[0].evaluation.outcome
        yield element("h2", f"{problem.name}: class {outcome.classes[outcome.focus]}")
        yield curve_plots({tested.method: tested.evaluation for tested in ranked})
        if len(problems) == 1:
            yield element("h2", f"The leader: {ranked[0].method}")
            yield from _method(ranked[0])


def _method(tested: Tested, tables: Sequence[Mapping[str, Any]] = ()) -> Iterator[str]:
    problem, evaluation = tested.problem, tested.evaluation
    outcome, folds, found = evaluation.outcome, evaluation.folds, _effects(evaluation)
    yield element(
        "p",
        f"The figures are from {len(np.unique(evaluation.test_rows)):,} rows that the model had not seen.",
    )
    yield from first_screen(evaluation, found)
    yield element("h2", "The method and its metrics")
    size = f"{problem.X.height:,} rows and {problem.X.width:,} features, in {len(folds)} fold{'s' * (len(folds) > 1)}"
    yield element("p", " ".join([f"{tested.method} on {size}.", *evaluation.choices()]))
    yield side_by_side(
        table(*evaluation.metric_table()), picture(plots.intervals(evaluation)), table(*evaluation.class_table())
    )
    for own in tables:
        yield element("h2", "The model")
        yield element("p", own["title"])
        yield side_by_side(table(own["header"], own["rows"]))
    yield element("h2", "Ranking and probabilities")
    yield element("p", "A dot marks the model's threshold. The band is the 95% interval of the true rate.")
    yield curve_plots(evaluation)
    yield element("h2", "Decisions")
    yield side_by_side(picture(plots.threshold(evaluation)), picture(plots.confusion(evaluation)))
    if evaluation.profit:
        yield side_by_side(picture(plots.profit(evaluation)), table(*evaluation.profit_table()), _gains(outcome))
    else:
        yield side_by_side(picture(plots.decision_curve(evaluation)), _gains(outcome))
    for column in evaluation.segments:
        yield element("h2", f"Segments of {column}")
        yield side_by_side(table(*evaluation.segment_table(column)))
        yield side_by_side(picture(plots.segments(evaluation, column)))
    yield element("h2", "Columns")
    importance = picture(plots.importance(evaluation)) if evaluation.importances else ""
    yield side_by_side(picture(plots.drivers(found)) if found else "", importance)
    yield element("p", "The mean probability of typical rows if all had one value, by the last fold's model:")
    yield side_by_side(*(picture(plots.effect(it)) for it in found[:MOST_EFFECTS_DRAWN]))
    if sampler := tested.model.alternatives()[0].sampler:
        yield element("h2", "Resampling")
        yield side_by_side(picture(plots.resampling(sampler, problem.X, problem.y)))
        yield element("p", "One draw on all rows, on their first two principal components. New rows are fainter.")
    if names := dict.fromkeys(name for fold in folds for name in fold.diagnostics):
        yield element("h2", "Diagnostics, a line per fold")
        yield side_by_side(*(picture(plots.diagnostic(evaluation, name)) for name in names))


def _gains(outcome: Outcome) -> str:
    code = outcome.focus
    gains = zip(TOPS, *curves.gains(outcome, code, TOPS), strict=True)
    rows = ([f"{top:.0%}", f"{found:.1%}", f"{right:.1%}", f"{lift:.1f}"] for top, found, right, lift in gains)
    return table(["top rows", f"share of {outcome.classes[code]} found", "precision", "lift"], rows)


def _effects(evaluation: Evaluation) -> list[Effect]:
    model, outcome = evaluation.folds[-1].model, evaluation.outcome
    if model is None or (label := outcome.classes[outcome.focus]) not in model.classes_:
        return []
    return effects(model, model.class_codes_[np.searchsorted(model.classes_, label)])


def curve_plots(evaluations: Evaluation | dict[str, Evaluation]) -> str:
    first = evaluations if isinstance(evaluations, Evaluation) else next(iter(evaluations.values()))
    drawn = [plots.precision_recall, plots.roc, *([] if first.outcome.probabilities is None else [plots.calibration])]
    return side_by_side(*(picture(plot(evaluations)) for plot in drawn))
