import re
from typing import Any

import click

from imbcore import ImbcoreError
from imbcore.cli import options
from imbcore.cli.options import OUTPUT, spec_option
from imbcore_commands.request import Request
from imbcore_tables import ReadOptions, Roles, reading_options, role_options

SHARE = click.FloatRange(0, 1, min_open=True)


@click.command(cls=options.ComposingCommand)
@click.argument("data", type=options.INPUT, required=False)
@options.stage_options
@spec_option("encoder", help="What turns columns into features.  [default: adaptive]")
@spec_option("learner", help="The classifier.  [default: auto]")
@options.gathered(
    "request",
    Request,
    spec_option("metric", multiple=True, help="A metric to report. Repeat it for more."),
    click.option("--cv", type=click.IntRange(2), metavar="N", help="The number of folds.  [default: 5]"),
    click.option("--repeats", type=click.IntRange(1), default=1, metavar="N", help="Repeat with other folds."),
    click.option(
        "--test", type=options.INPUT, metavar="FILE", help="Train on DATA and test on this file, with no folds."
    ),
    click.option("--by", metavar="COLUMNS", multiple=True, help="Also measure each segment of these columns."),
    click.option("--explain", is_flag=True, help="Show how much each column matters on held-out rows."),
    click.option("--predictions", type=OUTPUT, metavar="FILE", help="Write each row's held-out prediction."),
    click.option("--save", type=OUTPUT, metavar="MODEL", help="Also train on all of DATA, and save that model."),
    options.report_option,
    options.json_option,
)
@spec_option("metric", "--optimise", "--optimize", metavar="METRIC", help="Tune the threshold for this metric.")
@click.option("--costs", metavar="LABEL:COST,...", help="Decide by what missing a row of each class costs.")
@click.option("--min-recall", type=SHARE, help="Flag as few rows as gives this recall.")
@click.option("--min-precision", type=SHARE, help="Flag as many rows as keeps this precision.")
@click.option("--capacity", metavar="N|P%", help="Flag so many rows of a table as long as DATA, or this share.")
@click.option("--value", metavar="COLUMN", help="What catching a positive row is worth: a column, or one amount.")
@click.option("--action-cost", type=click.FloatRange(0), metavar="AMOUNT", help="What acting on any row costs.")
@click.option(
    "--monotone",
    metavar="COLUMN:+,COLUMN:-",
    multiple=True,
    help="Columns that may only raise (+) or lower (-) the probability.",
)
@click.option("--confidence", type=float, default=0.9, show_default=True, help="How surely such a floor must hold.")
@options.split_copies_option
@click.option("--scale/--no-scale", default=True, help="Standardise numeric columns.  [default: scale]")
@role_options
@reading_options
@options.seed_option
@options.jobs_option
def pipeline(
    data: str | None,
    stages: list[tuple[str, str]],
    request: Request,
    reading: ReadOptions,
    roles: Roles,
    costs: str | None,
    monotone: tuple[str, ...],
    split_copies: bool,
    seed: int,
    jobs: int | None,
    **params: Any,
) -> None:
    """Evaluate a method on held-out rows of DATA, and perhaps save it.

    With no DATA, it runs on the digits that scikit-learn ships. A SPEC is a name from `imbcore list` and its
    parameters (smote:k_neighbors=3), an import path (lightgbm.LGBMClassifier), or a class in a file (mine.py::Mine).
    """
    from imbcore import Pipeline
    from imbcore.components import parse_value
    from imbcore_commands.pipeline_run import run

    model = Pipeline(
        sampler=options.stage_specs(stages) or None,
        costs=costs and parse_value(f"{{{costs.strip('{}').replace('=', ':')}}}"),
        tune_for=next(iter(request.metric), Pipeline().tune_for),
        monotone=_directions(monotone) or None,
        keep="all",  # The file's columns are sorted out as it is read.
        group_copies=not split_copies,
        random_state=seed,
        n_jobs=jobs,
        **{name: value for name, value in params.items() if value is not None},
    )
    run(model, data, reading, roles, request)


def _directions(options: tuple[str, ...]) -> dict[str, str]:
    directions: dict[str, str] = {}
    for entry in (entry for option in options for entry in re.split(r"(?<=:[+-])\s*,", option)):
        name, _, sign = map(str.strip, entry.rpartition(":"))
        if not name or sign not in ("+", "-") or directions.setdefault(name, sign) != sign:
            raise ImbcoreError(f"--monotone takes each column once, with + or -, as in income:-,debt:+, not {entry!r}.")
    return directions
