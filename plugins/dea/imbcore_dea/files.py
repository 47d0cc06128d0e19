"""From a user's file to units, and back to that file with the scores beside its own cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore.errors import listing
from imbcore_dea.efficiency import Efficiency
from imbcore_dea.units import Units
from imbcore_tables import TableFile, as_categories, beside, writable_format, write_table


def read_units(file: TableFile, inputs: Sequence[str], outputs: Sequence[str], by: Sequence[str]) -> Units:
    input_names, output_names, keys = file.find(inputs), file.find(outputs), file.find(by)
    measures = input_names + output_names
    if repeated := [name for name, count in Counter(measures + keys).items() if count > 1]:
        raise ImbcoreError(f"Column {repeated[0]!r} is named twice. Give it once, in --inputs, --outputs or --by.")
    file.expect(dict.fromkeys(measures, "numbers"))
    file.expect(dict.fromkeys(keys, "words"))
    table, lines, _ = file.read(measures + keys)
    for name in measures:
        if not (table[name].dtype.is_numeric() or table[name].dtype in (pl.Boolean, pl.Null)):
            raise ImbcoreError(f"Column {name!r} must hold numbers, not values such as {table[name][0]}.")
    return Units(
        values=pl.DataFrame([table[name].cast(pl.Float64) for name in measures]).to_numpy(),
        names=measures,
        n_inputs=len(input_names),
        keys=[(name, _group_names(table[name])) for name in keys],
        place=lambda row: f"row {row + 1} at {file.place(lines[row])}",
    )


def _group_names(column: pl.Series) -> list[object]:
    """As in a category, case and spacing make no other group."""
    if column.dtype != pl.String:
        return (column.fill_nan(None) if column.dtype.is_float() else column).to_list()
    return as_categories(column).to_list()


def write_scored(file: TableFile, efficiency: Efficiency, output: Path) -> list[str]:
    """Returns the names of the columns that it wrote."""
    as_text = writable_format(output).is_text and file.format.is_text
    added = pl.DataFrame(efficiency.columns())
    if as_text and any(getattr(spelling, "decimal", ".") == "," for spelling in file.parser.spellings.values()):
        added = added.with_columns(pl.col(pl.Float64).cast(pl.String).str.replace(".", ",", literal=True))
    if taken := [repr(name) for name in added.columns if name in file.columns]:
        notice(f"{file.path.name} already has {listing(taken)}. Its own are kept, with input_ before the name.")

    def batches() -> Iterator[pl.DataFrame]:
        start = 0
        for batch in file.batches():
            rows = batch.rows if as_text else file.typed(batch, file.columns)
            yield beside(rows, added.slice(start, rows.height))
            start += rows.height

    write_table(batches(), output, file.raw.separator)
    return beside(pl.DataFrame(schema=file.columns), added.clear()).columns
