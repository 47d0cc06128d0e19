"""The units to compare, and the checks that each of them has a score."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from imbcore import Array, ImbcoreError, notice
from imbcore.errors import listing
from imbcore_dea.settings import Settings

UNITS_PER_MEASURE = 3
"""The customary least number of units for each input and output."""
MAGNITUDES = (1e-70, 1e70)
"""Within these, ratios of values and their products stay finite."""


@attrs.frozen(eq=False, kw_only=True)
class Units:
    values: Array
    """A row per unit: its inputs and then its outputs, with NaN for what is missing."""
    names: Sequence[object]
    n_inputs: int
    keys: Sequence[tuple[object, Sequence[object]]]
    """The name and the values of each column to group by, with None for what is missing."""
    place: Callable[[int], str]
    """Names a row in messages."""

    def check(self, settings: Settings) -> None:
        values, sizes = self.values, np.abs(self.values)
        self._refuse_cells(np.isnan(values), "no value", "Fill it in, or remove the row.")
        self._refuse_cells(
            values < 0, "the negative value {:g}", "Inputs and outputs must be 0 or more. Mend or remove the row."
        )
        is_extreme = (sizes > MAGNITUDES[1]) | ((sizes < MAGNITUDES[0]) & (sizes > 0))
        self._refuse_cells(is_extreme, "the impossible value {:g}", "Mend or remove the row.")
        if settings.returns == "constant" or settings.orientation == "input":
            self._refuse_all_zeros(slice(self.n_inputs), side="input", other_side="output")
        if settings.returns == "constant" or settings.orientation == "output":
            self._refuse_all_zeros(slice(self.n_inputs, None), side="output", other_side="input")

    def groups(self) -> list[Array]:
        """The rows that share each frontier."""
        for name, column in self.keys:
            if (is_missing := np.array([value is None for value in column])).any():
                raise ImbcoreError(
                    f"Column {name!r} has no value in {self._first(is_missing)}, which is then in no group. "
                    f"Fill it in, or remove the row."
                )
        members: dict[tuple[object, ...], list[int]] = {}
        for row in range(len(self.values)):
            members.setdefault(tuple(column[row] for _, column in self.keys), []).append(row)
        fewest = UNITS_PER_MEASURE * len(self.names)
        if small := ["/".join(map(str, key)) for key, rows in members.items() if len(rows) < fewest]:
            where = f"these groups: {listing(small)}" if self.keys else "the table"
            notice(f"With few peers, units look efficient by default. There are fewer than {fewest} in {where}.")
        return [np.array(rows) for rows in members.values()]

    def note_ties(self, groups: Sequence[Array], settings: Settings) -> None:
        """Under variable returns, a unit with the least of an input or the most of an output cannot score below 1."""
        if settings.returns != "variable":
            return
        shrinks = settings.orientation == "input"
        for column in range(self.n_inputs) if shrinks else range(self.n_inputs, len(self.names)):
            tied = 0
            for values in (self.values[rows, column] for rows in groups):
                best = values.min() if shrinks else values.max()
                tied += int(np.isclose(values, best, rtol=1e-6, atol=0).sum()) if best else 0
            if tied - len(groups) > max(5, 0.1 * len(self.values)):
                notice(
                    f"{tied:,} units share the {'least' if shrinks else 'most'} {self.names[column]!r}, which alone "
                    f"makes them look efficient. Constant returns or the other orientation would tell them apart."
                )

    def _refuse_cells(self, is_wrong: Array, what: str, remedy: str) -> None:
        if is_wrong.any():
            row, column = np.argwhere(is_wrong)[0].tolist()
            found = f"Column {self.names[column]!r} has {what.format(self.values[row, column])}"
            raise ImbcoreError(f"{found} in {self._first(is_wrong[:, column])}. {remedy}")

    def _refuse_all_zeros(self, columns: slice, side: str, other_side: str) -> None:
        if (is_idle := self.values[:, columns].sum(axis=1) == 0).any():
            raise ImbcoreError(
                f"Every {side} ({listing(map(repr, self.names[columns]))}) is 0 in {self._first(is_idle)}, so it "
                f"has no score. Remove the row, or use variable returns and the {other_side} orientation."
            )

    def _first(self, is_wrong: Array) -> str:
        first, *others = np.flatnonzero(is_wrong).tolist()
        return self.place(first) + (f" (and {len(others):,} more)" if others else "")
