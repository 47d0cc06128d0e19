import inspect
import textwrap

import click

from imbcore.cli.options import completing
from imbcore.errors import with_article
from imbcore.registry import COMPONENT_KINDS, registry

WIDTH = 100


@click.command()
@click.argument("name", shell_complete=completing(*COMPONENT_KINDS))
def describe(name: str) -> None:
    """Explain a component and its parameters."""
    from imbcore.components.parameters import parameters_of
    from imbcore.components.specs import spelled

    kind = registry.require_kind(name)
    declared = registry.get(kind, name)
    click.secho(
        f"{name}: {with_article(kind)} ({declared.__module__.partition('.')[0]}.{declared.__name__})", bold=True
    )
    click.echo("\n" + inspect.cleandoc(declared.__doc__ or ""))
    if citation := getattr(declared, "citation", ""):
        click.echo("\n" + textwrap.fill(citation, WIDTH))
    if kind == "encoder":
        labels = ", and uses the labels" if declared.uses_labels else ""
        click.echo(f"\nIt takes {', '.join(declared.takes)}{labels}.")
    click.secho(f"\nParameters, given as {name}:NAME=VALUE,NAME=VALUE", bold=True)
    for parameter in parameters_of(declared):
        click.echo(f"  {parameter.name}={spelled(parameter.default)}")
        explanation = f"{parameter.help} Takes {parameter.constraint.description}."
        click.echo(textwrap.fill(explanation, WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6))
