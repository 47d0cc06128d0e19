from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Matrix, Rng, Training, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.constraints import real, whole
from imbcore_dshmlp.citation import CITATION
from imbcore_dshmlp.evolution import Evolution, fitness
from imbcore_dshmlp.networks import Networks, Scaling, Shape
from imbcore_dshmlp.objective import Objective, decays_for
from imbcore_dshmlp.supply import Supply


@component("hmlp")
class HMLP(imbcore.Scheme):
    """Evolve a sparse perceptron by mutation, clustering and local search.

    The fitted `network_` reads inputs under `scaling_`. `history_` has an entry per generation, from 0: the best
    network's accuracy (C) and lowest recall (MS) on the real training rows, its fitness and size, and the rows added.
    """

    citation: ClassVar[str] = CITATION
    accepts_sparse: ClassVar[bool] = False
    stored_records: ClassVar[Mapping[str, type]] = {"networks": Networks, "scaling": Scaling}
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows(
        "Weight decay goes by the effective number of rows, and the search amplifies rounding."
    )
    check_params: ClassVar[Mapping[str, Any]] = {
        "population_size": 4,
        "generations": 2,
        "max_nodes": 3,
        "refine_every": 1,
        "n_clusters": 1,
    }

    population_size: int = param(50, whole(2), "The number of networks.")
    generations: int = param(75, whole(), "The most generations.")
    patience: int = param(20, whole(), "Stop after this many generations without progress.")
    max_nodes: int = param(20, whole(), "The most hidden nodes.")
    connectivity: float = param(0.95, real(above=0, at_most=1), "The share of its possible links that a new node has.")
    weight_decay: float = param(0.016, real(at_least=0), "The penalty on squared weights, against the summed loss.")
    refine_every: int = param(3, whole(), "The generations between local searches. The last one has a search too.")
    refine_steps: int = param(30, whole(0), "The steps of iRprop+ in a local search; 0 leaves evolution alone.")
    n_clusters: int = param(3, whole(), "The clusters by (MS, C), of which one network each is refined.")

    @property
    def gives_probabilities(self) -> bool:
        return True

    def learn_with(self, training: Training, rng: Rng) -> None:
        self.scaling_ = Scaling.learn(self.usable(training.data.features))
        supply = self.supply(training, rng)
        shape = Shape(supply.real.inputs.shape[1], supply.n_classes, self.max_nodes, self.connectivity)
        evolution = self.search(shape, self.objective(supply), Objective.on(supply.real, supply.n_classes), rng)
        history = [_record(evolution, supply.n_added_at_start)]
        for generation in range(1, self.generations + 1):
            evolution.breed()
            is_last = generation == self.generations or evolution.has_stalled(self.patience)
            if self.refine_steps and (is_last or generation % self.refine_every == 0):
                evolution.refine(self.n_clusters, self.refine_steps)
            history.append(_record(evolution, rows_added=0))
            if is_last:
                break
            if n_added := supply.grow(generation, evolution):
                history[-1]["rows_added"] = n_added
                evolution.learn_from(self.objective(supply))
        self.history_ = {name: np.array([record[name] for record in history]) for name in history[0]}
        self.keep(evolution, supply)

    def supply(self, training: Training, rng: Rng) -> Supply:
        return Supply(training, self.scaling_, rng)

    def objective(self, supply: Supply) -> Objective:
        """Synthetic rows bring no new evidence, so they do not weaken the decay."""
        return Objective.on(supply.rows, supply.n_classes, decays_for(supply.real, supply.n_classes, self.weight_decay))

    def search(self, shape: Shape, objective: Objective, real: Objective, rng: Rng) -> Evolution:
        return Evolution(self.population_size, shape, objective, real, rng)

    def keep(self, evolution: Evolution, supply: Supply) -> None:
        self.network_: Networks = evolution.best

    def scores(self, features: Matrix) -> Array:
        return self.network_.probabilities(0, self.scaling_(features))

    def diagnostics(self) -> dict[str, Array]:
        return dict(self.history_)


def _record(evolution: Evolution, rows_added: int) -> dict[str, Any]:
    best, hits = evolution.best, evolution.best_hits
    return {
        "C": hits.c,
        "MS": hits.ms,
        "rows_added": rows_added,
        "fitness": fitness(evolution.errors[evolution.best_place]),
        "nodes": best.n_nodes[0],
        "links": best.n_links[0],
    }
