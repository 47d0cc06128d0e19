"""Encoders side by side, each for its own columns."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from imbcore.arrays import Array, Matrix
from imbcore.components.encoder import Encoder, Feature
from imbcore.components.parameters import component
from imbcore.compute.parallel import parallel_map
from imbcore.data.matrices import stacked
from imbcore.data.schema import TypedRows
from imbcore.data.splits import Split

Assignment = tuple[Encoder, list[int]]
"""An encoder, and the numbers of the columns that it gets."""


@component()
class EncoderPreset(Encoder):
    """An encoder that is other encoders, chosen by what the columns hold. The fitted ones are `encoders_`."""

    uses_labels: ClassVar[bool] = True

    @abstractmethod
    def expand(self, rows: TypedRows) -> list[Assignment]:
        """Each encoder, and the numbers of the columns that it gets. A column may go to several."""

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.learn_and_encode(rows, y, weights, [])

    def learn_and_encode(self, rows: TypedRows, y: Array, weights: Array | None, folds: list[Split]) -> Matrix:
        self.encoders_ = [(part.unfitted(), columns) for part, columns in self.expand(rows)]
        blocks = parallel_map(lambda it: it[0].learn_and_encode(rows.select(it[1]), y, weights, folds), self.encoders_)
        self.widths_ = [block.shape[1] for block in blocks]
        return stacked(blocks, axis=1)

    def refolded(
        self, rows: TypedRows, y: Array, weights: Array | None, features: Matrix, foldings: list[list[Split]]
    ) -> list[Matrix]:
        def refold(entry: tuple[Encoder, list[int], slice]) -> list[Matrix]:
            part, columns, own = entry
            return part.refolded(rows.select(columns), y, weights, features[:, own], foldings)

        return [stacked(blocks, axis=1) for blocks in zip(*parallel_map(refold, self._parts()), strict=True)]

    def encode(self, rows: TypedRows) -> Matrix:
        return stacked([part.encode(rows.select(columns)) for part, columns in self.encoders_], axis=1)

    def encode_new(self, rows: TypedRows, donors: TypedRows, donors_features: Matrix) -> Matrix:
        blocks = [
            part.encode_new(rows.select(columns), donors.select(columns), donors_features[:, own])
            for part, columns, own in self._parts()
        ]
        return stacked(blocks, axis=1)

    def features(self, columns: list[str]) -> list[Feature]:
        return [feature for part, own in self.encoders_ for feature in part.features([columns[index] for index in own])]

    def sources(self, n_columns: int) -> list[int | None]:
        return [None if at is None else own[at] for part, own in self.encoders_ for at in part.sources(len(own))]

    def category_levels(self) -> dict[int, list[str]]:
        return {
            own.start + at: levels for part, _, own in self._parts() for at, levels in part.category_levels().items()
        }

    def _parts(self) -> Iterator[tuple[Encoder, list[int], slice]]:
        """Each fitted encoder, with its columns and its features."""
        stops = np.cumsum(self.widths_).tolist()
        for (part, columns), width, stop in zip(self.encoders_, self.widths_, stops, strict=True):
            yield part, columns, slice(stop - width, stop)


@component()
class PerColumn(EncoderPreset):
    """The encoders of one table, once they are settled."""

    assigned: Any = ()

    @property
    def uses_labels(self) -> bool:  # type: ignore[override]
        return any(part.uses_labels for part, _ in self.assigned)

    @property
    def standardises(self) -> bool:
        return all(part.standardises for part, _ in self.assigned if "numbers" in part.takes)

    def expand(self, rows: TypedRows) -> list[Assignment]:
        return list(self.assigned)
