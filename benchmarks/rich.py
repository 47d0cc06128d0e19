"""`auto` on tables with text, names, codes and times, against the peers of rich-peers.csv on their split.

    python -m benchmarks.rich DATA [--autogluon PYTHON] [--undeclared] [--only SET]...

PYTHON is that of an environment with autogluon.tabular[lightgbm,catboost,xgboost], which is then run beside `auto`.
Seconds are CPU time, to fit and to score the test rows.
"""

import argparse
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

import imbcore
from benchmarks.harness import parser_for, print_table

DATES = {"flight-delays": ["time_hour"], "top-salaries": ["date_first_hired"]}
CODES = {"basket-fraud": ["goods_code"], "flight-delays": ["flight"]}
"""As the peers were told. In amazon-access every column is one."""


def split_of(data: Path, name: str, declares_codes: bool = True) -> list[Any]:
    X = pd.read_csv(data / "rich" / f"{name}.csv.gz", parse_dates=DATES.get(name, False))
    y = (X.pop("class") == "positive").astype(int)
    codes = X.columns if name == "amazon-access" else CODES.get(name, [])
    X = X.astype(dict.fromkeys(codes, "category")) if declares_codes else X
    return train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=0)


def ours(X: Any, X_test: Any, y: Any, y_test: Any, seed: int = 0) -> tuple[float, float]:
    started = time.process_time()
    scores = imbcore.Pipeline(random_state=seed).fit(X, y).predict_proba(X_test)[:, 1]
    return average_precision_score(y_test, scores), time.process_time() - started


def autogluon(python: str, X: Any, X_test: Any, y: Any, y_test: Any) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("train.parquet", "test.parquet", "scores.npy")]
        # Parquet would turn categories of numbers back into numbers.
        as_text = dict.fromkeys(X.select_dtypes("category"), str)
        for frame, file in zip((X.assign(**{"class": y}), X_test), files, strict=False):
            frame.astype(as_text).astype(dict.fromkeys(as_text, "category")).to_parquet(file)
        command = [python, "-P", Path(__file__).with_name("autogluon_peer.py"), *files]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return average_precision_score(y_test, np.load(files[2])), float(printed.split()[-1])


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rich/ and rich-peers.csv")
    parser.add_argument("--autogluon", metavar="PYTHON")
    parser.add_argument("--undeclared", action="store_true", help="leave integer codes as numbers")
    parser.add_argument("--only", action="append", metavar="SET")
    options: argparse.Namespace = parser.parse_args()
    warnings.simplefilter("ignore")
    best = pd.read_csv(options.data / "rich-peers.csv").groupby("dataset")["average_precision"].max()
    ours(*(part[:3000] for part in split_of(options.data, "top-salaries")))  # Warms the kernels.
    rows = {}
    for name in options.only or best.index:
        split = split_of(options.data, name, not options.undeclared)
        rows[name] = [best[name], *ours(*split), *(autogluon(options.autogluon, *split) if options.autogluon else ())]
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    peer = ["AP, AutoGluon", "seconds, AutoGluon"] if options.autogluon else []
    print_table(["set", "AP, best peer", "AP, auto", "seconds, auto", *peer], ([key, *it] for key, it in rows.items()))


if __name__ == "__main__":
    main()
