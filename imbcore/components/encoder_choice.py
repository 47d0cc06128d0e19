"""The way from any encoder spec to the `Encoder` of a table."""

from collections.abc import Mapping
from typing import Any

from imbcore.components.encoder import Encoder
from imbcore.components.factory import build
from imbcore.components.foreign_encoder import ForeignEncoder
from imbcore.components.native import NativeColumns
from imbcore.components.side_by_side import Assignment, EncoderPreset, PerColumn
from imbcore.data.dataset import Dataset
from imbcore.data.rows import STANDARD_ENCODER
from imbcore.data.schema import TypedRows
from imbcore.data.tables import Table, position_of
from imbcore.errors import ImbcoreError, notice

DEFAULT_ENCODER = "adaptive"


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

    def __init__(
        self, spec: Any, table: Table, scale: bool, native: bool, default: str = DEFAULT_ENCODER, monotone: Any = None
    ) -> None:
        def built(spec: Any) -> Encoder:
            found = encoder(spec)
            params, changes = found.get_params(deep=False), {}
            if not scale and "scale" in params:
                changes["scale"] = False
            if params.get("native") and not native:
                changes["native"] = False
            return found.unfitted().set_params(**changes) if changes else found

        named = spec if isinstance(spec, Mapping) else {}
        self.named = {position_of(column, table, "encoder"): built(own) for column, own in named.items()}
        self.default = built(default)
        self.general = self.default if spec is None or isinstance(spec, Mapping) else built(spec)
        self.width = table.shape[1]
        self.monotone = {position_of(column, table, "monotone"): sign for column, sign in (monotone or {}).items()}
        if monotone:
            self.of_monotone = NativeColumns() if native else built(f"{STANDARD_ENCODER}:cycles=false")

    @property
    def text(self) -> list[int]:
        """The columns that are text, since that is all that their encoder takes."""
        return [position for position, own in self.named.items() if set(own.takes) == {"text"}]

    @property
    def as_written(self) -> list[int]:
        """The columns for another library's transformer, which must get them as the user gave them."""
        if isinstance(self.general, ForeignEncoder):
            return list(range(self.width))
        return [position for position, own in self.named.items() if isinstance(own, ForeignEncoder)]

    def directions(self, data: Dataset) -> dict[int, int]:
        """The monotone columns, as a data set's settings hold them."""
        if self.monotone and len(data.classes) != 2:
            raise ImbcoreError("A monotone column needs two classes.")
        schema, directions = data.typed.schema, {}
        for position, sign in self.monotone.items():
            index, name = schema.used.index(position), data.as_table().name(position)
            if index in schema.levels:
                raise ImbcoreError(
                    f"Column {name} holds {schema.content(index)}, which have no order to be monotone in."
                )
            if position in self.named or isinstance(self.general, ForeignEncoder):
                raise ImbcoreError(f"Column {name} cannot be kept monotone through an encoder of your choice.")
            directions[index] = (1 if sign in ("+", 1) else -1) * (1 if data.positive else -1)
        return directions

    def assigned_to(self, rows: TypedRows) -> Encoder:
        """One unfitted encoder for all the columns."""
        assigned: list[Assignment] = []
        for chosen, columns in self._chosen_for(rows):
            if isinstance(chosen, EncoderPreset):
                own = rows if len(columns) == len(rows.schema.used) else rows.select(columns)
                assigned += [(part, [columns[index] for index in indices]) for part, indices in chosen.expand(own)]
            else:
                assigned.append((chosen, columns))
        return assigned[0][0] if len(assigned) == 1 else PerColumn(assigned=assigned)

    def _chosen_for(self, rows: TypedRows) -> list[Assignment]:
        schema = rows.schema
        if not self.named and not self.monotone and self.general is self.default:
            return [(self.default, list(range(len(schema.used))))]
        alone: list[Assignment] = []
        shared: dict[Encoder, list[int]] = {}
        for index, position in enumerate(schema.used):
            chosen, content = self.named.get(position, self.general), schema.content(index)
            if position in self.monotone:  # A cycle, a rate or a second reading would bend it.
                if index not in schema.levels:
                    alone.append((self.of_monotone, [index]))
                continue
            if content not in chosen.takes:
                readings = {schema.content(other) for other, same in enumerate(schema.used) if same == position}
                if position in self.named and readings.isdisjoint(chosen.takes):
                    name = schema.names[index] if schema.names else position
                    raise ImbcoreError(
                        f"Column {name!r} holds {content}, but {chosen} takes {' or '.join(chosen.takes)}."
                    )
                chosen = self.default
            if chosen.takes_one_column or chosen is self.named.get(position):
                alone.append((chosen, [index]))
            else:
                shared.setdefault(chosen, []).append(index)
        is_unused = self.general is not self.default and self.general not in (*shared, *dict(alone))
        if is_unused:
            notice(f"{self.general} takes {' or '.join(self.general.takes)}, and no column holds any.")
        return [*alone, *shared.items()]
