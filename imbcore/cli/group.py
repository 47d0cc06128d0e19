"""The `imbcore` command. Nothing here imports scikit-learn or numba before a command needs them."""

import contextlib
import signal
import sys
import threading
from typing import Any

import click

from imbcore.cli.describe import describe
from imbcore.cli.listing import list_command
from imbcore.cli.plugin import plugin
from imbcore.cli.terminal import OUTPUT_ERROR, notices_shown, printable
from imbcore.errors import ImbcoreError, suggestion
from imbcore.registry import registry


class Commands(click.Group):
    """The core's commands and the plugins'. A user's mistake ends any of them with one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *registry.names("command")})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in registry.names("command"):
            return self.commands.get(cmd_name)
        try:
            command: click.Command = registry.get("command", cmd_name)
        except ImbcoreError as error:
            return _broken(cmd_name, error)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not (ctx.resilient_parsing or args[0].startswith("-") or args[0] in self.list_commands(ctx)):
            ctx.fail(f"There is no command {args[0]!r}. {suggestion(args[0], self.list_commands(ctx))}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with notices_shown():
                result = super().invoke(ctx)
            if failure := ctx.meta.get(OUTPUT_ERROR):
                raise ImbcoreError(f"Cannot write to standard output: {failure.strerror}.")
            return result
        except BrokenPipeError:
            raise
        except (ImbcoreError, OSError) as error:
            raise click.ClickException(printable(str(error), keep_lines=True)) from error
        except MemoryError as error:
            raise click.ClickException("There is not enough memory. Use fewer rows, or fewer --jobs.") from error


def _broken(name: str, error: ImbcoreError) -> click.Command:
    def fail(**_: Any) -> None:
        raise error

    settings = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, settings, fail, help="(Its plugin is broken. Run it to see why.)")


@click.group(
    "imbcore",
    cls=Commands,
    commands=[describe, list_command, plugin],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="imbcore")
def main() -> None:
    """Classify imbalanced data with samplers, selectors, encoders, learners and metrics, composed by name.

    \b
    imbcore pipeline --sampler sds --learner svm-vote
    imbcore pipeline churn.csv --save churn.imb
    imbcore predict churn.imb customers.csv --output scored.csv
    """
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    if threading.current_thread() is threading.main_thread():
        # As an exit, so that a half-written temporary file is removed.
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))
