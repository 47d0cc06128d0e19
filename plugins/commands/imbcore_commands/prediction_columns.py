"""The columns of a file of predictions."""

from pathlib import Path

import numpy as np
import polars as pl

from imbcore import Array, Evaluation
from imbcore_tables import Problem, beside, write_table


def label_column(name: str, classes: Array, positions: Array) -> pl.Series:
    return pl.Series(name, classes.tolist()).gather(positions)


def probability_columns(classes: Array, probabilities: Array) -> list[pl.Series]:
    return [pl.Series(f"probability_{label}", probabilities[:, at]) for at, label in enumerate(classes.tolist())]


def write_held_out(evaluation: Evaluation, problem: Problem, path: Path) -> None:
    """Each tested row with its identifiers, label, fold and out-of-fold prediction, in the file's order."""
    outcome, rows = evaluation.outcome, evaluation.test_rows
    assert outcome.decisions is not None
    assert outcome.probabilities is not None
    folds = np.repeat([fold.index + 1 for fold in evaluation.folds], [len(fold.test_rows) for fold in evaluation.folds])
    columns = [
        pl.Series("row", problem.rows[rows] + 1),
        label_column("label", outcome.classes, outcome.truth),
        pl.Series("fold", folds),
        label_column("prediction", outcome.classes, outcome.decisions),
        *([] if outcome.positive is None else [pl.Series("score", outcome.probabilities[:, outcome.positive])]),
        *probability_columns(outcome.classes, outcome.probabilities),
    ]
    table = beside(pl.DataFrame([column[rows] for column in problem.carried]), columns)
    write_table([table[np.argsort(rows, kind="stable")]], path, defuse=True)
