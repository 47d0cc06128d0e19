"""A file whose rows a model is to score or be tested on."""

from collections.abc import Sequence

import polars as pl

from imbcore.data import PolarsTable, Schema, Table
from imbcore_tables.formats import Batch
from imbcore_tables.reading import TableFile
from imbcore_tables.schema import Source, TableSchema


class LaterFile:
    """Finds a model's columns in a file. Their cells stay as the file has them, for the model's schema to read."""

    def __init__(self, file: TableFile, schema: Schema, ids: Sequence[str] = ()) -> None:
        assert isinstance(schema, TableSchema)
        self.file = file
        file.parser.missing |= set(schema.missing)
        if schema.headerless_names and not file.raw.has_header:
            unlabelled = [name for name in schema.headerless_names if name != schema.target]
            file.name_columns(unlabelled if len(file.columns) == len(unlabelled) else schema.headerless_names)
        self.ids = list(dict.fromkeys([*file.find(ids), *file.match(schema.identifiers).values()]))
        """The columns that go with a row's prediction."""
        self.zeros = [name for name in schema.names or () if file.raw.omits_zeros and name not in file.columns]
        if self.zeros:
            self.features = [name for name in schema.names or () if name in file.columns]
        elif schema.names and (schema.has_text_names or file.match(schema.names)):
            self.features = list(file.match(schema.names, lacks="columns that the model needs").values())
        else:
            is_whole = len(file.columns) == schema.n_given
            self.features = [name for name in file.columns if is_whole or name not in self.ids]

    def table(self, batch: Batch) -> Table:
        """A batch's features, for any method of the model."""
        zeros = [pl.zeros(batch.rows.height, eager=True).rename(name) for name in dict.fromkeys(self.zeros)]
        table = PolarsTable(pl.DataFrame([*self.file.plain(batch, dict.fromkeys(self.features)), *zeros]))
        table.source = Source(parser=self.file.parser, place=lambda row: self.file.place(batch.lines[row]))
        return table
