"""The options by which a user says what a file and its columns are."""

from collections.abc import Callable
from typing import Any

import attrs
import click

from imbcore.cli.options import gathered
from imbcore_tables.formats import ReadOptions, Roles


def _separator(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(value or "", value)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise click.BadParameter("give one ASCII character other than a quote, or the word tab.")
    return separator


def _columns(name: str, *names: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, *names, metavar="COLUMNS", multiple=True, help=help)


reading_options = gathered(
    "reading",
    ReadOptions,
    _columns("--numeric", help="Columns that hold numbers."),
    _columns("--categorical", help="Columns of categories, taken as written."),
    _columns("--text", help="Columns of free text, if they do not look it."),
    click.option("--missing", metavar="TEXT", multiple=True, help="More text that means no value."),
    click.option("--encoding", default="utf-8", show_default=True, help="The text encoding."),
    click.option("--separator", metavar="CHAR", callback=_separator, help="The field separator, if not found rightly."),
    click.option("--header", type=click.IntRange(0), metavar="LINE", help="The line of column names; 0 if none."),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file leaves it open."),
    click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first", "year-first"]),
        help="The order in dates, where the file leaves it open.",
    ),
)
reading_options.__doc__ = "Add the options about a file, which reach the command as `reading`, a `ReadOptions`."
role_options = gathered(
    "roles",
    Roles,
    click.option("--target", metavar="COLUMN", help="The column to predict."),
    click.option("--positive", metavar="LABEL", help="The class of interest."),
    _columns("--drop", help="Columns to leave out of the features."),
    _columns("--keep", help="Columns to use although they look like identifiers or constants."),
    _columns("--id", "ids", help="Columns that identify a row."),
    click.option("--weight", metavar="COLUMN", help="Each row's weight."),
    click.option("--group", metavar="COLUMN", help="Rows of one group stay on one side of every split."),
    click.option("--time", metavar="COLUMN", help="Test each period after training on the past alone."),
)
role_options.__doc__ = "Add the options about columns, which reach the command as `roles`, a `Roles`."


def typed_data_options(about_columns_only: bool = False) -> list[str]:
    """The options about the data that this command was given, for a command that it suggests.

    `about_columns_only` leaves out those about the file's layout, which a file that imbcore wrote does not share.
    """
    names = {field.name for settings in (Roles, ReadOptions) for field in attrs.fields(settings)} | {"split_copies"}
    names -= {"encoding", "separator", "header", "sheet"} if about_columns_only else set()
    context, words = click.get_current_context(), []
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in names and context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            value = context.params[name]
            for item in value if isinstance(value, tuple) else [value]:
                words += [parameter.opts[0]] if item is True else [parameter.opts[0], str(item)]
    return words
