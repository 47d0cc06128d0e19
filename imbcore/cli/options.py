"""Options that several commands share. Each group reaches its command as one argument."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import click

from imbcore.errors import ImbcoreError
from imbcore.registry import registry

Command = Callable[..., Any]
INPUT = click.Path(readable=False)
"""A shell completes it as a file. It may also be a source such as openml:61, so the reader checks it."""
OUTPUT = click.Path(path_type=Path)


def gathered(argument: str, into: type, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """A decorator that adds the options, and passes their values as one attrs object."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**params: Any) -> Any:
            fields = {field.name: params.pop(field.name) for field in attrs.fields(into) if field.name in params}
            return command(**params, **{argument: into(**fields)})

        decorated: Command = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def completing(*kinds: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Shell completion of the names of these kinds of component, also after the + of a method."""

    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
        done, plus, begun = typed.rpartition("+")
        return [done + plus + name for kind in kinds for name in registry.names(kind) if name.startswith(begun)]

    return complete


def spec_option(kind: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """An option whose value is a SPEC."""
    settings = {"metavar": "SPEC", "shell_complete": completing(kind), **settings}
    return click.option(*(names or [f"--{kind}"]), **settings)


seed_option = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="The seed.")
jobs_option = click.option("--jobs", type=click.IntRange(-1), help="The most cores to use.  [default: all]")
report_option = click.option("--report", type=OUTPUT, metavar="PAGE.html", help="Write a page of results and plots.")
split_copies_option = click.option(
    "--split-copies", is_flag=True, help="Let copies of a row fall on both sides of a split."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class ComposingCommand(click.Command):
    """A command with `--selector` and `--sampler`, which reach it as `stages`, in the order typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        rest = super().parse_args(ctx, args)
        values = {kind: list(ctx.params.pop(kind, None) or ()) for kind in ("selector", "sampler")}
        kinds = [kind for kind in typed if kind in values]
        if kinds == ["sampler", "selector"]:  # There is no doubt which sampler it is for.
            kinds.reverse()
        ctx.params["stages"] = [(kind, values[kind].pop(0)) for kind in kinds if values[kind]]
        return rest


def stage_options(command: Command) -> Command:
    """Add `--selector` and `--sampler` to a `ComposingCommand`."""
    selector = spec_option("selector", multiple=True, help="Says which rows matter to the sampler that follows.")
    return selector(spec_option("sampler", multiple=True, help="Adds or removes rows. Repeat it for a chain.")(command))


def stage_specs(stages: list[tuple[str, str]]) -> list[Any]:
    """The stages as a pipeline's `sampler`, where a selector from a file or an import path must be an object."""
    from imbcore.components.factory import build
    from imbcore.components.specs import parse_spec

    specs = []
    for kind, spec in stages:
        name = parse_spec(spec)[0]
        if "." not in name:
            registry.get(kind, name)
        specs.append(build(kind, spec) if kind == "selector" and "." in name else spec)
    if stages and stages[-1][0] == "selector":
        raise ImbcoreError(f"--selector {stages[-1][1]} needs a --sampler after it, such as smote or random-under.")
    return specs
