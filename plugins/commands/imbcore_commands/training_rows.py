"""Whether a later file is really the one that a model was trained on."""

import numpy as np

from imbcore import Pipeline, notice
from imbcore.data import are_natural, row_hashes
from imbcore.pipeline import REMEMBERED_ROWS
from imbcore_tables import Batch, LaterFile

ROWS_TO_CHECK = 5 * REMEMBERED_ROWS


def notice_training_rows(model: Pipeline, later: LaterFile, first_batch: Batch, file_name: str) -> None:
    """Say so if the file starts with more of the training rows than chance explains."""
    start = Batch(first_batch.rows.head(ROWS_TO_CHECK), first_batch.lines)
    cells = model.schema_.read(later.table(start)).comparable_cells()
    known = int(np.isin(row_hashes(cells), model.row_hashes_).sum())
    remembered = min(1.0, REMEMBERED_ROWS / model.class_counts_.sum())
    n_pairs = len(cells) * len(model.row_hashes_)
    if known > 0.1 * remembered * len(cells) and not are_natural(known, n_pairs, cells):
        notice(
            f"{file_name} holds rows that the model was trained on, and their scores flatter. "
            f"`imbcore pipeline --predictions FILE` gives honest scores for training rows."
        )
