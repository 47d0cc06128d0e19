"""The data that a command works on, and how it is introduced."""

import numpy as np
import polars as pl

from imbcore import ImbcoreError
from imbcore.cli.terminal import show
from imbcore.data import PolarsColumn
from imbcore_tables.formats import ReadOptions, Roles
from imbcore_tables.identifiers import is_text, nearly_all_differ
from imbcore_tables.problem import Problem, problem_of


def digits_problem(reading: ReadOptions, roles: Roles) -> Problem:
    """Real data that scikit-learn ships, for a run with no file."""
    from sklearn.datasets import load_digits

    if roles != Roles(positive=roles.positive) or reading != ReadOptions():
        raise ImbcoreError("Options about columns and files need a DATA file. Name one.")
    digits = load_digits()
    X = pl.from_numpy(digits.data.astype(np.int64), list(digits.feature_names))
    y = pl.Series("digit", np.where(digits.target == 8, "8", "other"))
    name = "scikit-learn's digits, 8 against the rest (no DATA was given)"
    return problem_of(name, X, y, roles.positive, target_reason="built in")


def show_problem(problem: Problem) -> None:
    """Print what a command is about to work on."""
    dtypes = problem.X.dtypes
    numeric, times = sum(dtype.is_numeric() for dtype in dtypes), sum(dtype.is_temporal() for dtype in dtypes)
    mixed, texts = dtypes.count(pl.String()), sum(_is_text(column, problem) for column in problem.X)
    categories = len(dtypes) - numeric - times - mixed - texts
    kinds = {"numeric": numeric, "categorical": categories, "text": texts, "date": times, "mixed": mixed}
    described = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    show(f"Data      {problem.name}")
    show(f"          {problem.X.height:,} rows, {len(dtypes):,} features ({described})")
    show(f"Target    {problem.y.name} ({problem.target_reason})")
    if problem.positive is None:
        show(f"Positive  none: metrics are means over the {len(problem.classes)} classes. --positive names one.")
    else:
        share = problem.classes[problem.positive] / problem.X.height
        show(f"Positive  {problem.positive} ({problem.positive_reason}), {share:.1%} of the rows")


def _is_text(column: pl.Series, problem: Problem) -> bool:
    return column.dtype == pl.Enum and (
        column.name in problem.declared_text or any(test(PolarsColumn(column)) for test in (is_text, nearly_all_differ))
    )
