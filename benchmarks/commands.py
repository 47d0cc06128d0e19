"""Components and commands through the CLI, as whole processes, each beside a script that does its job."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cases import METRICS, Case
from benchmarks.harness import warm_environment
from benchmarks.race import Result, available, fastest
from benchmarks.tables import Generated

Command = list[Any]
IMBCORE, SCRIPT = [sys.executable, "-m", "imbcore"], ["-m", "benchmarks.scripts"]
CORES = ("-1", "1")
"""A script gets the faster of all cores and one."""
SMOTE_AND_LOGISTIC = ["--sampler", "smote", "--learner", "logistic"]
REPEATED_BELOW = 2.0


def seconds(command: Command, cap: float | None = None) -> float:
    """Infinite if it is stopped after `cap` seconds, and NaN if it fails."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    with subprocess.Popen(command, **quiet, env=warm_environment(), start_new_session=True) as process:
        try:
            return math.nan if process.wait(cap) else time.perf_counter() - started
        except subprocess.TimeoutExpired:
            return math.inf
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def race_processes(ours: Command, peers: dict[str, list[Command]], least_cap: float) -> Result:
    """The better of two runs, where they are short. A peer is stopped once it cannot be the fastest."""
    own = seconds([*IMBCORE, *ours])
    own = min(own, seconds([*IMBCORE, *ours])) if own < REPEATED_BELOW else own
    if math.isnan(own):
        raise RuntimeError(f"imbcore {' '.join(map(str, ours))} fails.")
    cap, runs = max(least_cap, 3 * own), []
    for peer, commands in peers.items():
        for command in commands:
            runs.append((seconds(command, min([cap, *(time for time, _, _ in runs if time < cap)])), peer, command))
    working = [run for run in runs if not math.isnan(run[0])]
    if not working:
        return Result(own)
    theirs, peer, command = min(working, key=lambda run: run[0])
    return fastest(own, cap, {peer: min(theirs, seconds(command)) if theirs < REPEATED_BELOW else theirs})


def written(table: Generated, folder: Path) -> Path:
    if not (path := folder / f"{table}.csv").exists():
        X, y = table.load()
        X.round(5).assign(**{"class": y}).to_csv(path, index=False)
    return path


def race_component(case: Case, data: Path, pythons: Sequence[str], least_cap: float) -> Result:
    output, peers = data.with_name("output.csv"), {}
    for peer, python in available(case.peers, pythons).items():
        named = [str(case), str(case.peers.index(peer))]
        scripts = (
            [["evaluate", data, cores] for cores in CORES] if case.kind == "learner" else [["resample", data, output]]
        )
        peers[str(peer)] = [[python, *SCRIPT, *script, *named] for script in scripts]
    ours = {
        "sampler": ["resample", data, "--output", output, "--sampler", case.spec],
        "selector": ["resample", data, "--output", output, "--selector", case.spec, "--sampler", "smote"],
        "learner": ["pipeline", data, "--learner", case.spec, *(["--sampler", case.sampler] if case.sampler else [])],
    }
    return race_processes(ours[case.kind], peers, least_cap)


def command_pairs(table: Generated, folder: Path) -> Iterator[tuple[str, Command, list[Command]]]:
    """Each command's name, our arguments, and the scripts that it is set against."""
    data, model, pickled, output = written(table, folder), folder / "model", folder / "pickled", folder / "output.csv"

    def script(*arguments: Any) -> Command:
        return [sys.executable, *SCRIPT, *arguments]

    pipeline = ["pipeline", data, *SMOTE_AND_LOGISTIC]
    yield "pipeline", pipeline, [script("evaluate", data, cores) for cores in CORES]
    yield (
        "pipeline, every metric",
        [*pipeline, *(f"--metric={name}" for name in METRICS)],
        [script("all_metrics", data)],
    )
    resample = ["resample", data, "--sampler", "smote", "--output", output]
    yield "resample", resample, [script("resample", data, output, "smote", "0")]
    seconds([*IMBCORE, *pipeline, "--cv", "2", "--save", model])
    seconds(script("save", data, pickled))
    yield "predict", ["predict", model, data, "--output", output], [script("predict", pickled, data, output)]
    yield "inspect", ["inspect", data], [script("inspect", data)]
    methods = [
        f"--method={sampler}+{learner}" for sampler in ("smote", "random-under") for learner in ("logistic", "tree")
    ]
    compare = ["compare", data, *methods, "--repeats", "1", "--no-baselines"]
    yield "compare", compare, [script("compare", data, cores) for cores in CORES]
    farms = _farms(min(table.n_rows, 3000), folder)
    dea = ["dea", farms, "--inputs", "a,b,c", "--outputs", "d", "--draws", "0", "--output", output]
    yield "dea", dea, [script("dea", farms, output)]
    yield (
        "list",
        ["list"],
        [[sys.executable, "-c", "from imblearn.utils.testing import all_estimators as f; print(f())"]],
    )
    yield "describe", ["describe", "smote"], [[sys.executable, "-m", "pydoc", "imblearn.over_sampling.SMOTE"]]
    yield "plugin check", ["plugin", "check", "smote"], [script("check")]


def _farms(n_rows: int, folder: Path) -> Path:
    rng = np.random.default_rng(0)
    inputs = rng.lognormal(size=(n_rows, 3))
    output = inputs.prod(axis=1) ** 0.3 * rng.uniform(0.4, 1, n_rows)
    np.savetxt(folder / "farms.csv", np.column_stack([inputs, output]), "%.5f", ",", header="a,b,c,d", comments="")
    return folder / "farms.csv"
