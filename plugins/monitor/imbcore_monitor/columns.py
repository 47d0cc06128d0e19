"""What is counted of each column as the rows stream by."""

import attrs
import numpy as np
from scipy import sparse, special

from imbcore import Array, Pipeline, TypedRows
from imbcore.pipeline import Reference, quantities
from imbcore_explain import Game
from imbcore_monitor.drift import LEVEL, Shift, column_shift

SAMPLED_ROWS, MOST_EFFECTS = 500, 50
LEAST_MOVE, LEAST_SHARE, SURE = 0.5, 0.2, 4.0
"""With no reference: of the mean in spreads, of missing or unseen values, and in standard errors."""


class BinnedColumns:
    """Counts in the bins of a model's reference, and a random sample of the rows."""

    def __init__(self, model: Pipeline, reference: Reference) -> None:
        self.model, self.reference = model, reference
        self.counts = [np.zeros(len(known.shares)) for known in reference.distributions]
        self.sample: list[tuple[Array, TypedRows]] = []
        self.rng = np.random.default_rng(0)

    def add(self, rows: TypedRows) -> None:
        if not self.counts:
            return
        rows = attrs.evolve(rows, cells=rows.cells.toarray()) if sparse.issparse(rows.cells) else rows
        for index, (known, counts) in enumerate(zip(self.reference.distributions, self.counts, strict=True)):
            counts += np.bincount(known.bins(rows, index), minlength=len(counts))
        parts = [*self.sample, (self.rng.random(len(rows)), rows)]
        last = np.sort(np.concatenate([lots for lots, _ in parts]))[:SAMPLED_ROWS][-1]
        self.sample = [
            (lots[lots <= last], _alone(own.take(np.flatnonzero(lots <= last))))
            for lots, own in parts
            if lots.min() <= last
        ]

    def shifts(self, n_rows: int, code: int) -> dict[str, Shift]:
        reference, schema = self.reference, self.model.schema_
        sizes = reference.n_rows, max(1.0, n_rows / reference.rows_per_group)
        shifts = [
            column_shift(schema, index, known, counts, sizes, LEVEL / len(self.counts))
            for index, (known, counts) in enumerate(zip(reference.distributions, self.counts, strict=True))
        ]
        moved = sorted(
            (index for index, it in enumerate(shifts) if it.has_moved), key=lambda it: -shifts[it].stability_index
        )
        for index in moved[:MOST_EFFECTS]:
            shifts[index] = shifts[index]._replace(effect=self._effect(Game(self.model), index, code))
        return dict(zip(schema.column_names(), shifts, strict=False))

    def _effect(self, game: Game, index: int, code: int) -> float:
        """How far the probabilities change if typical rows of the bins that lack some take the surplus values.

        The later rows themselves would not do: another column that has moved may pin their probabilities at 0.
        """
        known, rng, changes = self.reference.distributions[index], np.random.default_rng(0), []
        typical, now = game.scores(game.background.features), self.counts[index] / self.counts[index].sum()
        lacking = (1 - now / np.maximum(known.shares, 1e-12)).clip(0)[known.bins(game.background.rows, index)] + 1e-9
        for _, rows in self.sample:
            points, bins = game.encoded(rows), known.bins(rows, index)
            others = rng.choice(len(lacking), len(rows), p=lacking / lacking.sum())
            moved = game.mixed_scores(
                points, np.arange(len(rows)), others, lambda mixes, at: (at == index) & (mixes >= 0)
            )
            codes = np.full(len(rows), code)
            before, after = (special.expit(game.log_odds_of_scores(it, codes)) for it in (typical[others], moved))
            changes.append(np.abs(after - before) * (1 - known.shares[bins] / now[bins]).clip(0))
        return float(np.concatenate(changes).mean())


def _alone(rows: TypedRows) -> TypedRows:
    """Without the unseen levels of the rest of their batch, so that memory stays flat."""
    cells, unseen = rows.cells.copy(), {}
    for index, levels in rows.unseen.items():
        n_known = len(rows.schema.levels[index])
        is_unseen = cells[:, index] >= n_known
        used, places = np.unique(cells[is_unseen, index].astype(np.intp), return_inverse=True)
        cells[is_unseen, index], unseen[index] = n_known + places, [levels[code - n_known] for code in used]
    return attrs.evolve(rows, cells=cells, unseen=unseen)


class ColumnMoments:
    """For a model that keeps no reference: each number's mean, and the missing and unseen values."""

    def __init__(self, model: Pipeline) -> None:
        assert model.schema_.statistics is not None
        self.schema, self.known, self.n_trained = model.schema_, model.schema_.statistics, model.class_counts_.sum()
        self.sums = np.zeros((len(self.schema.used), 3))
        """By column: the values that are present, their sum in spreads, and the unseen ones."""

    def add(self, rows: TypedRows) -> None:
        for index in range(0 if sparse.issparse(rows.cells) else len(self.sums)):
            values = quantities(rows, index)
            values = values[~np.isnan(values)]
            gaps = (values - self.known.means[index]) / self.known.spreads[index]
            n_unseen = np.sum(values >= len(self.schema.levels[index])) if index in self.schema.levels else 0
            self.sums[index] += len(values), gaps.sum(), n_unseen

    def shifts(self, n_rows: int, code: int) -> dict[str, Shift]:
        changes = {name: self._change(index, n_rows) for index, name in enumerate(self.schema.column_names())}
        return {
            name: Shift([], np.empty(0), np.empty(0), 0.0, bool(change), change) for name, change in changes.items()
        }

    def _change(self, index: int, n_rows: int) -> str:
        if not self.sums.any():
            return ""
        (n_present, total, n_unseen), levels = self.sums[index], self.schema.levels.get(index)
        was_complete = not self.known.missing_shares[index] if levels is None else "" not in levels
        if was_complete and n_rows - n_present > max(SURE, LEAST_SHARE * n_rows):
            return f"{1 - n_present / n_rows:.0%} of the rows are missing, against none"
        if levels is not None:
            is_news = n_unseen > max(SURE, (LEAST_SHARE + len(levels) / self.n_trained) * n_rows)
            return f"{n_unseen / n_rows:.0%} of the rows have unseen levels" if is_news else ""
        if n_present < 2 or self.schema.content(index) == "dates":
            return ""
        if abs(move := total / n_present) > max(LEAST_MOVE, SURE * np.sqrt(1 / n_present + 1 / self.n_trained)):
            mean = self.known.means[index]
            return f"the mean is {mean + move * self.known.spreads[index]:.4g}, against {mean:.4g}"
        return ""
