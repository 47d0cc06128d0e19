"""When two spellings are the same name or the same word."""

import functools
import re
import unicodedata
from collections.abc import Sequence

from imbcore import ImbcoreError
from imbcore.errors import suggestion


def word_key(word: str) -> str:
    """Equal for words that differ in letter case, spacing, Unicode form, a final full stop or a final `.0`."""
    folded = " ".join(unicodedata.normalize("NFKC", word).replace("\0", " ").casefold().split())
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", folded)


def name_key(name: str) -> str:
    """Equal for `MonthlyCharges`, `monthly_charges` and `Monthly Charges`."""
    return re.sub(r"[\s_.-]+", "", word_key(name)) or name


@functools.lru_cache(maxsize=10_000)
def name_words(name: str) -> list[str]:
    """`customerID` is `customer`, `id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.casefold())


def match_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """For each wanted column, its position: under that very name, or else under the one that differs only in style."""
    exact = {name: position for position, name in enumerate(names)}
    alike: dict[str, list[int]] = {}
    if not exact.keys() >= (taken := set(wanted)):
        for position, name in enumerate(names):
            if name not in taken:
                alike.setdefault(name_key(name), []).append(position)
    found = ([exact[name]] if name in exact else alike.get(name_key(name), []) for name in wanted)
    return [positions[0] if len(positions) == 1 else None for positions in found]


def find_column(wanted: str, names: Sequence[str]) -> str:
    """The column that a user means by a name, or by a position counted from 1."""
    [position] = match_names([wanted], names)
    if position is None and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        position = int(wanted) - 1
    if position is None:
        raise ImbcoreError(f"There is no column {wanted!r}. {suggestion(wanted, names)}")
    return names[position]
