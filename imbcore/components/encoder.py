"""An encoder turns typed columns into named features."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, NamedTuple, get_args

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.components.base import Component
from imbcore.components.parameters import component
from imbcore.data.dataset import Dataset
from imbcore.data.matrices import narrow_indices, stacked
from imbcore.data.rows import STANDARD_ENCODER
from imbcore.data.schema import Content, TypedRows
from imbcore.data.splits import Split, encoding_folds
from imbcore.errors import ImbcoreError

CONTENTS = get_args(Content)


class Feature(NamedTuple):
    """One column of what a learner sees: its name, and the user's column that it is made of, if there is just one."""

    name: str
    column: str | None


@component()
class Encoder(Component):
    """The base of all encoders. Write `learn`, `encode` and `features`, or derive from `ColumnEncoder`."""

    takes: ClassVar[Collection[Content]] = CONTENTS
    """What it can encode, of "numbers", "dates", "durations", "categories" and "text". Others get the default."""
    takes_one_column: ClassVar[bool] = False
    """Whether each column gets a copy of its own."""
    uses_labels: ClassVar[bool] = False
    """Whether `learn` reads `y`. If so, each training row is encoded by a copy that has not seen that row."""

    @property
    def standardises(self) -> bool:
        """Whether numbers come out on one scale, whatever their units."""
        return False

    @abstractmethod
    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        """Fit to real training rows. `y` holds class codes, and every class has a row."""

    @abstractmethod
    def encode(self, rows: TypedRows) -> Matrix:
        """A finite matrix, dense or sparse, with a line per row."""

    @abstractmethod
    def features(self, columns: list[str]) -> list[Feature]:
        """What each column of that matrix is, given the names of the columns that were encoded."""

    def validate(self) -> None:
        super().validate()
        if isinstance(self.takes, str) or not self.takes or not set(self.takes) <= set(CONTENTS):
            raise ImbcoreError(f"{self}: takes must be a tuple of some of {CONTENTS}, not {self.takes!r}.")

    def sources(self, n_columns: int) -> list[int | None]:
        """For each feature, the number of the one column that it is made of, or None."""
        features = self.features(list(map(str, range(n_columns))))
        return [None if feature.column is None else int(feature.column) for feature in features]

    def category_levels(self) -> dict[int, list[str]]:
        """For a learner that takes categories as they are: by the position of each such feature, its levels."""
        return {}

    def learn_and_encode(self, rows: TypedRows, y: Array, weights: Array | None, folds: list[Split]) -> Matrix:
        """Fit, and give the training rows' features, in which no row has seen its own label."""
        self.learn(rows, y, weights)
        return self.refolded(rows, y, weights, self.encode(rows), [folds])[0]

    def refolded(
        self, rows: TypedRows, y: Array, weights: Array | None, features: Matrix, foldings: list[list[Split]]
    ) -> list[Matrix]:
        """The training rows' `features` under each list of folds: a test row's come from its fold's labels alone."""
        if not self.uses_labels:
            return [features] * len(foldings)

        def under(folds: list[Split]) -> Matrix:
            parts, lines = [features], np.arange(len(y))
            for train, test in folds:
                fresh = self.unfitted()
                fresh.learn(rows.take(train), y[train], None if weights is None else weights[train])
                lines[test] = sum(part.shape[0] for part in parts) + np.arange(len(test))
                parts.append(fresh.encode(rows.take(test)))
                if parts[-1].shape[1] != features.shape[1]:
                    raise ImbcoreError(f"{self} uses the labels, so it must make the same features of any rows.")
            return stacked(parts, axis=0)[lines]

        return list(map(under, foldings))

    def encode_new(self, rows: TypedRows, donors: TypedRows, donors_features: Matrix) -> Matrix:
        """The features of a sampler's new rows, given the real row that each takes after."""
        if not sparse.issparse(rows.cells) and np.array_equal(rows.cells, donors.cells, equal_nan=True):
            return donors_features
        if not self.uses_labels:
            return self.encode(rows)
        # A real row is encoded without its own label. A row made from it gets the same correction.
        return self.encode(rows) + (donors_features - self.encode(donors))


@component()
class ColumnEncoder(Encoder):
    """An encoder of one column. Each column that it takes gets a copy of its own.

    The `values` of a category or of text are strings, with None where one is missing. Any other column is floats, with
    NaN where one is missing, and dates and durations are in days.

    Examples
    --------
    >>> class Magnitude(imbcore.ColumnEncoder):
    ...     takes = ("numbers",)
    ...     def encode_column(self, values):
    ...         return {"magnitude": np.arcsinh(np.nan_to_num(values))}
    >>> model = imbcore.Pipeline(encoder=Magnitude(), learner="logistic").fit(X[:, :2], y)
    >>> model.get_feature_names_out().tolist()
    ['x0_magnitude', 'x1_magnitude']
    """

    takes_one_column: ClassVar[bool] = True

    def learn_column(self, values: Array, y: Array, weights: Array | None) -> None:
        """Fit to the column's values in the real training rows."""

    @abstractmethod
    def encode_column(self, values: Array) -> Mapping[str, Any]:
        """By the name of each feature, a finite number for each row."""

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.learn_column(rows.values(0), y, weights)
        self.suffixes_ = list(self._encoded(rows.take(slice(0, 1))))

    def encode(self, rows: TypedRows) -> Matrix:
        encoded = self._encoded(rows)
        if list(encoded) != self.suffixes_:
            raise ImbcoreError(f"{self} must make the same features of any rows. Settle them in `learn_column`.")
        return np.column_stack(list(encoded.values()))

    def features(self, columns: list[str]) -> list[Feature]:
        return [Feature(f"{columns[0]}_{suffix}", columns[0]) for suffix in self.suffixes_]

    def _encoded(self, rows: TypedRows) -> dict[str, Array]:
        encoded = self.encode_column(rows.values(0))
        if not isinstance(encoded, Mapping) or not encoded:
            raise ImbcoreError(f"{self} must return a dict from each feature's name to its values.")
        arrays = {str(name): np.asarray(values, np.float64) for name, values in encoded.items()}
        for name, values in arrays.items():
            if values.shape != (len(rows),) or not np.isfinite(values).all():
                raise ImbcoreError(
                    f"{self} must give one finite number per row, but its feature {name!r} of column "
                    f"{rows.column_names()[0]!r} does not. A column may have missing values and unseen levels."
                )
        return arrays


@component()
class AsGiven(Encoder):
    """For a learner that is used by itself, and takes a finite matrix as it is."""

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        """There is nothing to learn."""

    def encode(self, rows: TypedRows) -> Matrix:
        return narrow_indices(rows.cells)

    def features(self, columns: list[str]) -> list[Feature]:
        return [Feature(name, name) for name in columns]


def with_encoder(data: Dataset, encoder: Encoder) -> Dataset:
    """The same rows, whose features are made by a fresh copy of an encoder that is fitted to them."""
    if encoder.name == STANDARD_ENCODER and not data.statistics.is_mostly_zero:
        shared = data.rows.standard_encoder(encoder.standardises)
        if shared.get_params() | {"spare_rare_values": True} == encoder.get_params():  # Samplers use the same matrix.
            return data.with_settings(encoder=shared)
    fitted = encoder.unfitted()
    folds = encoding_folds(data) if fitted.uses_labels else []
    features = fitted.learn_and_encode(data.typed, data.y, data.weights, folds)
    return data.with_settings(encoder=fitted).with_features(features)
