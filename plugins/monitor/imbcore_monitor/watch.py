"""Later rows, a batch at a time, against what a model keeps of its training."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from imbcore import Array, ImbcoreError, Pipeline, TypedRows, notice
from imbcore.data import Bands, as_table, as_table_or_column, find_label
from imbcore.errors import listing, quietly
from imbcore.pipeline import Tally, segment_columns
from imbcore_monitor.columns import BinnedColumns, ColumnMoments
from imbcore_monitor.drift import score_shift
from imbcore_monitor.performance import calibration_of, falls, is_miscalibrated, measured
from imbcore_monitor.result import Monitoring

UNKNOWN = -1
"""The class code of a row that has no outcome."""
FEW_ROWS = 100


class Tallies:
    """Of all rows, whose truth is left out, and of those that have an outcome."""

    def __init__(self, n_classes: int) -> None:
        self.scored, self.labelled = Tally.empty(n_classes), Tally.empty(n_classes)

    def add(self, probabilities: Array, decisions: Array, truth: Array) -> None:
        is_known = truth != UNKNOWN
        self.scored.add(probabilities, decisions, np.zeros(len(truth), np.intp), np.ones(len(truth)))
        self.labelled.add(probabilities[is_known], decisions[is_known], truth[is_known], np.ones(is_known.sum()))


class Watch:
    """Monitoring of more rows than fit in memory: `add` each batch, and then ask for the `result`.

    Examples
    --------
    >>> from imbcore_monitor import Watch
    >>> watch = Watch(imbcore.Pipeline(learner="logistic", random_state=0).fit(X, y))
    >>> for batch in np.array_split(X * [12, 1, 1, 1, 1], 3):
    ...     watch.add(batch)
    >>> watch.result().drifted
    ['x0']
    """

    def __init__(self, model: Pipeline) -> None:
        if not hasattr(model, "predict_proba"):
            raise ImbcoreError("Monitoring needs probabilities, and this model was fitted with calibrate=False.")
        self.model, self.reference, self.n_rows = model, model.reference_, 0
        if self.reference is None:
            notice(
                "This model keeps no summary of its training rows, so only means, missing values, unseen "
                "levels and the predicted rate can be checked. Train it again for the rest."
            )
        self.columns = ColumnMoments(model) if self.reference is None else BinnedColumns(model, self.reference)
        self.focus = len(model.classes_) - 1 if model.positive_code_ is None else model.positive_code_
        self.rows_per_group = self.reference.rows_per_group if self.reference else 1.0
        self.tallies = Tallies(len(model.classes_))
        self.bands: dict[str, Bands] = {}
        self.segments: dict[str, dict[str, Tallies]] = {}

    def add(self, X: Any, y: Any = None, by: Any = ()) -> None:
        """More rows. `y` has None for a row whose outcome is not known. The first batch sets the bands of `by`."""
        model, table = self.model, as_table(X)
        with quietly():  # Whatever it would note, the result says with more care.
            rows = model.read(table)
            labels, _, probabilities = model.predictions(rows)
        assert probabilities is not None
        probabilities = probabilities[:, np.argsort(model.class_codes_)]
        decisions = model.class_codes_[np.searchsorted(model.classes_, labels)]
        truth = np.full(len(rows), UNKNOWN) if y is None else self._codes(y, len(rows))
        self.n_rows += len(rows)
        self.columns.add(rows)
        self.tallies.add(probabilities, decisions, truth)
        for name, column in segment_columns(by, table).items():
            for level, is_inside in self._parts(name, column):
                if level not in self.segments[name]:
                    self.segments[name][level] = Tallies(len(model.classes_))
                self.segments[name][level].add(probabilities[is_inside], decisions[is_inside], truth[is_inside])

    def _parts(self, name: str, column: TypedRows) -> Iterator[tuple[str, Array]]:
        if name not in self.bands:
            self.bands[name], self.segments[name] = Bands.of(column), {}
        self.bands[name] = self.bands[name].with_levels_of(column)
        codes = self.bands[name].codes(column)
        return ((self.bands[name].names[code], codes == code) for code in np.unique(codes).tolist())

    def _codes(self, y: Any, n_rows: int) -> Array:
        places, labels = as_table_or_column(y).columns[0].factorised()
        if len(places) != n_rows:
            raise ImbcoreError(f"X has {n_rows:,} rows, but y has {len(places):,}.")
        codes = np.full(len(labels), UNKNOWN)
        for place in np.unique(places).tolist():
            if (label := labels[place]) is not None:
                if (position := find_label(label, self.model.classes_)) is None:
                    raise ImbcoreError(
                        f"The outcome {label!r} is none of the model's classes, {listing(self.model.classes_)}."
                    )
                codes[place] = self.model.class_codes_[position]
        return codes[places]

    def result(self) -> Monitoring:
        """Of all the rows so far."""
        if not self.n_rows:
            raise ImbcoreError("There are no rows to monitor.")
        if self.n_rows < FEW_ROWS:
            notice(f"With fewer than {FEW_ROWS} rows, only a very large change can be told from chance.")
        known, labelled = self.reference.held_out if self.reference else None, self.tallies.labelled
        shifts = self.columns.shifts(self.n_rows, self.focus)
        ranked = sorted(
            shifts.items(), key=lambda it: (not it[1].has_moved, -(it[1].effect or 0), -it[1].stability_index)
        )
        scores = None
        if known:
            before, now = (tally.weights[self.focus].sum(axis=1) for tally in (known, self.tallies.scored))
            scores = score_shift(
                before,
                now,
                known.middles,
                (before.sum() / self.rows_per_group, max(1, self.n_rows / self.rows_per_group)),
            )
        metrics, calibration, failures = (
            self._performance(labelled, known) if labelled.confusion.any() else ({}, {}, [])
        )
        return Monitoring(
            n_rows=self.n_rows,
            n_outcomes=round(labelled.confusion.sum()),
            label=self._label(self.focus),
            is_averaged=self.model.positive_code_ is None,
            columns=dict(ranked),
            scores=scores,
            metrics=metrics,
            calibration=calibration,
            segments={
                name: {level: self._segment(own[level]) for level in self.bands[name].names if level in own}
                for name, own in self.segments.items()
            },
            failures=failures,
        )

    def _label(self, code: int) -> str:
        return str(self.model.labels_of(np.array([code]))[0])

    def _performance(self, tally: Tally, known: Tally | None) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
        positive, trained = self.model.positive_code_, self.model.class_counts_[np.argsort(self.model.class_codes_)]
        now = measured(tally, positive, self.rows_per_group)
        before = measured(known, positive, self.rows_per_group) if known else {}
        fewer_by = known.confusion[self.focus].sum() / max(1, tally.confusion[self.focus].sum()) if known else 1
        failures = [f"The {sentence}." for sentence in falls(now, before, fewer_by)]
        codes = range(len(trained)) if positive is None else [positive]
        for code in codes:
            if is_miscalibrated(tally, code, trained[code], self.rows_per_group, len(codes)):
                promised, found = tally.probabilities[code].sum(), tally.confusion[code].sum()
                failures.append(
                    f"The probabilities promised {promised:,.0f} rows of class {self._label(code)}, "
                    f"and there are {found:,.0f}."
                )
        metrics = {
            name: {
                "mean": it.value,
                "interval": [it.low, it.high],
                "held_out": before[name].value if name in before else None,
            }
            for name, it in now.items()
        }
        calibration = calibration_of(tally, self.focus) | {"held_out": known and calibration_of(known, self.focus)}
        return metrics, calibration, failures

    def _segment(self, own: Tallies) -> dict[str, Any]:
        n_rows, n_labelled = own.scored.confusion.sum(), own.labelled.confusion.sum()
        estimates = measured(own.labelled, self.model.positive_code_, self.rows_per_group) if n_labelled else {}
        return {
            "rows": round(n_rows),
            "flagged": float(own.scored.confusion[:, self.focus].sum() / n_rows),
            "predicted": float(own.scored.probabilities[self.focus].sum() / n_rows),
            "rate": float(own.labelled.confusion[self.focus].sum() / n_labelled) if n_labelled else None,
            "metrics": {name: {"mean": it.value, "interval": [it.low, it.high]} for name, it in estimates.items()},
        }


def monitor(model: Pipeline, X: Any, y: Any = None, by: Any = ()) -> Monitoring:
    """Check later rows, and their outcomes if they are known, against a model's training.

    Parameters
    ----------
    model, X
        A fitted pipeline, and a table.
    y
        The outcomes, with None where one is not known yet.
    by
        Columns of `X` whose segments to measure apart, or a dict of other columns by name.

    Examples
    --------
    >>> from imbcore_monitor import monitor
    >>> model = imbcore.Pipeline(learner="logistic", random_state=0).fit(X, y)
    >>> monitor(model, X, y).verdict, monitor(model, X, y[::-1]).verdict
    ('ok', 'degraded')
    """
    watch = Watch(model)
    watch.add(X, y, by)
    return watch.result()
