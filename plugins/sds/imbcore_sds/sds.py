"""Stochastic Diffusion Search as an under-sampler. The search itself is in `kernels.py`."""

import numpy as np

from imbcore import Array, Counts, Dataset, Plan, Pool, Rng, Selection, component, constraints, param
from imbcore_sds.layout import lay_out
from imbcore_sds.removal import MatchRemover, Removals


@component("sds")
class SDSUnderSampler(MatchRemover):
    """Remove redundant rows, found by a swarm of agents that each compare one cell at a time.

    For each removal a remaining row is drawn as the model, and every agent points at another row. In each
    iteration an agent is active if its row matches the model in a random column. An inactive agent polls another,
    and copies its row if that one is active, or else draws a new row. The row with most active agents is removed.

    After a fit, `activity_` holds the share of active agents in each iteration, `mean_change_` and `spread_change_`
    how far each normalised column moved, and `shared_cells_` the share of cells that removed rows had in common
    with their models.
    """

    n_agents: int = param(100, constraints.whole(), "The size of the swarm.")
    n_iterations: int = param(10, constraints.whole(), "The rounds of test and diffusion for each removal.")
    threshold: float | str = param(
        "auto",
        constraints.one_of("auto") | constraints.real(at_least=0),
        "The largest gap that matches, as a share of the column's range. "
        "auto: none in nominal and discrete columns, and half a standard deviation in continuous ones.",
    )
    coverage: float | None = param(
        None,
        constraints.none | constraints.real(above=0, at_most=100),
        "If set, it replaces n_agents: the swarm shrinks with the pool, keeping agents x iterations / rows at this.",
    )

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        self.n_agents_run_, self.activity_ = 0, np.zeros(self.n_iterations)
        return super().plan(data, counts, selection, rng)

    def removals(self, data: Dataset, pool: Pool, rng: Rng) -> Removals:
        from imbcore_sds.kernels import search

        swarms = self.swarm_sizes(np.arange(len(pool.rows), pool.count, -1))
        layout = lay_out(data, pool.rows, self.threshold)
        models, matches, n_active = search(layout, pool.weights, swarms, self.n_iterations, rng)
        earlier = self.activity_ * self.n_agents_run_
        self.n_agents_run_ += int(swarms.sum())
        self.activity_ = (earlier + n_active) / self.n_agents_run_
        return Removals(models, matches)

    def swarm_sizes(self, pool_sizes: Array) -> Array:
        """The number of agents that search a pool of each of these sizes."""
        if self.coverage is None:
            return np.full(len(pool_sizes), self.n_agents, np.intp)
        sizes: Array = np.maximum(1, np.rint(self.coverage * pool_sizes / self.n_iterations))
        return sizes.astype(np.intp)

    def diagnostics(self) -> dict[str, Array]:
        changes = super().diagnostics()
        return {"share of active agents by iteration": self.activity_, **changes} if changes else {}
