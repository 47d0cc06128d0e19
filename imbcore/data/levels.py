"""The levels of a category, by name."""

from typing import Any

from imbcore.arrays import Array
from imbcore.data.tables import Column

MISSING_LEVEL = ""


def level_name(level: Any) -> str:
    """One spelling for a value, whichever container holds it: a missing value turns 7 into 7.0 in pandas."""
    if level is None:
        return MISSING_LEVEL
    if isinstance(level, float) and level.is_integer():
        return str(int(level))
    return str(level)


def named_levels(column: Column) -> tuple[Array, list[str]]:
    """Each row's position in a list of names, and that list. The missing value's name is empty."""
    if "named_levels" not in vars(column):  # Typing, the search for identifiers and the schema each ask.
        codes, levels = column.factorised()
        vars(column)["named_levels"] = codes, [level_name(level) for level in levels]
    named: tuple[Array, list[str]] = vars(column)["named_levels"]
    return named
