from typing import Self

import numpy as np

from imbcore import Array, ImbcoreError, Rng, component, param
from imbcore.constraints import real, whole
from imbcore_dshmlp.evolution import Evolution
from imbcore_dshmlp.fronts import crowding, front_numbers
from imbcore_dshmlp.hmlp import HMLP
from imbcore_dshmlp.local_search import representatives
from imbcore_dshmlp.networks import Networks, Shape
from imbcore_dshmlp.objective import Objective
from imbcore_dshmlp.supply import Supply

TILT_RATE, LOWEST_TILT = 2.0, -20.0


@component("pareto-hmlp")
class ParetoHMLP(HMLP):
    """Evolve the perceptrons that trade accuracy (C) against the lowest recall (MS).

    `front_` holds the "MS" and "C" of the networks that no other beats in both, on the real training rows and by
    rising MS. Number `chosen_` predicts, until `choose` picks another.
    """

    ms_weight: float = param(0.5, real(at_least=0, at_most=1), "The weight of MS against C in choosing from the front.")

    def search(self, shape: Shape, objective: Objective, real: Objective, rng: Rng) -> Evolution:
        return ParetoEvolution(self.ms_weight, self.population_size, shape, objective, real, rng)

    def keep(self, evolution: Evolution, supply: Supply) -> None:
        assert isinstance(evolution, ParetoEvolution)
        front = evolution.front
        self.front_ = dict(zip(("MS", "C"), evolution.points[front].T, strict=True))
        self.front_networks_ = evolution.networks[front]
        self.choose(evolution.choice)

    def choose(self, index: int) -> Self:
        """Predict with this network of the front from now on."""
        size = len(self.front_networks_)
        if not (whole(-size).accepts(index) and index < size):
            raise ImbcoreError(f"The front holds {size} networks. Choose one from 0 to {size - 1}, not {index!r}.")
        self.chosen_ = int(index % size)
        self.network_ = self.front_networks_[[self.chosen_]]
        return self

    def diagnostics(self) -> dict[str, Array]:
        return super().diagnostics() | {f"front_{name}": series for name, series in self.front_.items()}


class ParetoEvolution(Evolution):
    """Parents and children compete by front, and within a front by their distance from the others."""

    def __init__(
        self, ms_weight: float, size: int, shape: Shape, objective: Objective, real: Objective, rng: Rng
    ) -> None:
        self.preference = np.array([ms_weight, 1 - ms_weight])
        super().__init__(size, shape, objective, real, rng)
        totals = self.objective.totals
        self.tilt = -np.log(np.where(totals > 0, totals, 1))
        """The logarithms of the class weights under which the end of the highest MS is refined."""
        self.pioneer: Networks | None = None
        """What that refinement last gave."""

    @property
    def front(self) -> Array:
        """The places of the networks that none dominates, by rising MS."""
        return np.argsort(self.points[: self.front_size, 0])

    @property
    def choice(self) -> int:
        return int((self.points[self.front] @ self.preference).argmax())

    @property
    def best_place(self) -> int:
        return int(self.front[self.choice])

    def select(self, networks: Networks, errors: Array) -> None:
        points = self.real.hits(networks).points
        numbers = front_numbers(points, errors)
        order = np.lexsort((-crowding(points, numbers), numbers))[: self.size]
        self.networks, self.errors, self.points = networks[order], errors[order], points[order]
        self.front_size = np.count_nonzero(numbers[order] == 0)

    def breed(self) -> None:
        children, errors = self.offspring()
        self.select(self.networks + children, np.concatenate([self.errors, errors]))

    def refine(self, n_clusters: int, n_steps: int) -> None:
        """Local search from along the front, on plain rows at one end and under `tilt` at the other."""
        front, leans = self.front, np.linspace(1, 0, n_clusters)
        places = front[representatives(self.points[front], n_clusters, self.rng)]
        networks = self.networks[places[np.rint(leans * (len(places) - 1)).astype(np.intp)]]
        if self.pioneer is not None and not self.points[:, 0].any():
            networks[:1] = self.pioneer  # While MS is 0, selection cannot see its progress and would undo it.
        for index, lean in enumerate(leans):
            tilted = self.objective.with_class_weights(np.exp(lean * self.tilt))
            networks[[index]] = self.refined(networks[[index]], tilted, n_steps)
        self.pioneer = networks[:1]
        recalls = self.real.hits(self.pioneer).recalls[0]
        self.tilt += TILT_RATE * (recalls.mean() - recalls)
        self.tilt = np.maximum(self.tilt - self.tilt.max(), LOWEST_TILT)
        self.admit(networks)

    def standing(self) -> Array:
        """The front's highest MS, its highest C, and the area that it dominates."""
        ms, c = self.points[self.front].T
        return np.array([ms[-1], c[0], np.diff(ms, prepend=0) @ c])
