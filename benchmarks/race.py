"""Timing a case beside its peers: ours in this process, and each peer in one that never loads imbcore."""

import contextlib
import math
import os
import pickle
import signal
import statistics
import subprocess
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchmarks.cases import Case, Peer
from benchmarks.harness import best_seconds, python_with, warm_environment
from benchmarks.jobs import Job, our_job, peer_job
from benchmarks.tables import Generated, Table

WARM_UP = Generated(300, 8)
SLOW = 0.5
"""A run of more seconds than this is not repeated, nor is a peer's tried in other containers or on one core."""


class Trial(NamedTuple):
    table: Table
    container: str
    is_encoding_free: bool = False
    """Whether a sampler that needs numbers gets them before its clock starts."""


class Result(NamedTuple):
    """Our seconds, and the fastest peer's: infinite if all were stopped after `cap`, NaN if none works."""

    ours: float
    theirs: float = math.nan
    cap: float = math.inf
    peer: str = ""

    @property
    def ratio(self) -> float:
        return math.nan if math.isnan(self.theirs) else min(self.theirs, self.cap) / self.ours

    def __str__(self) -> str:
        if math.isnan(self.theirs):
            return f"{self.ours * 1e3:,.{0 if self.ours > 0.01 else 1}f} ms"
        return spelled_ratio(self.ratio, self.theirs > self.cap)


def spelled_ratio(ratio: float, is_bound: bool) -> str:
    return ">" * is_bound + f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 1.1 else 2}f}"


def geometric_mean(results: Iterable[Result]) -> str:
    raced = [result for result in results if not math.isnan(result.theirs)]
    is_bound = any(result.theirs > result.cap for result in raced)
    return spelled_ratio(statistics.geometric_mean(result.ratio for result in raced), is_bound) if raced else ""


def fastest(ours: float, cap: float, by_peer: dict[str, float]) -> Result:
    working = {peer: seconds for peer, seconds in by_peer.items() if not math.isnan(seconds)}
    peer = min(working, key=working.__getitem__, default="")
    return Result(ours, working.get(peer, math.nan), cap, peer)


def available(peers: Iterable[Peer], pythons: Sequence[str]) -> dict[Peer, str]:
    """The peers that one of these interpreters has, each with the first such."""
    return {peer: python for peer in peers if (python := python_with(peer.libraries, pythons))}


def race(case: Case, trials: Sequence[Trial], pythons: Sequence[str], least_cap: float) -> list[Result]:
    """A peer is stopped after `least_cap` seconds, or three times our time if that is longer."""
    our_job(case, *WARM_UP.load(), "numpy")()
    ours = [_seconds(our_job(case, *trial.table.load(), trial.container)) for trial in trials]
    caps = [max(least_cap, 3 * seconds) for seconds in ours]
    theirs = {
        str(peer): _peer_seconds(case, peer, list(zip(trials, caps, strict=True)), python)
        for peer, python in available(case.peers, pythons).items()
    }
    return [fastest(ours[at], caps[at], {peer: theirs[peer][at] for peer in theirs}) for at in range(len(trials))]


def _seconds(job: Job) -> float:
    first = best_seconds(job, budget=0)
    return first if first > SLOW else min(first, best_seconds(job, budget=0.1))


def _peer_seconds(case: Case, peer: Peer, capped: list[tuple[Trial, float]], python: str) -> list[float]:
    """Where the peer fails on a container, it keeps its time on the first, to which its user would convert."""
    times: list[float] = []
    while len(times) < len(capped):
        command = [python, "-c", "from benchmarks.race import serve; serve()"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **pipes, env=warm_environment(), start_new_session=True) as worker:
            worker.stdin.write(pickle.dumps((case, peer, capped, times)))
            worker.stdin.close()
            worker.wait()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)  # joblib's idle workers would outlive it.
            times += [float(line.split()[1]) for line in worker.stdout if line.startswith(b"seconds ")]
        if worker.returncode not in (0, -signal.SIGALRM):
            raise RuntimeError(f"{peer} cannot be run for {case}.")
        if worker.returncode:
            stopped = capped[len(times)][0].table
            times += [math.inf for trial, _ in capped[len(times) :] if trial.table == stopped]
    return times


def serve() -> None:
    """Print a peer's seconds for the trials that remain. The alarm ends the process, even inside compiled code."""
    warnings.simplefilter("ignore")
    case, peer, capped, times = pickle.load(sys.stdin.buffer)

    def timed(trial: Trial, cap: float, n_jobs: int) -> float:
        job = peer_job(case, peer, *trial.table.load(), trial.container, n_jobs, trial.is_encoding_free)

        def run() -> None:
            signal.setitimer(signal.ITIMER_REAL, cap)
            try:
                job()
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)

        try:
            return _seconds(run)
        except Exception:  # Peers refuse some containers and shapes, or run out of memory.
            return math.nan

    with contextlib.suppress(ValueError, RuntimeError):  # Some peers refuse so few rows.
        peer_job(case, peer, *WARM_UP.load(), "numpy", -1)()
    for trial, cap in capped[len(times) :]:
        first = next(
            (time for (done, _), time in zip(capped, times, strict=False) if done.table == trial.table), math.nan
        )
        seconds = first if first > SLOW else timed(trial, cap, -1)
        if seconds <= SLOW and case.kind != "metric" and getattr(peer.build(), "n_jobs", None) == -1:
            seconds = min(seconds, timed(trial, cap, 1))
        times.append(first if math.isnan(seconds) else seconds)
        print("seconds", times[-1], flush=True)
    os._exit(0)
