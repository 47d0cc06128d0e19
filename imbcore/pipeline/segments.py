"""How a model does on parts of the rows: those that a user names, and the one where it misses most."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np
from scipy import sparse, special

from imbcore.arrays import Array
from imbcore.components.metric import Metric, metric
from imbcore.data.bands import MISSING, Bands, band_names, round_edges
from imbcore.data.dataset import Dataset
from imbcore.data.readers import infer_schema
from imbcore.data.schema import TypedRows
from imbcore.data.tables import Table, as_table, as_table_or_column, position_of
from imbcore.errors import ImbcoreError, quietly
from imbcore.pipeline.intervals import Tested, interval_of
from imbcore.pipeline.rates import clusterings_of, design_effect, effective_rows

LEAST_SHARE, FEWEST_ROWS, N_CUTS = 0.05, 10, 16
"""Of the class's rows, that a segment must hold. More than half of them are no segment, but the model as a whole."""
WEAK, WEAK_BOTH_WAYS = 0.6, 0.85
"""A segment is weak if its recall is surely under this share of the rest's. The second: with more false alarms."""
LOW_RISK, BLIND, SURELY_BLIND = 2 / 3, 0.1, 0.4
"""Any model finds less where the class is rarer. That counts if it is next to none, while it finds most elsewhere."""
LEVEL, MOST_OTHER_ROWS = 0.05, 20_000


class Segment(NamedTuple):
    """Some of the tested rows. `rate` and `flagged` are the shares that are of the class, and that were given to it."""

    rows: int
    rate: float
    flagged: float
    metrics: dict[str, tuple[float, float, float]]
    """Each value with its 95% interval. A metric that these rows cannot measure is left out."""

    def summary(self) -> dict[str, object]:
        metrics = {name: {"mean": value, "interval": bounds} for name, (value, *bounds) in self.metrics.items()}
        return self._asdict() | {"metrics": metrics}


class WeakSegment(NamedTuple):
    """Rows among which a model finds far less of a class than elsewhere."""

    column: str
    segment: str
    label: str
    found: int
    of: int
    recall_elsewhere: float

    def __str__(self) -> str:
        return (
            f"Where {self.column} is {self.segment}, the model finds {self.found:,} of the {self.of:,} rows of class "
            f"{self.label} ({self.found / self.of:.0%}). Elsewhere it finds {self.recall_elsewhere:.0%}."
        )


def segment_columns(by: Any, table: Table) -> dict[str, TypedRows]:
    """The columns that `by` names, or that it holds as a dict or a frame, each typed as a feature would be."""
    if isinstance(by, Mapping) or hasattr(by, "columns"):
        given = {str(name): as_table_or_column(by[name]).columns[0] for name in getattr(by, "columns", by)}
    else:
        positions = [position_of(name, table, "argument by") for name in ([by] if isinstance(by, str | int) else by)]
        given = {table.names[at] if table.names else f"x{at}": table.columns[at] for at in positions}
    typed = {}
    for name, column in given.items():
        codes, values = column.factorised()
        if len(codes) != table.shape[0]:
            raise ImbcoreError(f"X has {table.shape[0]:,} rows, but {name!r} in `by` has {len(codes):,}.")
        cells = np.fromiter(values, object, len(values))[codes, None]
        with quietly():
            rows = infer_schema(as_table(cells), np.zeros(len(cells), np.intp), "all", [], []).select([0])
        typed[name] = attrs.evolve(rows, schema=attrs.evolve(rows.schema, given_names=[name]))
        Bands.of(typed[name])  # Text is refused before the run.
    return typed


def segments_of(column: TypedRows, tested: Tested, measures: Mapping[str, Metric], data: Dataset) -> dict[str, Segment]:
    """By the name of each band or level that has tested rows."""
    bands, outcome = Bands.of(column), tested.outcome
    codes, focus = bands.codes(column)[tested.rows], outcome.focus
    measures = {"recall": metric("recall"), "precision": metric("precision"), **measures}
    segments = {}
    for code in np.unique(codes).tolist():
        own = Tested(outcome.take(codes == code), tested.rows[codes == code])
        is_flagged = own.outcome.decisions == focus
        segments[bands.names[code]] = Segment(
            rows=len(np.unique(own.rows)),
            rate=float(own.outcome.support[focus] / own.outcome.support.sum()),
            flagged=float(np.average(is_flagged, weights=own.outcome.weights)),
            metrics=dict(_measured(own, measures, data)),
        )
    return segments


