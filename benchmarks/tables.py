"""The tables that components are timed on."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import load_csv

CONTAINERS = ("pandas", "numpy", "polars")


class Generated(NamedTuple):
    """Standardised numbers in which each class has two clusters, and columns of text with 3 to 12 values."""

    n_rows: int
    n_numeric: int
    n_text: int = 0
    shares: tuple[float, ...] = (0.9, 0.1)

    def __str__(self) -> str:
        return f"{self.n_rows:,} x {self.n_numeric + self.n_text}" + ", mixed" * bool(self.n_text)

    def load(self) -> tuple[Any, Any]:
        return _generate(self)


class Real(NamedTuple):
    path: Path

    def __str__(self) -> str:
        return self.path.name.partition(".")[0]

    def load(self) -> tuple[Any, Any]:
        X, labels = load_csv(self.path)
        return X.fillna(X.median(numeric_only=True)), (labels == "positive").astype(int)


Table = Generated | Real


@functools.lru_cache(maxsize=8)
def _generate(table: Generated) -> tuple[Any, Any]:
    import pandas as pd
    from sklearn.datasets import make_classification

    n_rows, width, n_text, shares = table
    informative = max(4, width // 2) if width > 5 else width - 2
    X, y = make_classification(
        n_rows, width, n_informative=informative, n_classes=len(shares), weights=list(shares), flip_y=0, random_state=0
    )
    columns, rng = {f"x{index}": (x - x.mean()) / x.std() for index, x in enumerate(X.T)}, np.random.default_rng(0)
    for index in range(n_text):
        words = np.array([f"kind {letter}" for letter in "abcdefghijkl"[: 3 + 3 * (index % 4)]])
        columns[f"c{index}"] = words[(rng.geometric(0.3, n_rows) + y * (index % 2)) % len(words)]
    return pd.DataFrame(columns), y


def in_container(frame: Any, y: Any, container: str) -> tuple[Any, Any]:
    """A mixed table in numpy is an array of objects."""
    import pandas as pd
    import polars as pl

    if container == "numpy":
        return np.ascontiguousarray(frame.to_numpy()), y
    return (frame, pd.Series(y)) if container == "pandas" else (pl.from_pandas(frame), pl.Series(y))


def text_positions(frame: Any) -> list[int]:
    return [index for index, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"]
