"""A column cut into a few named parts: bands of numbers or dates, or the commonest levels."""

import itertools
from typing import Self

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.data.schema import Content, TypedRows
from imbcore.errors import ImbcoreError

N_BANDS, MOST_VALUES, MOST_LEVELS = 5, 8, 20
MISSING, OTHER = "(missing)", "(other)"


def spelt(value: float, content: Content = "numbers") -> str:
    """A cell that is no category, as people write it. It reads back as the same value.

    Examples
    --------
    >>> imbcore.data.spelt(12.0), imbcore.data.spelt(19_000.0, "dates")
    ('12', '2022-01-08')
    """
    if np.isnan(value):
        return MISSING
    seconds = round(value * 86_400) if content != "numbers" else 0
    if content == "dates":
        return str(np.datetime64(seconds, "s")).replace("T", " ").removesuffix(" 00:00:00")
    if content == "durations":
        return f"{'-' * (seconds < 0)}{abs(seconds) // 3600}:{abs(seconds) // 60 % 60:02}:{abs(seconds) % 60:02}"
    return repr(float(value)).removesuffix(".0")


def round_edges(values: Array, n_bands: int, content: Content = "numbers") -> Array:
    """The least value of each band but the first. Bands have about as many rows, and their edges few digits.

    Examples
    --------
    >>> imbcore.data.round_edges(np.linspace(0, 99.7, 500), 4).tolist()
    [25.0, 50.0, 75.0]
    """
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.empty(0)
    slack, edges = len(ordered) // (8 * n_bands), []
    for rank in np.arange(1, n_bands) * len(ordered) // n_bands:
        # A value that many rows share, such as 0, ends its band.
        rank = rank if ordered[rank] > ordered[0] else np.searchsorted(ordered, ordered[0], "right")
        if rank < len(ordered):
            low, high = ordered[max(0, rank - slack)], ordered[min(rank + slack, len(ordered) - 1)]
            edges.append(_roundest(ordered[rank], max(low, np.nextafter(ordered[0], np.inf)), high, content))
    return np.unique(edges)


def _roundest(value: float, low: float, high: float, content: Content) -> float:
    if content != "numbers":
        candidates = [round(value * per_day) / per_day for per_day in (1, 24, 1440)]
        return next((it for it in candidates if low <= it <= high), float(np.floor(value * 86_400)) / 86_400)
    candidates = [float(f"{value:.{digits}g}") for digits in range(1, 16)]
    return next((it for it in candidates if low <= it <= high), float(value))


def band_names(edges: Array, content: Content = "numbers") -> list[str]:
    """A band holds its lower edge, and not its upper one."""
    names = [spelt(edge, content) for edge in edges]
    if not names:
        return ["any value"]
    first, last = ("before {}", "from {}") if content == "dates" else ("under {}", "{} and over")
    return [
        first.format(names[0]),
        *(f"{a} to under {b}" for a, b in itertools.pairwise(names)),
        last.format(names[-1]),
    ]


@attrs.frozen(eq=False)
class Bands:
    """The segments of one column. The last two `names` are for other values and for missing ones."""

    names: list[str]
    edges: Array | None = None
    """None if each segment is one value."""

    @classmethod
    def of(cls, rows: TypedRows, index: int = 0) -> Self:
        values, content = rows.values(index), rows.schema.content(index)
        if content == "text":
            raise ImbcoreError(f"Column {rows.column_names()[index]!r} is free text, which has no segments.")
        if content == "categories":
            levels, counts = np.unique(values[values != None].astype(str), return_counts=True)  # noqa: E711
            return cls([*levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]].tolist(), OTHER, MISSING])
        if len(distinct := np.unique(values[~np.isnan(values)])) <= MOST_VALUES:
            return cls([*(spelt(value, content) for value in distinct), OTHER, MISSING])
        edges = round_edges(values, N_BANDS, content)
        return cls([*band_names(edges, content), OTHER, MISSING], edges)

    def with_levels_of(self, rows: TypedRows, index: int = 0) -> Self:
        """While there is room, the values that a later batch brings get segments of their own too."""
        if self.edges is not None or (later := self.of(rows, index)).edges is not None:
            return self
        return type(self)([*list(dict.fromkeys([*self.names[:-2], *later.names[:-2]]))[:MOST_LEVELS], OTHER, MISSING])

    def codes(self, rows: TypedRows, index: int = 0) -> Array:
        """The position of each row's segment among `names`."""
        cells, content = rows.cells[:, index], rows.schema.content(index)
        if self.edges is not None and index not in rows.schema.levels:
            return np.where(np.isnan(cells), len(self.names) - 1, np.searchsorted(self.edges, cells, "right"))
        values, places = rows.distinct_values(index)
        names = [(it or MISSING) if index in rows.schema.levels else spelt(it, content) for it in values.tolist()]
        codes = {name: code for code, name in enumerate(self.names)}
        return np.array([codes.get(name, len(self.names) - 2) for name in names])[places]