def _measured(tested: Tested, measures: Mapping[str, Metric], data: Dataset) -> Iterator[tuple[str, Any]]:
    outcome = tested.outcome
    # With no row of the class there is no recall, and with none flagged no precision. A 0 would be a finding.
    lacks_class = outcome.positive is not None and not outcome.support[outcome.positive]
    flags_none = outcome.positive is not None and not np.any(outcome.decisions == outcome.positive)
    for name, measure in measures.items():
        if (lacks_class and measure.needs != "probabilities") or (flags_none and measure.name == "precision"):
            continue
        with contextlib.suppress(ImbcoreError):
            yield name, (measure.of(outcome), *interval_of(measure.of, measure.bounds, [tested], data))


def weakest_segment(tested: Tested, data: Dataset) -> WeakSegment | None:
    """Of all ranges and levels of single columns, the most surely weak, if chance cannot explain even the weakest."""
    outcome, focus = tested.outcome, tested.outcome.focus
    rows, firsts = np.unique(tested.rows, return_index=True)
    outcome = outcome.take(firsts)
    is_own, is_flagged = outcome.truth == focus, np.asarray(outcome.decisions == focus)
    if sparse.issparse(data.typed.cells) or not _has_skill(is_own, is_flagged):
        return None
    others = np.flatnonzero(~is_own)
    kept = np.append(np.flatnonzero(is_own), others[:: 1 + len(others) // MOST_OTHER_ROWS])
    n_own, is_found = int(is_own.sum()), is_flagged[is_own]
    weights, weights_of_others = np.split(outcome.weights[kept], [n_own])
    false_alarms = weights_of_others * is_flagged[kept[n_own:]]
    trials = weights * effective_rows(weights) / weights.sum()
    trials /= design_effect(is_found, weights, clusterings_of(data, rows[is_own], 8), 0.5)
    least, weakest, least_chance, n_tried = max(FEWEST_ROWS, LEAST_SHARE * n_own), None, math.inf, 0
    for column, name, is_inside in _candidates(data.typed.take(rows[kept]), n_own):
        if least <= np.count_nonzero(inside := is_inside[:n_own]) <= n_own / 2:
            n_tried += 1
            share_of_others = weights_of_others @ is_inside[n_own:] / weights_of_others.sum()
            errs_both_ways = false_alarms @ is_inside[n_own:] > share_of_others * false_alarms.sum()
            chance = _chance(trials, is_found, inside, share_of_others, WEAK_BOTH_WAYS if errs_both_ways else WEAK)
            if chance < least_chance:
                counts = int(is_found[inside].sum()), int(inside.sum())
                elsewhere = float(np.average(is_found[~inside], weights=weights[~inside]))
                least_chance, weakest = (
                    chance,
                    WeakSegment(column, name, str(outcome.classes[focus]), *counts, elsewhere),
                )
    return weakest if least_chance * n_tried < LEVEL else None


def _chance(trials: Array, is_found: Array, is_inside: Array, share_of_others: float, weak: float) -> float:
    """Of finding so few of a segment's rows of the class, if it were not weak."""
    total, found = trials @ is_inside, trials @ (is_inside & is_found)
    share, elsewhere = total / trials.sum(), (trials @ is_found - found) / (trials.sum() - total)
    is_low_risk = share * (1 - share_of_others) < LOW_RISK * share_of_others * (1 - share)
    if is_low_risk and (found > BLIND * elsewhere * total or share < 2 * LEAST_SHARE or elsewhere < 0.5):
        return 1.0
    return float(special.betaincc(found + 1, total - found + 1e-9, elsewhere * (SURELY_BLIND if is_low_risk else weak)))


def _has_skill(is_own: Array, is_flagged: Array) -> bool:
    """A model that guesses fails everywhere, and not just where it happens to flag little."""
    if is_own.all() or not is_own.any():
        return False
    rate = is_flagged.mean()
    return bool(
        is_flagged[is_own].mean() - is_flagged[~is_own].mean() > 3 * math.sqrt(rate * (1 - rate) / is_own.sum())
    )


def _candidates(rows: TypedRows, n_own: int) -> Iterator[tuple[str, str, Array]]:
    """The first rows are those of the class, and say where to cut."""
    schema = rows.schema
    for index, column in enumerate(rows.column_names()[: len(set(schema.used))]):
        cells, content = rows.cells[:, index], schema.content(index)
        if content == "categories":
            for code in np.flatnonzero(np.bincount(cells[:n_own].astype(np.intp)) >= FEWEST_ROWS).tolist():
                yield column, schema.levels[index][code] or MISSING, cells == code
        elif content != "text":
            yield column, MISSING, np.isnan(cells)
            for edge in round_edges(cells[:n_own], N_CUTS, content):
                yield from zip(
                    [column] * 2, band_names(np.array([edge]), content), (cells < edge, cells >= edge), strict=True
                )
