"""A saved model's predictions for a file, a batch at a time."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from imbcore import Array, ImbcoreError, Pipeline, notice
from imbcore.data import are_natural, require_label, row_hashes
from imbcore.errors import quietly
from imbcore.pipeline import REMEMBERED_ROWS
from imbcore_commands.prediction_columns import label_column, probability_columns
from imbcore_tables import Batch, LaterFile, TableFile, beside, exactly

ROWS_TO_CHECK = 5 * REMEMBERED_ROWS


class Predictor:
    def __init__(self, model: Pipeline, file: TableFile, ids: Sequence[str], positive: str | None) -> None:
        self.model, self.file, self.n_rows = model, file, 0
        self.later = LaterFile(file, model.schema_, ids)
        label = model.positive_ if positive is None else positive
        self.positive = None if label is None else require_label(label, model.classes_)

    def batches(self, threshold: float | None = None) -> Iterator[pl.DataFrame]:
        """Each row's identifiers, or else its number, with its prediction and probabilities."""
        return (table for table, _ in self._scored(threshold))

    def top(self, count: int) -> pl.DataFrame:
        """The rows most likely to be positive, ranked. Only that many are held at a time."""
        positive, best, best_ranks = self._require_positive("--top"), pl.DataFrame(), np.empty(0)
        for table, ranks in self._scored(None):
            best = pl.concat([best, table], how="vertical_relaxed") if best.width else table
            best_ranks = np.concatenate([best_ranks, ranks[:, positive]])
            order = np.argsort(-best_ranks, kind="stable")[:count]
            best, best_ranks = best[order], best_ranks[order]
        return beside(best, [pl.int_range(1, best.height + 1, eager=True).rename("rank")])

    def _scored(self, threshold: float | None) -> Iterator[tuple[pl.DataFrame, Array]]:
        classes = self.model.classes_
        for batch in self.file.batches():
            X = self.later.table(batch)
            if not self.n_rows:
                self._notice_training_rows(Batch(batch.rows.head(ROWS_TO_CHECK), batch.lines))
            with quietly() if self.n_rows else contextlib.nullcontext():  # The first batch speaks for the file.
                labels, scores, probabilities = self.model.predictions(X)
            decisions = np.searchsorted(classes, labels) if threshold is None else self._cut(probabilities, threshold)
            numbers = pl.int_range(self.n_rows + 1, self.n_rows + len(labels) + 1, eager=True).rename("row")
            ids = batch.rows.select(map(exactly, self.later.ids)) if self.later.ids else numbers.to_frame()
            added = [label_column("prediction", classes, decisions)]
            if probabilities is not None:
                added += probability_columns(classes, probabilities)
            self.n_rows += len(labels)
            yield beside(ids, added), scores if probabilities is None else probabilities

    def _cut(self, probabilities: Array | None, threshold: float) -> Array:
        positive = self._require_positive("--threshold")
        if probabilities is None:
            raise ImbcoreError("--threshold needs probabilities, and this model was fitted with calibrate=False.")
        others = np.where(np.arange(probabilities.shape[1]) == positive, -1, probabilities)
        return np.where(probabilities[:, positive] >= threshold, positive, others.argmax(axis=1))

    def _require_positive(self, option: str) -> int:
        if self.positive is None:
            raise ImbcoreError(f"The model has {len(self.model.classes_)} classes, so {option} needs --positive.")
        return self.positive

    def _notice_training_rows(self, batch: Batch) -> None:
        cells = self.model.schema_.read(self.later.table(batch)).comparable_cells()
        known = int(np.isin(row_hashes(cells), self.model.row_hashes_).sum())
        remembered = min(1.0, REMEMBERED_ROWS / self.model.class_counts_.sum())
        n_pairs = len(cells) * len(self.model.row_hashes_)
        if known > 0.1 * remembered * len(cells) and not are_natural(known, n_pairs, cells):
            notice(
                f"{self.file.path.name} holds rows that the model was trained on, and their scores flatter. "
                f"`imbcore pipeline --predictions FILE` gives honest scores for training rows."
            )
