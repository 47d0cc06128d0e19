"""What `imbcore dea` says when it ends."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from imbcore import notice
from imbcore.cli import terminal
from imbcore_dea.efficiency import CLASSES, SCORE_COLUMNS, TARGET, Efficiency
from imbcore_dea.settings import Settings
from imbcore_tables import typed_data_options


def show_classes(efficiency: Efficiency, settings: Settings) -> None:
    low, high = settings.cutoffs
    rows = []
    for label, span in zip(CLASSES, (f"below {low:g}", f"from {low:g}", f"from {high:g}"), strict=True):
        scores = efficiency.score[efficiency.label == label]
        mean = f"{scores.mean():.3f}" if len(scores) else "-"
        rows.append([label, span, f"{len(scores):,}", f"{len(scores) / len(efficiency.score):.1%}", mean])
        if not len(scores):
            notice(f"No unit is {label}. --cutoffs moves the limits of the classes.")
    terminal.show_table(["class", "efficiency", "units", "share", "mean"], rows[::-1], left=2)


def suggest_pipeline(output: Path, columns: Sequence[str], efficiency: Efficiency) -> None:
    if len(set(efficiency.label)) < 2:
        return
    # The scores of an earlier run, kept as input_NAME, give the class away too.
    leaking = [name for name in columns if name != TARGET and name.split("input_")[-1] in (*SCORE_COLUMNS, TARGET)]
    command = ["imbcore", "pipeline", str(output), "--target", TARGET, "--drop", ",".join(leaking)]
    command += typed_data_options(about_columns_only=True)
    terminal.tell("To learn the classes without the scores, which give them away:")
    terminal.tell(f"  {shlex.join([*command, '--learner', 'dshmlp'])}")
    terminal.tell("If a unit has several rows, as for several years, add --group with the column that names it.")
