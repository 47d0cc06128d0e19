"""What a user can choose, for the command and the function alike."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import attrs

from imbcore import ImbcoreError
from imbcore.errors import suggestion

Spread: TypeAlias = float | Mapping[Any, float]

CHOICES = {
    "returns": ("variable", "constant"),
    "orientation": ("input", "output"),
    "distribution": ("triangular", "uniform", "normal"),
}
DEFAULT_SPREAD = 0.1
OTHER_COLUMNS = "*"


@attrs.frozen(kw_only=True)
class Settings:
    returns: str = "variable"
    orientation: str = "input"
    draws: int = 100
    distribution: str = "triangular"
    spread: Spread = DEFAULT_SPREAD
    interval: float = 0.95
    cutoffs: Sequence[float] = (0.7, 0.9)

    def __attrs_post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise ImbcoreError(f"{name} cannot be {value!r}. {suggestion(value, choices)}")
        if not isinstance(self.draws, Integral) or self.draws < 0:
            raise ImbcoreError(f"draws must be a whole number, or 0 for plain DEA, not {self.draws!r}.")
        for spread in self.given_spreads.values():
            if not (isinstance(spread, Real) and 0 <= spread < 1):
                raise ImbcoreError(f"A spread is a share of the value, from 0 to below 1, such as 0.1, not {spread!r}.")
        if not _is_share(self.interval):
            raise ImbcoreError(f"interval is a share of the draws, such as 0.95, not {self.interval!r}.")
        cutoffs = self.cutoffs if hasattr(self.cutoffs, "__len__") else ()
        if not (len(cutoffs) == 2 and all(map(_is_share, cutoffs)) and cutoffs[0] < cutoffs[1]):
            raise ImbcoreError(
                f"cutoffs must be two rising scores above 0 and up to 1, such as 0.7 and 0.9, not {self.cutoffs!r}."
            )

    @property
    def given_spreads(self) -> Mapping[Any, float]:
        return self.spread if isinstance(self.spread, Mapping) else {OTHER_COLUMNS: self.spread}

    def spreads(self, columns: Sequence[object]) -> list[float]:
        given = self.given_spreads
        for name in given:
            if name not in (*columns, OTHER_COLUMNS):
                raise ImbcoreError(f"{name!r} has a spread, but is no input or output. {suggestion(name, columns)}")
        return [given.get(name, given.get(OTHER_COLUMNS, DEFAULT_SPREAD)) for name in columns]


def _is_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) <= 1


DEFAULT = Settings()
