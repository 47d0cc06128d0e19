import click

from imbcore.cli.options import json_option
from imbcore.cli.terminal import show_json
from imbcore.errors import ImbcoreError, suggestion
from imbcore.registry import COMPONENT_KINDS, registry


@click.command("list")
@click.argument("kind", required=False)
@json_option
def list_command(kind: str | None, as_json: bool) -> None:
    """List the installed samplers, selectors, encoders, learners and metrics, or one KIND of them."""
    kinds = [kind.casefold().removesuffix("s")] if kind else COMPONENT_KINDS
    if kinds[0] not in (known := (*COMPONENT_KINDS, "format")):
        raise ImbcoreError(f"There is no kind {kind!r}. {suggestion(kind, (f'{name}s' for name in known))}")
    names = {f"{kind}s": registry.names(kind) for kind in kinds}
    if as_json:
        show_json(names)
    elif kind:
        click.echo("\n".join(*names.values()))
    else:
        for title, listed in names.items():
            click.secho(title, bold=True)
            click.echo(_in_columns(listed))
        click.echo("`imbcore describe NAME` explains one.")


def _in_columns(names: list[str], width: int = 78) -> str:
    step = 2 + max(map(len, names), default=0)
    across = max(1, width // step)
    rows = (names[start : start + across] for start in range(0, len(names), across))
    return "".join("  " + "".join(name.ljust(step) for name in row).rstrip() + "\n" for row in rows)
