"""DEA against other software's scores and speed, and DSHMLP on the classes that it gives real farms.

python -m benchmarks.dea DATA [--only references|speed|farms] [--sets NAME...] [--python PYTHON]
"""

import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import add_peer_pythons, best_seconds, in_own_process, parser_for, print_table, python_with

CHARNES = ("charnes1981.csv", "x1,x2,x3,x4,x5", "y1,y2,y3")
SETS = {
    "milk": ("milkProd.csv", "energy,vet,cows", "milk"),
    "philippines": ("riceProdPhil.csv", "AREA,LABOR,NPK,OTHER", "PROD"),
    "indonesia": ("RiceFarms.csv", "size,seed,urea,phosphate,pesticide,totlabor", "goutput"),
    "spain": ("dairyspain.csv", "COWS,LAND,LABOR,FEED", "MILK"),
    "norway": ("dairynorway.csv.gz", "x1,x2,x3,x4,x5,x6", "y1,y2,y3,y4"),
}
REFERENCES = {
    "charnes1981_scores.csv": CHARNES,
    "charnes1981_scores_R_Benchmarking.csv": CHARNES,
    "fls_textbook_with_scores.csv": ("fls_textbook_with_scores.csv", "x1,x2", "y"),
    "hospitals_japan_scores.csv": ("hospitals_japan.csv", "labor,capital", "inpatients,outpatients"),
    "cooper_hospitals_with_scores.csv": (
        "cooper_hospitals_with_scores.csv",
        "doctors,nurses",
        "outpatients,inpatients",
    ),
}
# The options of `imbcore dea`, and the column that names a farm, which has a row for each season.
WORKFLOWS = {
    "philippines": ([], "FMERCODE"),
    "indonesia": (["--by", "region"], "id"),
    "spain": (["--orientation", "output"], "FARM"),
}
METHODS = {
    "hmlp": ["--learner", "hmlp"],
    "smote + hmlp": ["--sampler", "smote", "--learner", "hmlp"],
    "threshold-moving": ["--learner", "threshold-moving:learner=hmlp"],
    "dshmlp": ["--learner", "dshmlp"],
}


def load(folder, file, inputs, outputs):
    import pandas as pd

    table = pd.read_csv(folder / file)
    return table[inputs.split(",")].to_numpy(float), table[outputs.split(",")].to_numpy(float)


def reference_rows(folder):
    import pandas as pd

    from imbcore_dea import dea

    for file, source in REFERENCES.items():
        X, Y = load(folder, *source)
        published, errors = pd.read_csv(folder / file), []
        for orientation, (returns, short) in itertools.product(
            ("input", "output"), {"variable": "vrs", "constant": "crs"}.items()
        ):
            if (column := f"{orientation}_{short}") in published:
                theirs = published[column].to_numpy()
                ours = dea(X, Y, returns=returns, orientation=orientation, draws=0).score[: len(theirs)]
                errors += list(np.abs((1 / ours if theirs.max() > 1.01 else ours) - theirs))
        yield file, len(errors), max(errors)


def with_imbcore(X, Y):
    from imbcore_dea import dea

    return dea(X, Y, draws=0).score


def with_linprog(X, Y):
    from scipy.optimize import linprog

    peers, cost = np.vstack([X.T, -Y.T]), np.r_[1, np.zeros(len(X))]
    return [
        linprog(cost, np.column_stack([np.r_[-x, 0 * y], peers]), np.r_[0 * x, -y], [1 - cost], [1]).fun
        for x, y in zip(X, Y, strict=True)
    ]


def with_dealib(X, Y):
    import dealib

    return dealib.dea(X, Y, rts="vrs", orientation="input").eff


def timed(name, X, Y):
    """In lists, since dealib needs another version of numpy."""
    solve, X, Y, scores = globals()[f"with_{name}"], np.array(X), np.array(Y), []
    solve(X[:40], Y[:40])
    return best_seconds(lambda: scores.append(solve(X, Y))), list(map(float, scores[0]))


def speed_row(name, X, Y, peers):
    seconds, scores = in_own_process(timed, "imbcore", X.tolist(), Y.tolist())
    row = [name, f"{len(X):,} x {X.shape[1] + Y.shape[1]}", seconds]
    for peer, python in peers.items():
        their_seconds, theirs = in_own_process(timed, peer, X.tolist(), Y.tolist(), python=python)
        row += [their_seconds, their_seconds / seconds, np.abs(np.subtract(scores, theirs)).max()]
    return row


def imbcore(*args):
    command = [sys.executable, "-c", "from imbcore.cli import main; main()", *map(str, args)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def farm_rows(folder, name, methods):
    from imbcore_dea.efficiency import CLASSES, SCORE_COLUMNS, TARGET

    (file, inputs, outputs), (options, farm) = SETS[name], WORKFLOWS[name]
    with tempfile.TemporaryDirectory() as scratch:
        scored = Path(scratch, "scored.csv")
        imbcore("dea", folder / file, "--inputs", inputs, "--outputs", outputs, *options, "--output", scored)
        roles = ["--target", TARGET, "--drop", ",".join(SCORE_COLUMNS), "--group", farm]
        for method in methods:
            metrics = ["--metric", "accuracy", "--metric", "min-sensitivity"]
            result = json.loads(imbcore("pipeline", scored, *roles, *METHODS[method], *metrics, "--json"))
            counts = " / ".join(str(result["data"]["classes"].get(label, 0)) for label in reversed(CLASSES))
            yield name, counts, method, *(f"{m['mean']:.3f} ± {m['std']:.3f}" for m in result["metrics"].values())


def main():
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["references", "speed", "farms"])
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--peers", nargs="*", choices=["linprog", "dealib"], default=["linprog", "dealib"])
    add_peer_pythons(parser)
    args = parser.parse_args()
    folder = args.data / "dea"
    if args.only in (None, "references"):
        print_table(["reference", "scores", "largest difference"], reference_rows(folder))
    if args.only in (None, "speed"):
        pythons = {"linprog": sys.executable, "dealib": python_with(["dealib"], args.python)}
        peers = {peer: pythons[peer] for peer in args.peers if pythons[peer]}
        header = [word for peer in peers for word in (f"{peer} s", "times faster", "largest difference")]
        rows = (speed_row(name, *load(folder, *SETS[name]), peers) for name in args.sets)
        print_table(["farms", "rows x columns", "imbcore s", *header], rows)
    if args.only in (None, "farms"):
        rows = (row for name in args.sets if name in WORKFLOWS for row in farm_rows(folder, name, args.methods))
        print_table(["farms", "efficient / intermediate / inefficient", "method", "C", "MS"], rows)


if __name__ == "__main__":
    main()
