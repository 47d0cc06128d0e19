"""Columns that are no features: those that name a row or the person that it is of, and those that never vary."""

import functools
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from imbcore import Array, notice
from imbcore.data import SYNTHETIC_MARK, Column, Kind, is_free_text, leaves_a_past, named_levels
from imbcore.errors import listing
from imbcore_tables.names import name_words

GLUED_ID = re.compile(r"(cust(omer)?|client|user|patient|passenger|member|employee|order|account|row|record)id")
NUMBERING = re.compile(r"(number|num|nr|\bno|code|key|serial|account)$")
STORED_INDEX = re.compile(r"|unnamed: \d+|__index_level_\d+__")
ROW_NUMBER = re.compile(r"index|idx|level_0|_c0|row([ _]?(nr|no|number|names))?|#")
PROVENANCE = (SYNTHETIC_MARK, "source_row", "parent_rows")
FEWEST_ROWS = 30
"""In fewer rows than this, any column may be all different by chance."""
NEARLY_ALL, LONGEST_NAME = 0.9, 30
FEWEST_ENTITIES, MOST_ROWS_OF_ENTITY, DEPENDENT = 20, 30, 0.75


class NoFeatures(NamedTuple):
    """Positions of columns."""

    identifiers: list[int]
    constants: list[int]
    texts: list[int]
    """Short texts, such as names. They tell rows apart too, but their words are learnt from."""


@functools.lru_cache(maxsize=10_000)
def is_named_as_identifier(name: str) -> bool:
    words = name_words(name) or [""]
    return bool({words[0], words[-1]} & {"id", "uuid", "guid", "identifier"} or GLUED_ID.fullmatch("".join(words)))


def no_features(columns: Sequence[Column], names: Sequence[str], y: Array, keep: Collection[str]) -> NoFeatures:
    kept, identifiers, constants, texts = set(map(str, keep)), [], [], []
    n_blank = next((at for at, name in enumerate(names) if name != f"column_{at + 1}"), 0)  # As a reader names them.
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name in kept:
            continue
        if name.removeprefix("input_") in PROVENANCE and SYNTHETIC_MARK in names:
            identifiers.append(index)
        elif _is_constant(column):
            constants.append(index)
        elif STORED_INDEX.fullmatch(name.lower()) and (index < 3 or name.startswith("__")):
            identifiers.append(index)
        elif (index < n_blank < 3 or not _has_few_levels(column)) and (codes := _codes(column)) is not None:
            names_rows = index < n_blank < 3 or _names_rows(name, column, codes, is_first=index == 0)
            if names_rows and is_text(column) and not is_named_as_identifier(name):
                if _are_names(column):
                    texts.append(index)
            elif names_rows or _names_entities(name, codes, y, columns, index):
                identifiers.append(index)
    if len(identifiers) + len(constants) == len(names):
        return NoFeatures([], [], [])
    return NoFeatures(identifiers, constants, texts if len(names) > 1 else [])


def notice_left_out(found: NoFeatures, names: Sequence[str], option: str) -> None:
    for positions, what in ((found.identifiers, "an identifier"), (found.constants, "constant")):
        if positions:
            notice(f"Left out as {what}: {listing(repr(names[at]) for at in positions)}. Undo with {option}.")


def _is_constant(column: Column) -> bool:
    if column.kind == Kind.CATEGORY:
        codes = named_levels(column)[0]
        return bool(codes[0] == codes[-1] and np.ptp(codes) == 0)
    values, missing = column.stored()
    if not missing[0] and values[0] != values[-1]:
        return False
    return bool(missing.all() or (not missing.any() and (values == values[0]).all()))


def is_text(column: Column) -> bool:
    if column.kind != Kind.CATEGORY:
        return False
    codes, names = named_levels(column)
    return is_free_text(names, np.bincount(codes))


def _are_names(column: Column) -> bool:
    names = named_levels(column)[1]
    return bool(np.median([len(name) for name in names[:1000]]) <= LONGEST_NAME)


def nearly_all_differ(column: Column) -> bool:
    """As a category, such a column could tell nothing of later rows."""
    if column.kind != Kind.CATEGORY or _has_few_levels(column):
        return False
    codes = _codes(column)
    assert codes is not None
    counts = np.bincount(codes[codes >= 0], minlength=1)
    return bool(counts.sum() >= FEWEST_ROWS and np.count_nonzero(counts) > NEARLY_ALL * counts.sum())


def _has_few_levels(column: Column) -> bool:
    """Too few to name rows or entities."""
    if column.kind != Kind.CATEGORY:
        return False
    codes, names = named_levels(column)
    return len(names) < min(FEWEST_ENTITIES, len(codes) / 2)


def is_whole(column: Column) -> bool:
    if column.kind != Kind.FLOAT:
        return column.kind == Kind.INTEGER
    values, missing = column.stored()
    return bool((missing[0] or float(values[0]).is_integer()) and (missing | (values == np.floor(values))).all())


def _codes(column: Column) -> Array | None:
    """For a category or whole numbers, the number of each row's value, or -1 where it has none."""
    if column.kind == Kind.CATEGORY:
        codes, names = named_levels(column)
        return np.where(np.array(list(map(bool, names)))[codes], codes, -1)
    if not is_whole(column):
        return None
    values, missing = column.stored()
    codes = np.full(len(values), -1)
    present = values[~missing]
    if float(present.max()) - float(present.min()) < len(values):  # Counting is quicker than sorting.
        offsets = (present.astype(np.int64) - present.min().astype(np.int64)).astype(np.intp)
        codes[~missing] = (np.cumsum(np.bincount(offsets) > 0) - 1)[offsets]
    else:
        codes[~missing] = np.unique(present, return_inverse=True)[1]
    return codes


