"""A saved model's predictions for a file, a batch at a time."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from imbcore import Array, ImbcoreError, Pipeline
from imbcore.data import require_label
from imbcore.errors import quietly
from imbcore_commands.amounts import Prices
from imbcore_commands.prediction_columns import label_column, probability_columns
from imbcore_commands.training_rows import notice_training_rows
from imbcore_tables import Batch, LaterFile, TableFile, beside, exactly, stacked


class Predictor:
    def __init__(
        self,
        model: Pipeline,
        file: TableFile,
        ids: Sequence[str],
        positive: str | None,
        n_reasons: int | None = None,
        value: str | None = None,
        action_cost: float | None = None,
    ) -> None:
        self.model, self.file, self.n_reasons, self.n_rows = model, file, n_reasons, 0
        self.later = LaterFile(file, model.schema_, ids)
        label = model.positive_ if positive is None else positive
        self.positive = None if label is None else require_label(label, model.classes_)
        is_other_class = model.positive_ is not None and model.classes_[self.positive] != model.positive_
        if model.stakes and is_other_class:
            raise ImbcoreError(f"The model's value and cost are for class {model.positive_}. Leave out --positive.")
        self.prices = Prices.of(model, file, value, action_cost)
        if self.prices:
            self._require_positive("a value")

    def batches(self, threshold: float | None = None) -> Iterator[pl.DataFrame]:
        """Each row's identifiers, or else its number, with its prediction and probabilities."""
        for index, (table, _, batch) in enumerate(self._scored(threshold)):
            with quietly() if index else contextlib.nullcontext():
                explained = self._with_reasons(table, batch)
            yield explained

    def top(self, count: int) -> pl.DataFrame:
        """The rows most worth acting on, ranked. Only that many are held at a time, and only they are explained."""
        self._require_positive("--top")
        tables, batches, best_ranks = list[pl.DataFrame](), list[Batch](), np.empty(0)
        for table, ranks, batch in self._scored(None):
            best_ranks = np.concatenate([best_ranks, ranks])
            order = np.argsort(-best_ranks, kind="stable")[:count]
            tables, best_ranks = [pl.concat([*tables, table], how="vertical_relaxed")[order]], best_ranks[order]
            if self.n_reasons:
                rows, lines = zip(*batches, batch, strict=True)
                batch = Batch(stacked(rows)[order], pl.concat(lines)[order])
                batches = [batch]
        ranked = beside(tables[0], [pl.int_range(1, len(best_ranks) + 1, eager=True).rename("rank")])
        return self._with_reasons(ranked, batch)

    def _scored(self, threshold: float | None) -> Iterator[tuple[pl.DataFrame, Array, Batch]]:
        """Each batch's output, what ranks its rows, and the batch itself."""
        classes = self.model.classes_
        for batch in self.file.batches():
            if not self.n_rows:
                notice_training_rows(self.model, self.later, batch, self.file.path.name)
            with quietly() if self.n_rows else contextlib.nullcontext():  # The first batch speaks for the file.
                rows = self.model.read(self.later.table(batch))
                labels, scores, probabilities = self.model.predictions(rows)
                values = self.prices.values(rows, batch) if self.prices else None
            decisions, ranks = (
                np.searchsorted(classes, labels),
                (scores if probabilities is None else probabilities)[:, self.positive or 0],
            )
            added = [] if probabilities is None else probability_columns(classes, probabilities)
            if self.prices and values is not None:
                ranks = self.prices.stakes.expected(ranks, values)
                added.append(pl.Series("expected_value", ranks))
                if self.prices.decides_anew:
                    decisions = self._decided(probabilities, ranks > (self.prices.stakes.least_gain or 0))
            if threshold is not None:
                decisions = self._cut(probabilities, threshold)
            numbers = pl.int_range(self.n_rows + 1, self.n_rows + len(labels) + 1, eager=True).rename("row")
            ids = batch.rows.select(map(exactly, self.later.ids)) if self.later.ids else numbers.to_frame()
            self.n_rows += len(labels)
            yield beside(ids, [label_column("prediction", classes, decisions), *added]), ranks, batch

    def _with_reasons(self, table: pl.DataFrame, batch: Batch) -> pl.DataFrame:
        if not self.n_reasons:
            return table
        label = None if self.positive is None else self.model.classes_.tolist()[self.positive]
        reasons = self.model.explain(self.later.table(batch), label).reasons(self.n_reasons)
        columns = (
            pl.Series(f"reason_{place + 1}", [own[place] if place < len(own) else None for own in reasons], pl.String)
            for place in range(self.n_reasons)
        )
        return beside(table, columns)

    def _cut(self, probabilities: Array | None, threshold: float) -> Array:
        positive = self._require_positive("--threshold")
        if probabilities is None:
            raise ImbcoreError("--threshold needs probabilities, and this model was fitted with calibrate=False.")
        return self._decided(probabilities, probabilities[:, positive] >= threshold)

    def _decided(self, probabilities: Array | None, is_flagged: Array) -> Array:
        assert probabilities is not None
        others = np.where(np.arange(probabilities.shape[1]) == self.positive, -1, probabilities)
        return np.where(is_flagged, self.positive or 0, others.argmax(axis=1))

    def _require_positive(self, option: str) -> int:
        if self.positive is None:
            raise ImbcoreError(f"The model has {len(self.model.classes_)} classes, so {option} needs --positive.")
        return self.positive
