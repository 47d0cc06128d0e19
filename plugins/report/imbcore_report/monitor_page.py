"""The page of `imbcore monitor`, from its document."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from imbcore.components import TextTable
from imbcore_report import curves
from imbcore_report.canvas import GUIDE, canvas, legend, rows_canvas, styled
from imbcore_report.markup import card, cards, element, picture, side_by_side, table

MOST_FINDINGS, MOST_COLUMNS, MOST_BINS = 6, 6, 14
ADVICE = {
    "ok": "Nothing has changed by more than chance, and by enough to matter.",
    "drifted": "The rows are unlike those of training. Check how they are recorded, or train again.",
    "degraded": "The outcomes show worse predictions than in training. Find the cause, and train again.",
}


def monitoring(found: Mapping[str, Any], tables: Sequence[TextTable]) -> Iterator[str]:
    counts = f"{found['rows']:,} rows, of which {found['outcomes']:,} have an outcome."
    verdict = card("Verdict", found["verdict"], ADVICE[found["verdict"]], counts, is_alarm=found["verdict"] != "ok")
    yield cards(verdict, card("Why", "", items=found["findings"][:MOST_FINDINGS]) if found["findings"] else "")
    for header, rows in tables:
        yield side_by_side(table(header, rows))
    shifts = {f"Probability of {found['label']}": found["scores"]} if found["scores"] else {}
    if shifts or found["calibration"]:
        yield element("h2", "Predictions")
        figures = [_shift(*it) for it in shifts.items()] + (
            [_calibration(found["calibration"])] if found["calibration"] else []
        )
        yield side_by_side(*map(picture, figures))
    if moved := [name for name in found["drifted"][:MOST_COLUMNS] if found["columns"][name]["bins"]]:
        yield element("h2", "Columns that have moved")
        yield side_by_side(*(picture(_shift(name, found["columns"][name])) for name in moved))


@styled
def _shift(name: str, shift: Mapping[str, Any]) -> Figure:
    largest = np.argsort([-abs(it["now"] - it["training"]) for it in shift["bins"]], kind="stable")[:MOST_BINS]
    bins = [shift["bins"][at] for at in np.sort(largest)]
    figure, axes = rows_canvas(name, "share of the rows", [it["value"] for it in bins])
    places, colours = np.arange(len(bins)), {"training": "#aaaaaa", "now": "C0"}
    bars = [
        axes.barh(places + at, [it[key] for it in bins], 0.4, color=colours[key])
        for at, key in ((-0.2, "training"), (0.2, "now"))
    ]
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend(figure, bars, list(colours))
    return figure


@styled
def _calibration(calibration: Mapping[str, Any]) -> Figure:
    figure, axes = canvas("Calibration", "predicted probability", "true rate")
    lines, parts = (
        [],
        {"now": calibration} | ({"held out in training": calibration["held_out"]} if calibration["held_out"] else {}),
    )
    for part, colour in zip(parts.values(), ("C0", "#aaaaaa"), strict=False):
        said, seen, n_rows = (np.array([it[key] for it in part["bins"]]) for key in ("predicted", "observed", "rows"))
        lines += axes.plot(said, seen, marker="o", markersize=3, color=colour)
        axes.fill_between(said, *curves.band(seen, n_rows), alpha=0.2, linewidth=0, color=colour)
    top = min(1.02, max(axes.get_xlim()[1], axes.get_ylim()[1]))
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.set(xlim=(0, top), ylim=(0, top))
    legend(figure, lines, list(parts))
    return figure
