import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click

import imbcore
import imbcore_tables
from imbcore.cli import options, terminal
from imbcore_dea.settings import CHOICES, DEFAULT, OTHER_COLUMNS, Settings
from imbcore_tables import ReadOptions, reading_options

BARE_SHARE, NAMED_SHARE, UNREADABLE = r"[-+.\deE]+(?=\s*(?:,|$))", r"[^=]*=[^,]*", r"[^,]+"
SPREAD_ENTRY = re.compile(rf"\s*({BARE_SHARE}|{NAMED_SHARE}|{UNREADABLE})\s*,?")
"""A column's name may hold commas, so only one that follows a share ends an entry."""


def _number(text: str, example: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number. Write it as in {example}.") from None


def _cutoffs(_context: click.Context, _parameter: click.Parameter, text: str) -> tuple[float, ...]:
    return tuple(_number(piece, "0.7,0.9") for piece in text.split(","))


def _spreads(_context: click.Context, _parameter: click.Parameter, texts: Sequence[str]) -> dict[str, float]:
    spreads = {}
    for text in texts:
        for entry in SPREAD_ENTRY.findall(text):
            name, _, share = entry.rpartition("=")
            spreads[name.strip() or OTHER_COLUMNS] = _number(share, "0.1,feed=0.2")
    return spreads


def _setting(name: str, help: str, **settings: Any) -> Any:
    choices = {"type": click.Choice(CHOICES[name])} if name in CHOICES else {}
    defaults = {"default": getattr(DEFAULT, name), "show_default": True, **choices}
    return click.option(f"--{name}", help=help, **(defaults | settings))


settings_options = options.gathered(
    "settings",
    Settings,
    _setting("returns", "Returns to scale."),
    _setting("orientation", "Whether inputs shrink or outputs grow to reach the frontier."),
    _setting("draws", "How often to perturb the data and score it. 0 is plain DEA.", metavar="N"),
    _setting("distribution", "The shape of the perturbation."),
    _setting(
        "spread",
        "Its size as a share of each value, for all columns or by column: 0.05,feed=0.2,land=0.",
        metavar="[COLUMN=]SHARE,...",
        default=[str(DEFAULT.spread)],
        multiple=True,
        callback=_spreads,
    ),
    _setting("interval", "The share of the draws that the interval holds.", metavar="SHARE"),
    _setting(
        "cutoffs",
        "The lowest scores of an intermediate and of an efficient unit.",
        metavar="LOW,HIGH",
        default=",".join(map(str, DEFAULT.cutoffs)),
        callback=_cutoffs,
    ),
)


@click.command()
@click.argument("data", type=options.INPUT)
@click.option("--inputs", metavar="COLUMNS", multiple=True, required=True, help="What each unit uses.")
@click.option("--outputs", metavar="COLUMNS", multiple=True, required=True, help="What each unit produces.")
@click.option("--by", metavar="COLUMNS", multiple=True, help="Rows that agree in these share a frontier.")
@click.option("--output", "-o", type=options.OUTPUT, metavar="FILE", required=True, help="Where to write.")
@settings_options
@reading_options
@options.seed_option
@options.jobs_option
def dea(
    data: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    by: Sequence[str],
    output: Path,
    settings: Settings,
    reading: ReadOptions,
    seed: int,
    jobs: int | None,
) -> None:
    """Score and class the efficiency of each row of DATA, by Data Envelopment Analysis.

    It writes DATA with the columns efficiency, efficiency_low, efficiency_high, efficiency_frontier_share and
    efficiency_class. To learn the class, leave out the other four, which give it away.
    """
    from imbcore_dea.display import show_classes, suggest_pipeline
    from imbcore_dea.files import read_units, write_scored
    from imbcore_dea.monte_carlo import efficiency_of

    imbcore_tables.check_outputs([output], [data])
    imbcore_tables.writable_format(output)
    file = imbcore_tables.TableFile(data, reading)
    units = read_units(file, inputs, outputs, by)
    spreads = {
        name if name == OTHER_COLUMNS else file.find([name])[0]: share for name, share in settings.given_spreads.items()
    }
    with imbcore.jobs(jobs), terminal.progress("draws") as advance:
        efficiency = efficiency_of(units, attrs.evolve(settings, spread=spreads), seed, advance)
    written = write_scored(file, efficiency, output)
    show_classes(efficiency, settings)
    terminal.tell(f"Wrote {len(units.values):,} rows to {output}.")
    suggest_pipeline(output, written, efficiency)
