"""Plain DEA: each unit's radial distance to the frontier of them all.

One model serves all units, and holds only the peers that some solution has asked for. An optimal basis is a facet of
the frontier, so it also settles every other unit whose ray meets that facet. No score rests on the solver's absolute
tolerances: its prices and its weights are both checked, relative to the unit's own values, and a unit that
fails the check is solved exactly.
"""

import numpy as np

from imbcore import Array
from imbcore_dea.exact import exact_score
from imbcore_dea.program import NOISE, TOLERANCE, Program, Shape

ON_FRONTIER = 1 - 1e-9
NEAR = 1e-6
"""For screens that must lose nothing."""
MOST_CANCELLATION = 1e3


def frontier_scores(inputs: Array, outputs: Array, is_convex: bool, shrinks_inputs: bool) -> Array:
    """Scores in (0, 1], for a row per unit."""
    if len(inputs) == 1:
        return np.ones(1)
    # Under constant returns the orientations agree.
    shape = Shape(inputs.shape[1], outputs.shape[1], is_convex, shrinks_inputs or not is_convex)
    units = np.hstack([-inputs, outputs]).T
    typical = [np.median(row[row != 0]) if row.any() else 1 for row in units]
    units = np.ldexp(units, -np.frexp(typical)[1][:, None])  # Powers of two round nothing.
    units = np.vstack([units, np.ones(len(inputs))]) if is_convex else units / -units[: shape.n_inputs].min(axis=0)
    with np.errstate(all="ignore"):
        scores = _FacetSearch(np.ascontiguousarray(units), shape).run()
    return np.where(scores >= ON_FRONTIER, 1.0, scores)


class _FacetSearch:
    """Goes from facet to facet until every unit has a score. Units are columns."""

    def __init__(self, units: Array, shape: Shape) -> None:
        self.units, self.shape, self.program = units, shape, Program(shape)
        self.scores = np.full(units.shape[1], np.nan)
        self.peers: list[int] = []
        self._prune()

    def run(self) -> Array:
        at = 0
        while True:
            unit = self.waiting[at]
            prices = self._supporting_prices(unit)
            distances = self.settled if prices is None else self._settle_facet(prices, at)
            if not self.settled[at]:
                self._record(at, exact_score(self.units[:, unit], self.candidates, self.shape))
            if not self.n_waiting:
                return self.scores
            # The unit that came nearest to this facet needs the fewest pivots from it.
            distances = np.fmin(distances, np.finfo(float).max) + self.settled
            if self.n_waiting < 0.75 * len(self.waiting) - 20:
                distances = distances[self.settled == 0]
                self._prune()
            at = int(distances.argmin())

    def _prune(self) -> None:
        """Drop the units that have scores from those that wait, and the inefficient ones from those to price."""
        self.waiting = np.flatnonzero(np.isnan(self.scores))
        self.n_waiting = len(self.waiting)
        self.settled = np.zeros(self.n_waiting)  # Infinite once scored, so that adding it masks a distance.
        waiting = self.units.take(self.waiting, axis=1)
        self.moving = self.shape.moving(waiting)
        self.fixed = waiting - self.moving
        self.candidate_ids = np.flatnonzero(~(self.scores < 1 - NEAR))
        self.candidates = self.units.take(self.candidate_ids, axis=1)
        self.magnitudes = np.abs(self.candidates)

    def _record(self, at: int | Array, scores: float | Array) -> None:
        self.scores[self.waiting[at]], self.settled[at] = scores, np.inf
        self.n_waiting -= np.size(at)

    def _supporting_prices(self, unit: int) -> Array | None:
        """Solve, and add the most profitable unit as a peer, until none makes a profit. None if HiGHS cannot."""
        self.program.aim_at(self.units[:, unit])
        while True:
            wanted = unit  # With itself among the peers, a unit's program is feasible.
            if self.program.solve():
                prices = self.program.prices()
                prices[np.abs(prices) < NOISE] = 0
                margins = prices @ self.candidates / (np.abs(prices) @ self.magnitudes + np.finfo(float).tiny)
                if margins[best := margins.argmax()] <= TOLERANCE:
                    return prices
                wanted = int(self.candidate_ids[best])
            if wanted in self.peers or not self.program.add_peer(self.units[:, wanted]):
                return None
            self.peers.append(wanted)

    def _settle_facet(self, prices: Array, solved: int) -> Array:
        """Score the waiting units whose rays meet the facet, and return how far each ray misses it."""
        basic, binding = self.program.basis()
        corners = self.units[:, [self.peers[at] for at in basic]]
        try:
            inverse = np.linalg.inv(np.column_stack([corners, self.moving[:, solved]])[binding])
        except np.linalg.LinAlgError:
            return self.settled
        weighing = np.zeros(corners.T.shape)
        weighing[:, binding] = inverse[:-1]
        fixed_value = prices @ self.fixed
        radii = -fixed_value / (prices @ self.moving)
        targets = self.fixed + radii * self.moving
        weights = weighing @ targets
        distances: Array = np.maximum(-weights.min(axis=0, initial=0), (targets - corners @ weights).max(axis=0))
        near = np.flatnonzero(distances + self.settled < NEAR)

        # The prices bound the score from below and the weights from above. Both must hold beyond rounding.
        weights, targets = weights[:, near], targets[:, near]
        weights[weights < NOISE] = 0
        shortfalls = targets - corners @ weights
        if self.shape.is_convex:
            shortfalls[-1] = np.abs(shortfalls[-1])
        is_reached = (shortfalls <= TOLERANCE * np.abs(targets)).all(axis=0)
        gross_value = np.abs(prices) @ np.abs(self.fixed[:, near])
        is_well_conditioned = gross_value < MOST_CANCELLATION * np.abs(fixed_value[near])
        met = near[is_reached & is_well_conditioned]
        self._record(met, self.shape.scores(radii[met]))
        return distances
