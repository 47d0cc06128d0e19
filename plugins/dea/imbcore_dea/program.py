"""The envelopment program on HiGHS.

A unit is a column `a = (-inputs, outputs)`, with a final 1 under variable returns. Its orientation splits it into a
`moving` part and a `fixed` part, and its program finds the best radius t for which some weights >= 0 give

    sum(weight[j] * a[j]) >= fixed + t * moving        (with equality in the row of ones)

The score is the least t when inputs move, and one over the greatest t when outputs do.
"""

import attrs
import highspy
import numpy as np

from imbcore import Array

TOLERANCE = 1e-10
NOISE = 1e-13
"""Relative differences that rounding alone can make."""
OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "simplex_scale_strategy": 0,  # The units come scaled, and the tolerances should hold for them.
    "simplex_dual_edge_weight_strategy": 0,  # Steepest edges do not pay over a few pivots.
    "primal_feasibility_tolerance": TOLERANCE,
    "dual_feasibility_tolerance": TOLERANCE,
    "small_matrix_value": 1e-12,
    "simplex_iteration_limit": 10_000,
}


@attrs.frozen
class Shape:
    """What the rows of a program stand for."""

    n_inputs: int
    n_outputs: int
    is_convex: bool
    """Whether the weights sum to 1, as under variable returns."""
    shrinks_inputs: bool

    @property
    def n_measures(self) -> int:
        return self.n_inputs + self.n_outputs

    @property
    def n_rows(self) -> int:
        return self.n_measures + 1 if self.is_convex else self.n_measures

    @property
    def moving_rows(self) -> range:
        return range(self.n_inputs) if self.shrinks_inputs else range(self.n_inputs, self.n_measures)

    def moving(self, units: Array) -> Array:
        part, rows = np.zeros_like(units), self.moving_rows
        part[rows.start : rows.stop] = units[rows.start : rows.stop]
        return part

    def scores(self, radii: Array) -> Array:
        return radii if self.shrinks_inputs else 1 / radii


class Program:
    """One HiGHS model, which keeps its peers and its basis from unit to unit. Its first column is the radius."""

    def __init__(self, shape: Shape) -> None:
        self.shape, self.highs = shape, highspy.Highs()
        for option in OPTIONS.items():
            self.highs.setOptionValue(*option)
        self.rows = np.arange(shape.n_rows, dtype=np.int32)
        none, zeros = self.rows[:0], np.zeros(shape.n_rows)
        self.highs.addRows(shape.n_rows, zeros, zeros, 0, none, none, zeros[:0])
        self.highs.addCol(1.0 if shape.shrinks_inputs else -1.0, -np.inf, np.inf, 0, none, zeros[:0])

    def add_peer(self, unit: Array) -> bool:
        """False if HiGHS refuses its values as too large."""
        status = self.highs.addCol(0.0, 0.0, np.inf, len(unit), self.rows, np.ascontiguousarray(unit))
        return bool(status != highspy.HighsStatus.kError)

    def aim_at(self, unit: Array) -> None:
        moving_rows, n_measures = self.shape.moving_rows, self.shape.n_measures
        for row, value in enumerate(unit.tolist()):
            if row in moving_rows:
                self.highs.changeCoeff(row, 0, -value)
                value = 0.0
            self.highs.changeRowBounds(row, value, np.inf if row < n_measures else value)

    def solve(self) -> bool:
        self.highs.run()
        return bool(self.highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    def prices(self) -> Array:
        """The dual values: a price for each input and output, at which no peer makes a profit."""
        prices = np.array(self.highs.getSolution().row_dual)
        measured = prices[: self.shape.n_measures]
        measured[measured < 0] = 0
        return prices

    def basis(self) -> tuple[list[int], list[int]]:
        """The basic peers, numbered in the order in which they were added, and the rows that bind."""
        basic = self.highs.getBasicVariables()[1].tolist()
        return [at - 1 for at in basic if at > 0], [row for row in range(len(basic)) if -1 - row not in basic]
