import click

import imbcore
from imbcore import ReadOptions, Roles, options


@click.command()
@click.argument("data", type=options.INPUT)
@options.role_options
@options.reading_options
@options.json_option
def inspect(data: str, roles: Roles, reading: ReadOptions, as_json: bool) -> None:
    """Show the classes and columns of DATA, and what may mislead a model."""
    from imbcore_inspect.display import show_findings
    from imbcore_inspect.findings import findings_of

    problem = imbcore.read_problem(imbcore.TableFile(data, reading), roles)
    findings = findings_of(problem)
    if as_json:
        imbcore.terminal.show_json(findings)
    else:
        imbcore.show_problem(problem)
        show_findings(findings)


@imbcore.hookimpl
def imbcore_commands() -> list[click.Command]:
    return [inspect]
