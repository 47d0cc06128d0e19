"""`imbcore resample --sampler smote` from CSV to CSV, against pandas with imbalanced-learn. Both are whole processes.

python -m benchmarks.resample_file --rows 1000 --rows 1000000 --alone 10000000
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import parser_for, print_table, process_cost

PEER = """
import sys, pandas as pd
from imblearn.over_sampling import SMOTE
frame = pd.read_csv(sys.argv[1])
X, y = SMOTE(random_state=0).fit_resample(frame.drop(columns="class"), frame["class"])
pd.concat([X, y], axis=1).to_csv(sys.argv[2], index=False)
"""


def write_rows(path: Path, n_rows: int, n_columns: int) -> None:
    """Gaussian columns with four decimals, and 2% minority."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, n_rows, 10**6):
            y = (rng.random(min(10**6, n_rows - start)) < 0.02).astype(int)
            X = (rng.normal(size=(len(y), n_columns)) + y[:, None]).round(4)
            pl.DataFrame(X).with_columns(pl.Series("class", y)).write_csv(file, include_header=not start)


def measure(n_rows: int, n_columns: int, with_peer: bool) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        commands = [[sys.executable, "-m", "imbcore", "resample", source, "--sampler", "smote", "--output", output]]
        commands += [[sys.executable, "-c", PEER, source, output]] * with_peer
        for size in (1000, n_rows):  # The first pass warms both sides.
            write_rows(source, size, n_columns)
            ours, *peer = map(process_cost, commands)
    return [f"{n_rows:,}", *ours, *([*peer[0], peer[0][0] / ours[0]] if peer else [""] * 3)]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, action="append", default=[], help="a size to run both sides on")
    parser.add_argument("--alone", type=int, action="append", default=[], help="a size to run only imbcore on")
    parser.add_argument("--columns", type=int, default=20)
    options = parser.parse_args()
    sizes = [*options.rows, *options.alone] or [1000, 10**6]
    header = ["rows", "imbcore s", "imbcore GB", "peer s", "peer GB", "times faster"]
    print_table(header, (measure(size, options.columns, size not in options.alone) for size in sizes))


if __name__ == "__main__":
    main()
