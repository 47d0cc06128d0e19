"""Runs of a sampler that several models would make alike, made once."""

from collections.abc import Callable
from typing import Any, TypeVar

import cloudpickle

from imbcore.arrays import Rng

Result = TypeVar("Result")


class SharedDraws:
    """A cache for models that learn from the same rows. Give each `Training` of those rows the same one."""

    def __init__(self) -> None:
        self.draws: dict[bytes, tuple[Any, Any, int]] = {}

    def get(self, sampler: object, rng: Rng, draw: Callable[[], Result]) -> Result:
        """`draw()`, or what it gave before for this sampler and this state of `rng`, which ends as if it had run."""
        seeds: Any = rng.bit_generator.seed_seq
        spawned_before = seeds.n_children_spawned
        key = cloudpickle.dumps((sampler, rng.bit_generator.state, spawned_before))
        if key in self.draws:
            _, rng.bit_generator.state, n_spawned = self.draws[key]
            rng.spawn(n_spawned)
        else:
            self.draws[key] = draw(), rng.bit_generator.state, seeds.n_children_spawned - spawned_before
        result: Result = self.draws[key][0]
        return result
