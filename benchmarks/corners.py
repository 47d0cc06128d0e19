"""Every component and command beside its fastest peer: in each container and through the CLI, on tables of each shape.

    python -m benchmarks.corners [--python PYTHON]... [--only NAME]... [--through python|cli] [--results FILE]

A cell is the peer's time over ours: in Python, the lowest of numpy, pandas and polars. Where nothing else does the
job, it is our time.
"""

import argparse
import json
import math
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import commands
from benchmarks.cases import CASES, Case
from benchmarks.harness import add_peer_pythons, parser_for, print_table
from benchmarks.race import Result, Trial, race
from benchmarks.tables import CONTAINERS, Generated

SHAPES = {
    "small": Generated(300, 8),
    "small mixed": Generated(300, 5, 3),
    "tall": Generated(20_000, 12),
    "tall mixed": Generated(20_000, 8, 4),
    "wide": Generated(1000, 300),
    "wide mixed": Generated(1000, 100, 40),
}
FOR_METRICS = {"small": SHAPES["small"], "small mixed": SHAPES["small mixed"]}
FOR_METRICS |= {"tall": Generated(500_000, 4), "tall mixed": Generated(500_000, 4, 1)}
FOR_COMPONENT_FILES = ("small", "tall mixed")
FOR_COMMANDS = {name: SHAPES[name] for name in ("small mixed", "wide")} | {"tall mixed": Generated(200_000, 8, 4)}
LEAST_CAP, LEAST_PROCESS_CAP = 2.0, 5.0


class Corners:
    """The results by name and column, each measured unless the results file has it."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder, self.pythons = options, folder, [sys.executable, *options.python]
        self.kept = json.loads(options.results.read_text()) if options.results and options.results.exists() else {}
        self.behind: list[list[object]] = []

    def results(self, name: str, through: str, measure: Callable[[], dict[str, Result]]) -> dict[str, Result]:
        key = f"{name} through {through}"
        if self.options.only or key not in self.kept:
            self.kept[key] = measure()
            if self.options.results:
                self.options.results.write_text(json.dumps(self.kept))
        found = {column: Result(*fields) for column, fields in self.kept[key].items()}
        self.behind += [[name, column, it.peer, it.ours * 1e3, str(it)] for column, it in found.items() if it.ratio < 1]
        return found

    def is_wanted(self, *names: str) -> bool:
        return not self.options.only or bool({*names} & {*self.options.only})

    def in_python(self, case: Case, shapes: dict[str, Generated]) -> list[Result]:
        trials = {f"{shape}, {it}": Trial(shapes[shape], it) for shape in shapes for it in CONTAINERS}

        def measure() -> dict[str, Result]:
            return dict(zip(trials, race(case, list(trials.values()), self.pythons, LEAST_CAP), strict=True))

        found = self.results(str(case), "python", measure)
        return [min((found[f"{shape}, {it}"] for it in CONTAINERS), key=_merit) for shape in shapes]

    def in_files(self, case: Case) -> list[Result]:
        def measure() -> dict[str, Result]:
            files = {f"CLI, {shape}": commands.written(SHAPES[shape], self.folder) for shape in FOR_COMPONENT_FILES}
            return {it: commands.race_component(case, files[it], self.pythons, LEAST_PROCESS_CAP) for it in files}

        return list(self.results(str(case), "cli", measure).values())

    def print_components(self, kind: str) -> None:
        shapes = {} if self.options.through == "cli" else FOR_METRICS if kind == "metric" else SHAPES
        files = () if self.options.through == "python" or kind in ("metric", "encoder") else FOR_COMPONENT_FILES
        cases = [
            it for it in CASES.values() if it.kind == kind and self.is_wanted(kind, str(it), it.spec.partition(":")[0])
        ]

        def row(case: Case) -> list[object]:
            results = (self.in_python(case, shapes) if shapes else []) + (self.in_files(case) if files else [])
            peers = ", ".join(dict.fromkeys(result.peer for result in results if result.peer))
            return [f"`{case}`", *map(str, results), peers or "none"]

        if cases and (shapes or files):
            print_table([kind, *shapes, *(f"CLI, {shape}" for shape in files), "fastest peer"], map(row, cases))

    def print_commands(self) -> None:
        def pairs(table: Generated) -> Iterator[tuple[str, Result]]:
            for name, ours, scripts in commands.command_pairs(table, self.folder):
                yield name, commands.race_processes(ours, {"a script": scripts}, 2 * LEAST_PROCESS_CAP)

        if self.options.through != "python" and self.is_wanted("command"):
            columns = [
                self.results(shape, "commands", lambda it=it: dict(pairs(it))) for shape, it in FOR_COMMANDS.items()
            ]
            print_table(["command", *FOR_COMMANDS], ([name, *(str(it[name]) for it in columns)] for name in columns[0]))


def _merit(result: Result) -> float:
    return -result.ours if math.isnan(result.ratio) else result.ratio


def main() -> None:
    parser = parser_for(__doc__)
    add_peer_pythons(parser)
    parser.add_argument("--only", action="append", metavar="NAME", help="a component, a kind of them, or `command`")
    parser.add_argument("--through", choices=["python", "cli"])
    parser.add_argument("--results", type=Path, help="a file to resume from; what --only names is measured again")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        corners = Corners(parser.parse_args(), Path(folder))
        for kind in ("sampler", "selector", "encoder", "learner", "metric"):
            corners.print_components(kind)
        corners.print_commands()
    print_table(
        ["behind its peer", "where", "peer", "our ms", "ratio"], sorted(corners.behind, key=lambda row: row[-1])
    )


if __name__ == "__main__":
    main()
