import subprocess
import sys
from pathlib import Path

import imbcore
from benchmarks import encoders
from imbcore.registry import COMPONENT_KINDS

LIST_CASES = "from benchmarks.cases import CASES; print(*CASES)"


def test_the_benchmark_has_a_case_for_every_component():
    labels = subprocess.check_output(
        [sys.executable, "-c", LIST_CASES], cwd=Path(__file__).parents[1], text=True
    ).split()
    timed = {imbcore.components.parse_spec(spec)[0] for label in labels for spec in label.split("+")}
    assert timed | set(encoders.PEERS) == {name for kind in COMPONENT_KINDS for name in imbcore.names(kind)}
