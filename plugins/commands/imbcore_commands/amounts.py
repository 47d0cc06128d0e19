"""The options --value and --action-cost."""

from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from imbcore import Array, ImbcoreError, Pipeline, TypedRows
from imbcore.pipeline import Stakes
from imbcore_tables import Batch, TableFile


def column_or_amount(value: str, file: TableFile) -> str | float:
    """The file's name for a column, or else the one amount that was typed."""
    if value not in file.columns and value.replace(".", "", 1).isdecimal():
        if not float(value):
            raise ImbcoreError("--value must be above 0.")
        return float(value)
    return file.find([value])[0]


class Prices(NamedTuple):
    """The value and the cost for a file to score: the model's own, or those that were typed."""

    stakes: Stakes
    decides_anew: bool
    """Whether they replace the model's decisions."""
    file: TableFile
    other_column: str | None = None
    """A column of values that is none of the model's features."""

    @classmethod
    def of(cls, model: Pipeline, file: TableFile, value: str | None, action_cost: float | None) -> "Prices | None":
        if value is None and model.stakes is None:
            if action_cost is not None:
                raise ImbcoreError("An action cost needs a value too: a column, or one amount for all rows (--value).")
            return None
        if not hasattr(model, "predict_proba"):
            raise ImbcoreError("--value needs probabilities, and this model was fitted with calibrate=False.")
        own, other = model.stakes or Stakes(None, 1.0, 0.0), None
        stakes = own if action_cost is None else attrs.evolve(own, action_cost=action_cost)
        if isinstance(given := None if value is None else column_or_amount(value, file), float):
            stakes = attrs.evolve(stakes, column=None, usual_value=given)
        elif given is not None:
            names = model.schema_.column_names()
            ours = next((name for name, theirs in file.match(names).items() if theirs == given), None)
            if ours is None or model.schema_.content(names.index(ours)) != "numbers":
                other = given
                file.expect({other: "numbers"})
            elif names.index(ours) != own.column:
                assert model.schema_.statistics is not None
                mean = float(model.schema_.statistics.means[names.index(ours)])
                stakes = attrs.evolve(stakes, column=names.index(ours), usual_value=mean)
        is_changed = stakes != own or other is not None
        if is_changed and model.capacity is not None and model.value is not None:
            raise ImbcoreError(
                "The model's capacity holds for the value and the cost of training. Train again with the new ones."
            )
        return cls(stakes, is_changed and (action_cost is not None or own.least_gain is not None), file, other)

    def values(self, rows: TypedRows, batch: Batch) -> Array:
        if self.other_column is None:
            return self.stakes.values(rows)
        column = self.file.typed(batch, [self.other_column]).to_series()
        if not column.dtype.is_numeric() and column.count():
            raise ImbcoreError(f"The value must be an amount, but column {column.name!r} holds {column.dtype}.")
        values = column.cast(pl.Float64).to_numpy()
        for row in np.flatnonzero(~np.isfinite(values))[:1].tolist():
            raise ImbcoreError(
                f"Column {column.name!r} must give every row a value, but {self.file.place(batch.lines[row])} has none."
            )
        return values
