"""Columns that say nothing of a row's class: those that name the row, and those that never vary."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from imbcore import notice
from imbcore.data import Column, Kind, named_levels
from imbcore.errors import listing
from imbcore_tables.names import name_words

SURE_WORDS = {"id", "uuid", "guid", "identifier"}
LIKELY_WORDS = {"number", "no", "nr", "num", "code", "key", "index", "serial", "row", "account"}
UNNAMED = re.compile(r"(column|unnamed|field|var|[vxcaf])?\W*_?\d*", re.IGNORECASE)
FEWEST_ROWS = 30
"""In fewer rows than this, any column may be all different by chance."""


def useless_columns(
    columns: Sequence[Column], names: Sequence[str] | None, keep: Collection[str], option: str
) -> tuple[list[int], list[int]]:
    """The identifiers and the constant columns, with a notice that names `option` as the way to keep them."""
    names = names or [str(index) for index in range(len(columns))]
    kept, identifiers, constants = set(map(str, keep)), [], []
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name not in kept:
            if _is_constant(column):
                constants.append(index)
            elif _is_identifier(name, column, is_first=index == 0):
                identifiers.append(index)
    if len(identifiers) + len(constants) == len(names):
        return [], []
    for found, what in ((identifiers, "an identifier"), (constants, "constant")):
        if found:
            notice(f"Left out as {what}: {listing(repr(names[index]) for index in found)}. Undo with {option}.")
    return identifiers, constants


def _is_constant(column: Column) -> bool:
    if column.kind == Kind.CATEGORY:
        return bool(np.ptp(named_levels(column)[0]) == 0)
    values, missing = column.stored()
    return bool(missing.all() or (not missing.any() and (values == values[0]).all()))


def is_named_as_identifier(name: str) -> bool:
    words = name_words(name) or [""]
    return bool({words[0], words[-1]} & SURE_WORDS) or (len(words) == 1 and _ends_in_id(words[0]))


def _is_identifier(name: str, column: Column, is_first: bool) -> bool:
    """Uniqueness alone cannot tell, since amounts are unique too. The name or the run of the values must agree."""
    if column.kind == Kind.CATEGORY or is_named_as_identifier(name):
        codes, levels = named_levels(column)
        counts = np.bincount(codes, minlength=len(levels))[list(map(bool, levels))]
        n_rows, n_distinct = int(counts.sum()), int(np.count_nonzero(counts))
        if not is_named_as_identifier(name):
            return n_distinct > 0.9 * n_rows and n_rows >= FEWEST_ROWS
        if n_distinct > FEWEST_ROWS and n_distinct < 0.8 * n_rows:
            notice(f"Rows share values of {name!r}. If they are of one person or thing, group by it (--group).")
        is_measure = column.kind == Kind.FLOAT and any("." in level for level in levels)
        return not is_measure and (n_distinct > FEWEST_ROWS or n_distinct > n_rows / 2)
    if column.kind > Kind.INTEGER:
        return False
    values, missing = column.stored()
    values = values[~missing]
    if values.dtype.kind == "f" and (values != np.floor(values)).any():
        return False
    if len(values) < FEWEST_ROWS:
        return False
    share, words = len(np.unique(values)) / len(values), name_words(name) or [""]
    counts_rows = share == 1 and float(values.max()) - float(values.min()) < 2 * len(values)
    leads_unnamed = is_first and bool(UNNAMED.fullmatch(name)) and values.min() >= 10_000
    return bool(counts_rows or (share > 0.85 and (words[-1] in LIKELY_WORDS or leads_unnamed)))


def _ends_in_id(word: str) -> bool:
    """As `CUSTOMERID` does, but not `acid` or `paid`."""
    return bool(
        re.fullmatch(r"(cust(omer)?|client|user|patient|passenger|member|employee|order|account|row|record)id", word)
    )
