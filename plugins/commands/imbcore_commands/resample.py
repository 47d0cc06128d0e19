from pathlib import Path

import click

from imbcore import ImbcoreError
from imbcore.cli import options
from imbcore.cli.terminal import show_table, tell
from imbcore_tables import ReadOptions, Roles, reading_options, role_options


@click.command(cls=options.ComposingCommand)
@click.argument("data", type=options.INPUT)
@options.stage_options
@click.option("--output", "-o", type=options.OUTPUT, metavar="FILE", required=True, help="Where to write.")
@click.option("--provenance", is_flag=True, help="Add columns that say which rows are new, and their parents.")
@role_options
@reading_options
@options.seed_option
@options.jobs_option
def resample(
    data: str,
    stages: list[tuple[str, str]],
    output: Path,
    provenance: bool,
    roles: Roles,
    reading: ReadOptions,
    seed: int,
    jobs: int | None,
) -> None:
    """Write DATA with rows added or removed. Real rows stay as they are.

    Score a model only on rows that were set aside before resampling. `imbcore pipeline` does that for you.
    """
    import imbcore
    from imbcore import Dataset
    from imbcore.components import selecting
    from imbcore_commands.resampled_rows import resampled_batches
    from imbcore_tables import TableFile, check_outputs, read_problem, show_problem, writable_format, write_table

    sampler = selecting(None, options.stage_specs(stages))
    if sampler is None:
        raise ImbcoreError("Name a sampler, as in --sampler smote. `imbcore list samplers` shows them.")
    if sampler.combiner:
        raise ImbcoreError(f"{sampler} yields several training sets, one per model. Use it with `imbcore pipeline`.")
    own_seed = seed if sampler.random_state is None else sampler.random_state
    check_outputs([output], [data])
    as_text = writable_format(output).is_text
    with imbcore.jobs(jobs):
        problem = read_problem(file := TableFile(data, reading), roles, with_synthetic_rows=True)
        show_problem(problem)
        real = Dataset(problem.X, problem.y, problem.weights, text=problem.declared_text)
        drawn = sampler.resample(real, sampler.set_params(random_state=own_seed).random_stream())
        write_table(resampled_batches(file, problem, drawn, as_text, provenance), output, file.raw.separator)
    counts = sorted(zip(real.classes.tolist(), real.counts, drawn.counts, strict=True))
    show_table(["class", "before sampling", "after sampling"], ([label, f"{a:,}", f"{b:,}"] for label, a, b in counts))
    tell(f"Wrote {len(drawn):,} rows to {output}.")