def _names_rows(name: str, column: Column, codes: Array, is_first: bool) -> bool:
    """Amounts are often all different too. So the values must be what chance would not give, or the name must agree."""
    counts = np.bincount(codes[codes >= 0], minlength=1)
    n_rows, share = counts.sum(), np.count_nonzero(counts) / max(1, counts.sum())
    is_id, is_row_number = is_named_as_identifier(name), ROW_NUMBER.fullmatch(name.lower())
    if share < 0.5 or (n_rows < FEWEST_ROWS and not (is_id or is_row_number)):
        return False
    if column.kind == Kind.CATEGORY:
        return bool(share > NEARLY_ALL)
    values, missing = column.stored()
    distinct = np.unique(values[~missing])
    if share == 1 and (is_id or is_row_number):
        return bool(distinct[0] >= 0)
    if is_row_number:  # The rows of several files are each numbered from the start.
        return bool(0 <= distinct[0] <= distinct[-1] / 50)
    # At this density, so many values would have met by chance. Numbers that are issued never do.
    gaps = np.diff(distinct).astype(np.float64)
    gaps /= np.gcd.reduce(gaps.clip(max=2**53).astype(np.int64))
    expected_ties = np.sum(2 / np.convolve(gaps, np.ones(5), "valid"))
    if expected_ties > 10 + 30 * (n_rows - len(distinct)):
        return True
    first, lower, median, upper, last = np.quantile(distinct.astype(np.float64), [0, 0.25, 0.5, 0.75, 1])
    is_even = upper - lower > 0.4 * (last - first)  # Amounts thin out towards their ends.
    is_numbering = NUMBERING.search(" ".join(name_words(name))) or (is_first and re.fullmatch(r"(column_)?\d+", name))
    return bool(share > 0.85 and first >= 10_000 and (is_id or (is_numbering and (is_even or median >= 1e6))))


def _label_variation(codes: Array, y: Array) -> float:
    """How much the label varies among rows that share a value, at most, if 1 is what chance would give."""
    codes, y = codes[codes >= 0], y[codes >= 0]
    sizes = np.bincount(codes, minlength=1)
    if np.count_nonzero(sizes) < FEWEST_ENTITIES or sizes[sizes > 1].sum() < len(y) / 10 or np.ptp(y) == 0:
        return 1.0
    is_largest = y == np.bincount(y).argmax()
    by_chance = 2 * np.var(is_largest) * (len(y) - np.count_nonzero(sizes))
    disagreements = by_chance * _share_within(codes, is_largest)
    return float((disagreements + 3 * np.sqrt(disagreements + 1)) / by_chance)


def _names_entities(name: str, codes: Array, y: Array, columns: Sequence[Column], own: int) -> bool:
    """A strong feature sorts the classes too. But an entity has one label, or a few rows that are alike."""
    variation, is_named, is_known = _label_variation(codes, y), is_named_as_identifier(name), codes >= 0
    if variation > DEPENDENT:
        return False
    has_few_rows = is_known.sum() <= MOST_ROWS_OF_ENTITY * np.count_nonzero(np.bincount(codes[is_known]))
    if is_named and variation < (0.4 if has_few_rows else 0.08):
        return True
    others = [column for index, column in enumerate(columns) if index != own and column.kind <= Kind.INTEGER][:30]
    shares = [_share_within(codes[is_known], np.nan_to_num(column.numbers()[is_known])) for column in others]
    if is_named:
        if not (are_alike := has_few_rows and bool(shares) and np.median(shares) < 0.5):
            notice(f"Rows share values of {name!r}. If they are of one person or thing, group by it (--group).")
        return bool(are_alike)
    # The next value of a quantity, such as an age, has much the same rows. The next person has others.
    is_quantity = (
        columns[own].kind != Kind.CATEGORY
        and _label_variation(np.where(is_known, codes // 2, -1), y) < variation + 0.15
    )
    return has_few_rows and not is_quantity and len(shares) > 1 and bool(np.quantile(shares, 0.8) < 0.2)


def _share_within(codes: Array, values: Array) -> float:
    """The variance among the rows of one code, as a share of that among all rows."""
    sizes = np.bincount(codes)
    gaps = values - (np.bincount(codes, values) / np.maximum(sizes, 1))[codes]
    within = gaps @ gaps / (len(codes) - np.count_nonzero(sizes))
    return float(within / variance) if (variance := np.var(values)) > 0 else 1.0


def entities_of(identifiers: Mapping[str, Column], y: Array, times: Any = None) -> Array | None:
    """Each row's group, if one of these identifiers names people or things. A row that has none is alone."""
    numbered = {name: _codes(column) for name, column in identifiers.items() if not _is_constant(column)}
    found = {
        name: codes for name, codes in numbered.items() if codes is not None and _label_variation(codes, y) <= DEPENDENT
    }
    # Of nested entities, such as patients and their visits, the fewest keep the others whole.
    for name in sorted(found, key=lambda name: len(np.unique(found[name]))):
        groups = np.where(found[name] < 0, found[name].max() + 1 + np.arange(len(y)), found[name])
        if leaves_a_past(groups, times):
            notice(
                f"Rows that share a value of {name!r} tend to share their label, so they stay together in every split."
            )
            return groups
    return None
