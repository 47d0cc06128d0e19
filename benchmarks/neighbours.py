"""Exact nearest neighbours of every row, against faiss and scikit-learn. Indexing is timed too."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.harness import best_seconds, in_own_process, parser_for, print_table

K = 5
LIBRARIES = ("imbcore", "faiss", "scikit-learn")


def table(shape: str, n_rows: int, width: int) -> Any:
    rng = np.random.default_rng(0)
    if shape == "sparse":
        from scipy import sparse

        return sparse.random_array((n_rows, width), density=30 / width, format="csr", rng=rng)
    if shape == "categories":
        return rng.integers(8, size=(n_rows, width)).astype(float)
    cells = rng.normal(size=(n_rows, width))
    return cells[rng.integers(20, size=n_rows)] if shape == "duplicates" else cells


def searcher(library: str, shape: str, cells: Any) -> Callable[[], object]:
    """The peers get categories one-hot, and faiss float32, before the clock starts. Both find each row itself too."""
    if library == "imbcore":
        from imbcore.compute import Space

        rows, is_category = np.arange(cells.shape[0]), np.full(cells.shape[1], shape == "categories")
        return lambda: Space(cells, is_category=is_category).nearest(rows, rows, K)
    if shape == "categories":
        cells = np.eye(8)[cells.astype(int)].reshape(len(cells), -1)
    if library == "scikit-learn":
        from sklearn.neighbors import NearestNeighbors

        return lambda: NearestNeighbors(n_neighbors=K + 1, n_jobs=-1).fit(cells).kneighbors(cells)
    import faiss

    singles = cells.astype(np.float32)
    return lambda: faiss.knn(singles, singles, K + 1)


def seconds(library: str, shape: str, n_rows: int, width: int) -> float:
    cells = table(shape, n_rows, width)
    searcher(library, shape, cells[:4000])()
    return best_seconds(searcher(library, shape, cells), budget=0.5)


def measured(cases: list[tuple[str, int, int]]) -> Iterator[list[object]]:
    for shape, n_rows, width in cases:
        ours, *peers = [
            None if (library, shape) == ("faiss", "sparse") else in_own_process(seconds, library, shape, n_rows, width)
            for library in LIBRARIES
        ]
        yield [shape, f"{n_rows:,}", f"{width:,}", ours * 1000, *(peer / ours if peer else "-" for peer in peers)]


def main() -> None:
    cases = {
        "large": [("normal", 20_000, width) for width in (3, 10, 30, 100)],
        "small": [("normal", 200, 10), ("normal", 1000, 10), ("normal", 1000, 100)],
        "awkward": [("duplicates", 20_000, 10), ("categories", 20_000, 10), ("sparse", 10_000, 20_000)],
    }
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=cases)
    only = parser.parse_args().only
    header = ["rows of", "rows", "columns", "imbcore, ms", "times faiss", "times scikit-learn"]
    print_table(header, measured([case for name in cases if only in (None, name) for case in cases[name]]))


if __name__ == "__main__":
    main()
