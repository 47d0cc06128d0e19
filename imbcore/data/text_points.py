"""Distances between texts. As levels, all would be equally far apart."""

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.data.rows import Rows
from imbcore.data.statistics import ColumnStatistics
from imbcore.data.tables import Kind


def text_as_numbers(rows: Rows, scale: bool) -> Rows:
    """The rows' other columns, and then the features that the standard encoder makes of their texts."""
    schema, encoder = rows.typed.schema, rows.standard_encoder(scale)
    sources = encoder.sources(len(schema.used))
    of_texts = np.flatnonzero(np.isin(sources, schema.texts))
    columns = [index for index in range(len(schema.used)) if index not in schema.texts]
    others, known = rows.typed.select(columns), rows.statistics

    def extended(by_column: Array, of_a_coordinate: float) -> Array:
        return np.append(by_column[columns], np.full(len(of_texts), of_a_coordinate, by_column.dtype))

    # The coordinates keep their scale, on which a whole text counts as much as one standardised number.
    statistics = ColumnStatistics(
        kinds=extended(known.kinds, Kind.FLOAT),
        means=extended(known.means, 0),
        spreads=extended(known.spreads, 1),
        missing_shares=extended(known.missing_shares, 0),
        fences={columns.index(index): fence for index, fence in known.fences.items()},
    )
    used = [*others.schema.used, *(schema.used[sources[feature]] for feature in of_texts)]
    typed = attrs.evolve(
        others,
        schema=attrs.evolve(others.schema, used=used, kinds=statistics.kinds),
        cells=np.hstack([others.cells, rows.encoded(encoder)[:, of_texts]]),
    )
    return rows.retyped(typed, statistics)
