from pathlib import Path

import click

from imbcore import ImbcoreError
from imbcore.cli import options
from imbcore.cli.terminal import show_data, tell
from imbcore_tables import ReadOptions, reading_options


@click.command()
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("data", type=options.INPUT)
@click.option("--output", "-o", type=options.OUTPUT, metavar="FILE", help="Where to write.  [default: standard output]")
@click.option("--threshold", type=click.FloatRange(0, 1), metavar="P", help="Flag a probability of at least P instead.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the N likeliest or most valuable rows, ranked.")
@click.option(
    "--reasons", type=click.IntRange(1, 100), metavar="N", help="Add the N columns that matter most for each row."
)
@click.option("--value", metavar="COLUMN", help="What catching a positive row is worth. It adds expected_value.")
@click.option("--action-cost", type=click.FloatRange(0), metavar="AMOUNT", help="What acting on any row costs.")
@click.option("--positive", metavar="LABEL", help="The class that the options above are about.")
@click.option("--id", "ids", metavar="COLUMNS", multiple=True, help="Columns to carry into the output.")
@click.option("--trust", metavar="TYPE", multiple=True, help="A type that the model may hold, beyond the plugins' own.")
@reading_options
@options.jobs_option
def predict(
    model_file: Path,
    data: str,
    output: Path | None,
    threshold: float | None,
    top: int | None,
    reasons: int | None,
    value: str | None,
    action_cost: float | None,
    positive: str | None,
    ids: tuple[str, ...],
    trust: tuple[str, ...],
    reading: ReadOptions,
    jobs: int | None,
) -> None:
    """Score the rows of DATA with a saved MODEL."""
    from imbcore import load
    from imbcore_commands.predictor import Predictor
    from imbcore_tables import TableFile, check_outputs, defused, write_table

    if threshold is not None and top is not None:
        raise ImbcoreError("--threshold and --top each say where to cut. Choose one.")
    check_outputs([output], [model_file, data])
    model = load(model_file, trust)
    model.n_jobs = jobs
    predictor = Predictor(model, TableFile(data, reading), ids, positive, reasons, value, action_cost)
    batches = predictor.batches(threshold) if top is None else [predictor.top(top)]
    if output:
        write_table(batches, output, defuse=True)
        tell(f"Scored {predictor.n_rows:,} rows. Wrote {output}.")
        return
    for index, batch in enumerate(batches):
        show_data(defused(batch).write_csv(include_header=index == 0))
