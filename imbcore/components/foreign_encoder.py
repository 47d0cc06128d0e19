"""Any scikit-learn transformer, as an encoder."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import get_tags

from imbcore.arrays import Array, Matrix
from imbcore.components.encoder import Encoder, Feature
from imbcore.components.foreign import blamed_on, seeded_copy
from imbcore.components.parameters import component, part
from imbcore.data.frames import FrameLayout
from imbcore.data.rows import Rows
from imbcore.data.schema import TypedRows
from imbcore.data.splits import Split
from imbcore.data.tables import as_table
from imbcore.errors import ImbcoreError


@component()
class ForeignEncoder(Encoder):
    """Another library's transformer, fitted as `transformer_`. It sees the columns in the user's names and dtypes.

    What it leaves as text or as missing values gets the standard encoding, unscaled.
    """

    uses_labels: ClassVar[bool] = True  # It may. Its own `fit_transform` then keeps each row from its label.

    transformer: Any = part("encoder", None, "An object with fit_transform and transform.")

    def __str__(self) -> str:
        return type(self.transformer).__name__

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.learn_and_encode(rows, y, weights, [])

    def learn_and_encode(self, rows: TypedRows, y: Array, weights: Array | None, folds: list[Split]) -> Matrix:
        self.layout_ = FrameLayout.of(rows)
        self.transformer_ = seeded_copy(self.transformer, np.random.default_rng(0), keep_seeds=True)
        with blamed_on(self):
            output = Rows(as_table(self.transformer_.fit_transform(self._input(rows), y)))
        output.table.check_finite()
        self.output_schema_, self.output_encoder_ = output.typed.schema, output.standard_encoder(scale=False)
        return output.encoded(self.output_encoder_)

    def refolded(
        self, rows: TypedRows, y: Array, weights: Array | None, features: Matrix, foldings: list[list[Split]]
    ) -> list[Matrix]:
        """Another fit might make other features, so those of the first stand."""
        return [features] * len(foldings)

    def encode(self, rows: TypedRows) -> Matrix:
        with blamed_on(self):
            output = as_table(self.transformer_.transform(self._input(rows)))
        return self.output_encoder_.encode(self.output_schema_.read(output))

    def features(self, columns: list[str]) -> list[Feature]:
        try:
            names = list(map(str, self.transformer_.get_feature_names_out()))
        except AttributeError:  # Not every transformer names its output.
            names = self.output_schema_.names or [f"{self}{at}".lower() for at in self.output_schema_.used]
        if len(columns) == 1 and not (self.layout_.labels and self._takes_frames):
            names = [name if name.startswith(columns[0]) else f"{columns[0]}_{name}" for name in names]
        return [Feature(name, _source(name, columns)) for name, _ in self.output_encoder_.features(names)]

    def sources(self, n_columns: int) -> list[int | None]:
        """The names of a transformer's features only hint at their columns."""
        return [0 if n_columns == 1 else None] * len(self.features(list(map(str, range(n_columns)))))

    @property
    def _takes_frames(self) -> bool:
        """A vectoriser of text takes a list of documents instead."""
        first = self.transformer
        while getattr(first, "steps", None):
            first = first.steps[0][1]
        return not hasattr(first, "__sklearn_tags__") or bool(get_tags(first).input_tags.two_d_array)

    def _input(self, rows: TypedRows) -> Any:
        if self._takes_frames:
            return self.layout_.frame(rows)
        if list(rows.schema.levels) != [0] or rows.cells.shape[1] > 1:
            raise ImbcoreError(f"{self} takes one column of text. Name it, as in encoder={{'remarks': {self}()}}.")
        return [text or "" for text in rows.values(0)]


def _source(name: str, columns: list[str]) -> str | None:
    """scikit-learn names a feature `step__column_detail`."""
    if len(columns) == 1:
        return columns[0]
    named = (column for column in columns if f"__{column}_" in f"__{name}_")
    return max(named, key=len, default=None)
