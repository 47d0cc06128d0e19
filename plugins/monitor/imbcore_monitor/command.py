from pathlib import Path

import click

from imbcore import ImbcoreError, notice
from imbcore.cli import options, terminal
from imbcore_tables import ReadOptions, reading_options

EXIT_STATUS = {"ok": 0, "drifted": 3, "degraded": 4}
"""1 and 2 are for errors."""


@click.command("monitor")
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("data", type=options.INPUT)
@click.option("--outcomes", type=options.INPUT, metavar="FILE", help="The outcomes by identifier, if DATA lacks them.")
@click.option("--target", metavar="COLUMN", help="The column of outcomes, if not named as in training.")
@click.option("--id", "ids", metavar="COLUMNS", multiple=True, help="The columns by which to find a row's outcome.")
@click.option("--by", metavar="COLUMNS", multiple=True, help="Also measure each segment of these columns.")
@click.option("--trust", metavar="TYPE", multiple=True, help="A type that the model may hold, beyond the plugins' own.")
@options.report_option
@options.json_option
@reading_options
@options.jobs_option
def monitor_command(
    model_file: Path,
    data: str,
    outcomes: str | None,
    target: str | None,
    ids: tuple[str, ...],
    by: tuple[str, ...],
    trust: tuple[str, ...],
    report: Path | None,
    as_json: bool,
    reading: ReadOptions,
    jobs: int | None,
) -> None:
    """Check whether the rows of DATA, and their outcomes if known, are still like those that MODEL was trained on.

    The exit status is 0 for the verdict ok, 3 for drifted and 4 for degraded.
    """
    import imbcore
    from imbcore_commands import Run, report_for
    from imbcore_monitor.files import watched
    from imbcore_tables import TableFile, check_outputs

    check_outputs([report], [model_file, data, outcomes])
    writer = report_for(report) if report else None
    model = imbcore.load(model_file, trust)
    with imbcore.jobs(jobs):
        model.n_jobs = jobs
        outcome_file = (
            TableFile(outcomes, ReadOptions(encoding=reading.encoding, missing=reading.missing)) if outcomes else None
        )
        result = watched(model, TableFile(data, reading), outcome_file, target, ids, by)
    if outcomes and not result.n_outcomes:
        raise ImbcoreError(
            f"No row of {Path(data).name} has an outcome in {Path(outcomes).name}. Check their identifiers."
        )
    if 0 < result.n_outcomes < result.n_rows:
        notice(
            f"{result.n_outcomes:,} of {result.n_rows:,} rows have an outcome. If they were chosen by their score or "
            f"by their outcome, the metrics mislead."
        )
    if writer and report:
        writer.write(Run(document=result.as_document(), tested=[], tables=result.tables()), report)
        terminal.tell(f"Wrote the report to {report}.")
    if as_json:
        terminal.show_json(result.as_document())
    else:
        terminal.show(f"Data      {Path(data).name}: {result.n_rows:,} rows, {result.n_outcomes:,} with an outcome")
        if result.scores:
            terminal.show(
                f"Scores    {'have moved' if result.scores.has_moved else 'as in training'}: {result.scores.change}"
            )
        for header, rows in result.tables():
            terminal.show_table(header, rows, left=2 if "against training" in header[1] else 1)
        terminal.show()
        for line in (*result.failures, f"Verdict: {result.verdict}"):
            terminal.show(line)
    if status := EXIT_STATUS[result.verdict]:
        click.get_current_context().exit(status)
