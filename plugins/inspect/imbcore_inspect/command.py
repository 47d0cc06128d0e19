import click

import imbcore
import imbcore_tables
from imbcore.cli import options
from imbcore_tables import ReadOptions, Roles, reading_options, role_options


@click.command()
@click.argument("data", type=options.INPUT)
@options.spec_option("encoder", help="The encoder whose choices to show.  [default: adaptive]")
@role_options
@reading_options
@options.json_option
def inspect(data: str, encoder: str | None, roles: Roles, reading: ReadOptions, as_json: bool) -> None:
    """Show the classes and columns of DATA, and what may mislead a model."""
    from imbcore_inspect.display import show_findings
    from imbcore_inspect.findings import findings_of

    problem = imbcore_tables.read_problem(imbcore_tables.TableFile(data, reading), roles)
    findings = findings_of(problem, encoder)
    if as_json:
        imbcore.cli.terminal.show_json(findings)
    else:
        imbcore_tables.show_problem(problem)
        show_findings(findings)
