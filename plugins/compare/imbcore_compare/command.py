import functools
import shlex
from pathlib import Path
from typing import Any

import click

import imbcore
import imbcore_commands
import imbcore_tables
from imbcore import ImbcoreError
from imbcore.cli import options, terminal
from imbcore_tables import ReadOptions, Roles, reading_options, role_options, typed_data_options

method_option = functools.partial(
    click.option, metavar="METHOD", shell_complete=options.completing("selector", "sampler", "learner")
)


@click.command()
@click.argument("data", type=options.INPUT, nargs=-1, required=True)
@method_option("--method", "methods", multiple=True, help="Specs joined by +, the learner last.")
@options.spec_option("metric", "--metric", "metrics", multiple=True, help="A metric. Methods are ranked by the first.")
@click.option("--cv", type=click.IntRange(2), default=5, show_default=True, metavar="N", help="The number of folds.")
@click.option("--repeats", type=click.IntRange(1), default=2, show_default=True, metavar="N", help="With other folds.")
@click.option("--folds", "fold_column", metavar="COLUMN", help="Your own folds: each value's rows are tested together.")
@method_option("--control", help="Test the others against this method alone.")
@click.option("--baselines/--no-baselines", default=True, help="Add the plain baselines.  [default: baselines]")
@click.option("--results", type=options.OUTPUT, metavar="DIR", help="Keep finished cells here, and reuse them.")
@click.option("--table", type=options.OUTPUT, metavar="FILE", help="Write a table: .csv, .tsv, .md or .tex.")
@options.report_option
@options.json_option
@options.split_copies_option
@role_options
@reading_options
@options.seed_option
@options.jobs_option
@click.option("--dask", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
def compare(
    data: tuple[str, ...],
    metrics: tuple[str, ...],
    fold_column: str | None,
    results: Path | None,
    table: Path | None,
    report: Path | None,
    as_json: bool,
    split_copies: bool,
    roles: Roles,
    reading: ReadOptions,
    seed: int,
    jobs: int | None,
    **params: Any,
) -> None:
    """Find out which method suits your DATA, and whether the difference is real.

    With no --method, it runs a shortlist. A METHOD is like borderline+smote+svm:C=[1,10].
    """
    from imbcore_compare import display, runner, table_files
    from imbcore_compare.files import read_data_sets
    from imbcore_compare.reporting import as_run
    from imbcore_compare.store import Store

    imbcore_tables.check_outputs([table, report], data)
    writer = imbcore_commands.report_for(report) if report else None
    if table:
        table_files.check_suffix(table)
    if results:
        Store(results)
        imbcore_tables.check_outputs([table, report], data)  # The new folder may have taken the name of either.
    problems, sets = read_data_sets(data, reading, roles, fold_column)
    if not as_json:
        display.show_problems(problems)
    with terminal.progress("cells") as advance:
        comparison = runner.compare(
            sets,
            metrics=metrics or runner.DEFAULT_METRICS,
            group_copies=not split_copies,
            probabilities=bool(report and roles.time),  # Other folds are alike, and calibrate each other.
            results=results,
            random_state=seed,
            n_jobs=jobs,
            progress=advance,
            **params,
        )
    dropped = ["--drop", fold_column] if fold_column else []
    data_arguments = [data[0] if len(data) == 1 else "DATA", *typed_data_options(), *dropped]
    document = comparison.as_document(shlex.join(data_arguments))
    try:
        if table:
            table_files.write(document, table)
        if writer and report:
            with imbcore.jobs(jobs):
                writer.write(as_run(comparison, document, problems, not split_copies, seed), report)
    finally:  # The files come first, as nobody may be reading. If one fails, the result is still shown.
        if as_json:
            terminal.show_json(document)
        else:
            display.show_comparison(document)
    if all("error" in result for result in document["results"]):
        raise ImbcoreError("Every method failed.")
