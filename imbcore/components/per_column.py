"""Encoders side by side, each for its own columns, and the way from any encoder spec to an `Encoder`."""

from collections.abc import Mapping
from typing import Any

from imbcore.arrays import Array, Matrix
from imbcore.components.encoder import ColumnEncoder, Encoder, Feature
from imbcore.components.factory import build
from imbcore.components.foreign_encoder import ForeignEncoder
from imbcore.components.parameters import component
from imbcore.data.matrices import stacked
from imbcore.data.rows import STANDARD_ENCODER
from imbcore.data.schema import Schema, TypedRows
from imbcore.data.splits import Split
from imbcore.data.tables import Table
from imbcore.errors import ImbcoreError, notice, suggestion


@component()
class PerColumn(Encoder):
    """Each of `assigned` is an encoder and the columns that it gets. The fitted ones are `encoders_`."""

    assigned: Any = ()

    @property
    def uses_labels(self) -> bool:  # type: ignore[override]
        return any(part.uses_labels for part, _ in self.assigned)

    @property
    def standardises(self) -> bool:
        return all(part.standardises for part, _ in self.assigned if "numbers" in part.takes)

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.encoders_ = [(part.unfitted(), columns) for part, columns in self.assigned]
        for part, columns in self.encoders_:
            part.learn(rows.select(columns), y, weights)

    def learn_and_encode(self, rows: TypedRows, y: Array, weights: Array | None, folds: list[Split]) -> Matrix:
        self.encoders_ = [(part.unfitted(), columns) for part, columns in self.assigned]
        blocks = [part.learn_and_encode(rows.select(columns), y, weights, folds) for part, columns in self.encoders_]
        return stacked(blocks, axis=1)

    def encode(self, rows: TypedRows) -> Matrix:
        return stacked([part.encode(rows.select(columns)) for part, columns in self.encoders_], axis=1)

    def features(self, columns: list[str]) -> list[Feature]:
        return [feature for part, own in self.encoders_ for feature in part.features([columns[index] for index in own])]


def encoder(spec: Any, **params: Any) -> Encoder:
    """The encoder that a spec names.

    Parameters
    ----------
    spec
        A name with parameters, an import path, or an object. A scikit-learn transformer is wrapped.
    **params
        More parameters.

    Examples
    --------
    >>> imbcore.encoder("standard", max_levels=20)
    Standard(max_levels=20)
    """
    built = build("encoder", spec, **params)
    if isinstance(built, Encoder):
        return built
    if not (hasattr(built, "fit_transform") and hasattr(built, "transform")):
        raise ImbcoreError(f"{spec} is not an encoder: it needs fit_transform and transform methods.")
    return ForeignEncoder(transformer=built)


class EncoderChoice:
    """What a pipeline's `encoder` says of one table: an encoder for some named columns, and one for the rest."""

    def __init__(self, spec: Any, scale: bool, table: Table) -> None:
        def built(spec: Any) -> Encoder:
            found = encoder(spec)
            if not scale and "scale" in found.get_params(deep=False):
                return found.unfitted().set_params(scale=False)
            return found

        named = spec if isinstance(spec, Mapping) else {}
        self.named = {_position(column, table): built(own) for column, own in named.items()}
        self.default = built(STANDARD_ENCODER)
        self.general = self.default if spec is None or isinstance(spec, Mapping) else built(spec)
        self.width = table.shape[1]

    @property
    def as_written(self) -> list[int]:
        """The columns for another library's transformer, which must get them as the user gave them."""
        if isinstance(self.general, ForeignEncoder):
            return list(range(self.width))
        return [position for position, own in self.named.items() if isinstance(own, ForeignEncoder)]

    def assigned_to(self, schema: Schema) -> Encoder:
        """One unfitted encoder for all the columns of a schema."""
        if not self.named and self.general is self.default:
            return self.default
        assigned: list[tuple[Encoder, list[int]]] = []
        shared: dict[Encoder, list[int]] = {}
        for index, position in enumerate(schema.used):
            chosen, content = self.named.get(position, self.general), schema.content(index)
            if content not in chosen.takes:
                if position in self.named:
                    name = schema.names[index] if schema.names else position
                    raise ImbcoreError(
                        f"Column {name!r} holds {content}, but {chosen} takes {' or '.join(chosen.takes)}."
                    )
                chosen = self.default
            if isinstance(chosen, ColumnEncoder) or chosen is self.named.get(position):
                assigned.append((chosen, [index]))
            else:
                shared.setdefault(chosen, []).append(index)
        if not self.named and all(part is self.default for part in (*shared, *dict(assigned))):
            notice(f"{self.general} takes {' or '.join(self.general.takes)}, and no column holds any.")
        assigned += shared.items()
        return assigned[0][0] if len(assigned) == 1 else PerColumn(assigned=assigned)


def _position(column: Any, table: Table) -> int:
    if table.names and str(column) in table.names:
        return table.names.index(str(column))
    if isinstance(column, int) and 0 <= column < table.shape[1]:
        return column
    hint = suggestion(column, table.names) if table.names else f"The columns are numbered 0 to {table.shape[1] - 1}."
    raise ImbcoreError(f"The encoder names a column {column!r}, which there is not. {hint}")
