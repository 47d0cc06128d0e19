"""When a value of a later table is a level of the training table, spelt otherwise."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

import numpy as np

from imbcore import Array
from imbcore.data import Column, ObjectColumn
from imbcore_tables.names import word_key

MISSING = frozenset({"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "<null>", "\\n"})
PADDING = " \t\r\n\0\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH SPACE}"
A_VALUE = "a value"
TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0", "y": "1", "n": "0", "t": "1", "f": "0"}


def missing_numbers(words: Iterable[str]) -> list[float]:
    """Those of the user's words for a missing value that are numbers, which may then be spelt in any way."""
    numbers = []
    for word in words:
        with contextlib.suppress(ValueError):
            numbers.append(float(word.replace(",", ".")))
    return numbers


def value_key(word: str) -> str:
    """Equal for what other programs make of a value: 501 of 00501, 1.5 of 1.50, and 1 of True."""
    key = word_key(word)
    if key.isdecimal():
        return key.lstrip("0") or "0"
    with contextlib.suppress(ValueError):
        return word_key(repr(float(key)))
    return TRUTHS.get(key, key)


class LevelSpellings:
    def __init__(self, levels: list[str]) -> None:
        self.levels, self.by_key = set(levels), dict[object, dict[str, list[str]]]()

    def level_for(self, name: str, missing: Collection[str]) -> str:
        """The one level that a name can stand for, or else the name itself. The missing value is the empty name."""
        word = name.strip(PADDING)
        if missing and value_key(word) in map(value_key, missing):
            return ""
        if name in self.levels or not word:
            return name if name in self.levels else ""
        for key in (str.strip, word_key, value_key):
            if len(alike := self._levels_by(key).get(key(word), [])) == 1:
                return alike[0]
        return "" if word.lower() in MISSING else name

    def _levels_by(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        if key not in self.by_key:
            found = defaultdict(list)
            for level in self.levels:
                found[key(level)].append(level)
            self.by_key[key] = found
        return self.by_key[key]


def level_reading(values: Column, other_words: Array | None, with_numbers: bool) -> Column:
    """A column of numbers or dates as a category: the words among them and, if asked for, the numbers themselves."""
    numbers = values.numbers()
    if with_numbers:
        distinct, codes = np.unique(numbers, return_inverse=True)
        names = ["" if number != number else _spelt(number) for number in distinct.tolist()]
    else:
        names, codes = [A_VALUE, ""], np.isnan(numbers).astype(np.intp)
    levels = np.array(names, object)[codes]
    return ObjectColumn(levels if other_words is None else np.where(other_words == "", levels, other_words))


def _spelt(number: float) -> str:
    """A code may have more digits than a measurement has true ones."""
    return str(int(number)) if abs(number) < 2**63 and number == int(number) else f"{number:.12g}"
