"""The files of `imbcore compare`, as data sets."""

from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from imbcore import ImbcoreError
from imbcore.data import Split
from imbcore_compare.cells import Data
from imbcore_tables import Problem, ReadOptions, Roles, TableFile, read_problem


def read_data_sets(
    sources: Sequence[str], reading: ReadOptions, roles: Roles, fold_column: str | None
) -> tuple[dict[str, Problem], dict[str, Data]]:
    """By name: the file's, or its whole path where two files have one name."""
    sources = list(dict.fromkeys(sources))
    names = [Path(source).name for source in sources]
    problems, sets = {}, {}
    for source, name in zip(sources, names if len(set(names)) == len(names) else sources, strict=True):
        try:
            given = attrs.evolve(roles, ids=[fold_column, *roles.ids]) if fold_column else roles
            problems[name] = problem = read_problem(TableFile(source, reading), given)
            folds = _own_folds(problem) if fold_column else None
        except ImbcoreError as error:
            raise ImbcoreError(str(error) if name in str(error) or len(sources) == 1 else f"{name}: {error}") from error
        columns = problem.X, problem.y, problem.weights, problem.blocks, problem.times
        sets[name] = Data(*columns, positive=problem.positive, cv=folds, keep="all", text=problem.declared_text)
    return problems, sets


def _own_folds(problem: Problem) -> list[Split]:
    column = problem.ids.to_series(0)
    if column.has_nulls() or not 2 <= column.n_unique() <= len(column) / 2:
        raise ImbcoreError(f"Column {column.name!r} must put every row in one of a few folds.")
    folds = column.rank("dense").to_numpy()
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
