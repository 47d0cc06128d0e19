"""What monitoring found, for people and for programs."""

from typing import Any, Literal

import attrs

from imbcore.components import TextTable
from imbcore.pipeline import Displayed
from imbcore_monitor.drift import Shift


@attrs.frozen(eq=False, repr=False, kw_only=True)
class Monitoring(Displayed):
    """What `monitor` returns. It prints as its findings and its verdict.

    Attributes
    ----------
    columns
        Each column's shift. Those that have moved come first, by their effect on the predictions.
    scores
        The shift of the probabilities, if the model keeps those of training.
    metrics, calibration, segments
        As in the JSON. The first two are empty without outcomes.
    failures
        The sentences for which the verdict is "degraded".
    """

    n_rows: int
    n_outcomes: int
    label: str
    """The class that scores and calibration are about."""
    is_averaged: bool
    """Whether each metric is a mean over the classes, as it is with no positive class."""
    columns: dict[str, Shift]
    scores: Shift | None
    metrics: dict[str, dict[str, Any]]
    calibration: dict[str, Any]
    segments: dict[str, dict[str, dict[str, Any]]]
    failures: list[str]

    @property
    def drifted(self) -> list[str]:
        """The columns that have moved."""
        return [name for name, shift in self.columns.items() if shift.has_moved]

    @property
    def verdict(self) -> Literal["ok", "drifted", "degraded"]:
        """Degraded if the outcomes show worse predictions, and else drifted if a column or the scores have moved."""
        if self.failures:
            return "degraded"
        return "drifted" if self.drifted or (self.scores and self.scores.has_moved) else "ok"

    @property
    def findings(self) -> list[str]:
        """A sentence for each thing that is wrong."""
        moved = [f"{name} has moved: {self.columns[name].change}." for name in self.drifted]
        of_scores = [f"The scores have moved: {self.scores.change}."] if self.scores and self.scores.has_moved else []
        return [*self.failures, *of_scores, *moved]

    def as_document(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "verdict": self.verdict,
            "findings": self.findings,
            "drifted": self.drifted,
            "rows": self.n_rows,
            "outcomes": self.n_outcomes,
            "label": self.label,
            "metrics": self.metrics,
            "calibration": self.calibration,
            "scores": self.scores and self.scores.summary(),
            "columns": {name: shift.summary() for name, shift in self.columns.items()},
            "segments": self.segments,
        }

    def tables(self) -> list[TextTable]:
        """What the command prints."""
        tables = [self._drift_table()] if self.drifted else []
        tables += [self._metric_table()] if self.metrics else []
        return tables + [self._segment_table(column) for column in self.segments]

    def _drift_table(self) -> TextTable:
        shifts = {name: self.columns[name] for name in self.drifted}
        rows = [[name, it.change, "" if it.effect is None else f"{it.effect:.3f}"] for name, it in shifts.items()]
        return ["column that has moved", "now, against training", "effect on a probability"], rows

    def _metric_table(self) -> TextTable:
        rows = [
            [name, _spelt(it["mean"]), "{:.3f} to {:.3f}".format(*it["interval"]), _spelt(it["held_out"])]
            for name, it in self.metrics.items()
        ]
        known = self.calibration.get("held_out") or {}
        names = {"observed": f"share of {self.label}", "predicted": "mean probability", "slope": "calibration slope"}
        rows += [[name, _spelt(self.calibration[key]), "", _spelt(known.get(key))] for key, name in names.items()]
        return [
            "metric (mean over classes)" if self.is_averaged else "metric",
            "now",
            "95% interval",
            "held out in training",
        ], rows

    def _segment_table(self, column: str) -> TextTable:
        names = [name for name in ("recall", "precision", "roc-auc") if name in self.metrics]
        rows = [
            [level, f"{it['rows']:,}", f"{it['flagged']:.1%}", _spelt(it["predicted"])]
            + ([_spelt(it["rate"])] if names else [])
            + [_spelt(it["metrics"].get(name, {}).get("mean")) for name in names]
            for level, it in self.segments[column].items()
        ]
        return [
            column,
            "rows",
            "flagged",
            "mean probability",
            *([f"share of {self.label}"] if names else []),
            *(f"mean {name}" if self.is_averaged else name for name in names),
        ], rows

    def __repr__(self) -> str:
        return "\n".join([*self.findings, f"Verdict: {self.verdict}"])


def _spelt(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"
