"""Results as a notebook shows them."""

from collections.abc import Iterator
from typing import Any

from imbcore import Evaluation
from imbcore_explain import Explanation
from imbcore_report import plots
from imbcore_report.markup import element, fragment, picture, side_by_side, table
from imbcore_report.monitor_page import monitoring
from imbcore_report.page import curve_plots, ranking_of

N_REASONS = 3


def as_html(result: Any) -> str:
    if isinstance(result, Evaluation):
        return fragment(_evaluation(result))
    if isinstance(result, Explanation):
        return fragment(_explanation(result))
    found = result.as_document()
    return fragment((ranking_of if "ranks" in found else monitoring)(found, result.tables()))


def _evaluation(evaluation: Evaluation) -> Iterator[str]:
    tables = [evaluation.metric_table(), evaluation.class_table(), *map(evaluation.segment_table, evaluation.segments)]
    yield side_by_side(*(table(*it) for it in tables), table(*evaluation.profit_table()) if evaluation.profit else "")
    if evaluation.weak_segment:
        yield element("p", evaluation.weak_segment)
    if evaluation.outcome.scores is not None:
        yield curve_plots(evaluation)


def _explanation(why: Explanation) -> Iterator[str]:
    first = why.head()
    rows = [
        [row, label, *[*reasons, *[""] * N_REASONS][:N_REASONS]]
        for row, (label, reasons) in enumerate(zip(first.labels, first.reasons(N_REASONS), strict=True))
    ]
    yield side_by_side(table(["row", "class", *(f"reason {place + 1}" for place in range(N_REASONS))], rows))
    yield side_by_side(picture(plots.reasons(why)))
