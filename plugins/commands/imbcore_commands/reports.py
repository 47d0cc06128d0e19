"""What a report is given."""

import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from imbcore import Evaluation, Pipeline
from imbcore.components import TextTable, locate
from imbcore_tables import Problem


@attrs.frozen(eq=False, kw_only=True)
class Tested:
    """One method on one data set. The evaluation has calibrated probabilities, and the model is unfitted."""

    method: str
    problem: Problem
    model: Pipeline
    evaluation: Evaluation


@attrs.frozen(eq=False, kw_only=True)
class Run:
    """All that a command found, for a report to show."""

    document: Mapping[str, Any]
    """What the command prints under `--json`."""
    tested: list[Tested]
    tables: list[TextTable] = attrs.field(factory=list)
    """What the command prints for people, beyond the tables of each evaluation."""
    command: str = attrs.field(factory=lambda: shlex.join(["imbcore", *sys.argv[1:]]))


@attrs.frozen
class Report:
    """Named after the suffix of the file that it writes."""

    name: str
    write: Callable[[Run, Path], None]


def report_for(path: Path) -> Report:
    """Look it up before the run, so that a wrong suffix or a missing library costs no time."""
    found: Report = locate("report", path.suffix.casefold().removeprefix("."))
    return found
