"""Monte Carlo DEA: perturb every value, score each group against its own frontier, and repeat."""

import functools
from collections.abc import Callable

import numpy as np

from imbcore import Array, Rng, jobs, parallel_map
from imbcore.compute import require_memory
from imbcore_dea.efficiency import Efficiency, summarised
from imbcore_dea.frontier import frontier_scores
from imbcore_dea.settings import Settings
from imbcore_dea.units import Units

THREADED_UNITS = 10_000
"""On smaller frontiers, threads lose more in waiting for the interpreter than they gain."""


def efficiency_of(
    units: Units, settings: Settings, seed: int | Rng | None, advance: Callable[[int], None] = lambda total: None
) -> Efficiency:
    """`advance` is told the number of draws as each one ends."""
    units.check(settings)
    spreads, groups = np.array(settings.spreads(units.names)), units.groups()
    units.note_ties(groups, settings)
    n_draws = max(settings.draws, 1) if spreads.any() else 1
    require_memory(16 * n_draws * len(units.values), f"Keeping {n_draws:,} scores of each unit", "Use fewer draws.")
    scores = np.empty((n_draws, len(units.values)))
    entropy = int(np.random.default_rng(seed).integers(2**63))
    is_convex, shrinks_inputs = settings.returns == "variable", settings.orientation == "input"

    def score_draw(draw: int) -> None:
        rng = np.random.default_rng([entropy, draw])
        values = perturbed(units.values, spreads, settings.distribution, rng) if settings.draws else units.values
        for rows in groups:
            inputs, outputs = np.hsplit(values[rows], [units.n_inputs])
            scores[draw, rows] = frontier_scores(inputs, outputs, is_convex, shrinks_inputs)
        advance(n_draws)

    with jobs(None if max(map(len, groups)) >= THREADED_UNITS else 1):
        parallel_map(score_draw, range(n_draws))
    return summarised(scores, settings)


def perturbed(values: Array, spreads: Array, distribution: str, rng: Rng) -> Array:
    """Each value times a factor of its own around 1, so that zeros stay zeros and the rest stay positive."""
    errors = {
        "triangular": functools.partial(rng.triangular, -1, 0, 1),
        "uniform": functools.partial(rng.uniform, -1, 1),
        "normal": functools.partial(rng.normal, 0, 1),
    }[distribution]
    spreads = np.broadcast_to(spreads, values.shape)
    changes = spreads * errors(values.shape)
    # The normal is cut on both sides, which keeps its mean.
    while (is_out := np.abs(changes) >= 1).any():
        changes[is_out] = spreads[is_out] * errors(int(is_out.sum()))
    return np.asarray(values * (1 + changes))
