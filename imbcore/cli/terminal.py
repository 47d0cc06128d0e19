"""Results go to standard output, and notices and progress to standard error. Users' text stays text."""

import contextlib
import json
import os
import sys
import threading
import time
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

from imbcore.errors import Notice

OUTPUT_ERROR = "imbcore.output_error"
QUIET_SECONDS = 2.0
"""Work that ends sooner shows no progress."""


def printable(value: object, keep_lines: bool = False) -> str:
    """With escapes for the characters that would steer a terminal or turn the text around."""
    return "".join(
        character.encode("unicode_escape").decode()
        if (unicodedata.category(character) == "Cc" and not (keep_lines and character == "\n"))
        or unicodedata.bidirectional(character) in ("LRE", "RLE", "LRO", "RLO", "LRI", "RLI", "FSI")
        else character
        for character in str(value)
    )


def show(text: str = "") -> None:
    """A line of the result."""
    _print(printable(text))


def tell(text: str) -> None:
    """A line about the run, rather than a result."""
    with contextlib.suppress(OSError):
        click.echo(printable(text), file=sys.stderr)


def show_json(document: object) -> None:
    """The result for programs."""
    _print(json.dumps(document, indent=2))


def show_data(text: str) -> None:
    """Rows for another program, in UTF-8 whatever the locale. On a terminal they cannot steer it."""
    if sys.stdout.isatty():
        click.echo(printable(text, keep_lines=True), nl=False)
    else:
        click.echo(text.encode(), nl=False)


def _print(text: str) -> None:
    """If standard output fails, as it does once `head` has had enough, the command still writes its files."""
    try:
        click.echo(text)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError) and (context := click.get_current_context(silent=True)):
            context.meta[OUTPUT_ERROR] = error


def show_table(header: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """A blank line and then aligned columns, the first `left` of them to the left. No cell is ever cut short."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    _print("")
    for line in lines:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [cell + pad if at < left else pad + cell for at, (cell, pad) in enumerate(zip(line, pads, strict=True))]
        _print(click.style("  ".join(cells).rstrip(), bold=line is lines[0]))


@contextlib.contextmanager
def notices_shown() -> Iterator[None]:
    """Print each distinct notice or warning once, as a plain line."""
    shown: set[str] = set()

    def once(message: object, category: type[Warning], *_: Any, **__: Any) -> None:
        text = " ".join(str(message).split("\n\n")[0].split())
        if text not in shown:
            shown.add(text)
            tell(f"{'Note' if issubclass(category, Notice) else 'Warning'}: {text}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", Notice)
        warnings.showwarning = once
        yield


@contextlib.contextmanager
def progress(unit: str) -> Iterator[Callable[[int], None]]:
    """A function to call, with the total, as each piece of work ends. A terminal gets a bar, and a log gets lines.

    Whatever a library prints meanwhile goes to standard error, and so cannot spoil the result.
    """
    started, done = time.monotonic(), 0
    bar = _bar(unit) if sys.stderr.isatty() else contextlib.nullcontext()
    with contextlib.redirect_stdout(sys.stderr), bar as update:
        last_line = started

        def advance(total: int) -> None:
            nonlocal done, last_line
            done += 1
            if update:
                update(done, total)
            elif time.monotonic() - last_line > QUIET_SECONDS:
                last_line = time.monotonic()
                tell(f"{done} of {total} {unit} done in {last_line - started:.0f} s")

        yield advance


@contextlib.contextmanager
def _bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    from rich import console, progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), unit, progress.TimeElapsedColumn())
    bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(unit, total=None)
    delay = threading.Timer(QUIET_SECONDS / 4, bar.start)
    delay.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        delay.cancel()
        delay.join()
        bar.stop()
