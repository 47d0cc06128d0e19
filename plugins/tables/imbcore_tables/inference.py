"""From a training table to its schema. Where a column can be read in two ways, the learner gets both."""

from collections.abc import Collection
from typing import Any

import attrs
import numpy as np

from imbcore import Array, ImbcoreError, TypedRows
from imbcore.data import ArrayTable, Column, Kind, SparseTable, Table, as_table
from imbcore_tables.codes import coded_columns, may_be_codes
from imbcore_tables.forks import stand_in
from imbcore_tables.identifiers import (
    NoFeatures,
    entities_of,
    is_named_as_identifier,
    is_whole,
    nearly_all_differ,
    no_features,
    notice_left_out,
)
from imbcore_tables.levels import level_reading
from imbcore_tables.oddities import notice_other_words, typical_sizes
from imbcore_tables.schema import TableSchema
from imbcore_tables.typed_text import TypedText

MOST_LEVELS_OF_NUMBERS = 100


def infer_schema(
    table: Table, y: Array, keep: Collection[str] | str, as_written: Collection[int], text: Collection[int]
) -> TypedRows:
    """Text is typed, and a data frame's identifiers and constant columns are left out."""
    if stand_in.is_needed and Kind.CATEGORY in table.kinds:
        inferred: TypedRows = stand_in.call(_without_origin, table, y, keep, as_written, text)
        return attrs.evolve(inferred, origin=table)
    categories, texts = np.flatnonzero(table.kinds == Kind.CATEGORY).tolist(), dict[int, TypedText]()
    if untyped := [at for at in categories if table.columns[at].is_text and at not in as_written and at not in text]:
        from imbcore_tables import text_columns  # It loads polars, which numeric arrays do without.

        texts = text_columns.inferred(table, untyped, y)
    is_frame, names = bool(table.names) or not isinstance(table, ArrayTable | SparseTable), table.names or []

    def column(position: int) -> Column:
        return texts[position].values if position in texts else table.columns[position]

    labels, found = names or list(map(str, range(table.shape[1]))), NoFeatures([], [], [])
    if is_frame and keep != "all":
        found = no_features(list(map(column, range(table.shape[1]))), labels, y, keep)
    # Another library's transformer chooses its own columns, perhaps by position.
    identifiers, constants, names_of_rows = left_out = NoFeatures(
        *([at for at in part if at not in as_written] for part in found)
    )
    notice_left_out(left_out, labels, option="Pipeline's `keep`")
    used = sorted(set(range(table.shape[1])) - {*identifiers, *constants})
    indices = {position: index for index, position in enumerate(used)}
    retyped = {indices[at]: typed.values for at, typed in texts.items() if at in indices}
    for position in text:
        if table.kinds[position] != Kind.CATEGORY:
            raise ImbcoreError(f"Column {table.name(position)} is named as text, but it holds numbers or dates.")

    second_readings = {}
    readable = [at for at in indices if at not in as_written]
    codes = coded_columns(table, {at: typed.values for at, typed in texts.items()}, readable, y)
    for position in readable if is_frame or texts else codes:
        other_words = texts[position].other_words if position in texts else None
        if other_words is not None or position in codes or may_be_codes(column(position), labels[position]):
            has_numbers = (
                other_words is None
                or position in codes
                or len(np.unique(column(position).numbers())) <= MOST_LEVELS_OF_NUMBERS
            )
            second_readings[len(used)] = indices[position], has_numbers
            retyped[len(used)] = level_reading(column(position), other_words, has_numbers)
            used.append(position)
        if other_words is not None and keep != "all":
            notice_other_words(labels[position], set(other_words) - {""})

    spellings = {at: typed.spelling for at, typed in texts.items()}
    facts: dict[str, Any] = {"identifiers": [names[at] for at in (*identifiers, *names_of_rows)] if names else []}
    if source := table.source:
        spellings |= {at: source.parser.spellings.get(name, "words") for at, name in enumerate(names)}
        facts = {name: getattr(source, name) for name in ("target", "identifiers", "headerless_names")}
        facts["missing"] = sorted(source.parser.missing)
    times = [at for at in indices if (at in texts or table.kinds[at] == Kind.TIME) and column(at).kind == Kind.TIME]
    rows = TableSchema.infer(
        table,
        used,
        retyped,
        [*text, *(at for at in readable if nearly_all_differ(column(at)))] if is_frame else text,
        spellings={indices[at]: found for at, found in spellings.items() if at in indices and found != "words"},
        second_readings=second_readings,
        lenient=[indices[at] for at in texts if at in indices and texts[at].spelling != "words"],
        zoned=[indices[at] for at in times if column(at).zone],
        as_written=[indices[at] for at in as_written if at in categories],
        **facts,
    )
    kinds = rows.schema.kinds.copy()
    if is_frame:  # pandas makes floats of whole numbers as soon as one is missing.
        floats = np.flatnonzero(kinds == Kind.FLOAT).tolist()
        kinds[[index for index in floats if used[index] not in as_written and is_whole(column(used[index]))]] = (
            Kind.INTEGER
        )
    schema = attrs.evolve(rows.schema, kinds=kinds, typical_sizes=typical_sizes(rows.cells))  # type: ignore[call-arg]
    candidates = {labels[at]: column(at) for at in found.identifiers}
    if table.library == "pandas" and is_named_as_identifier(str(table.native.index.name)):
        candidates[str(table.native.index.name)] = as_table(table.native.index.to_frame()).columns[0]
    entities = entities_of(candidates, y)
    return attrs.evolve(rows, schema=schema, entities=entities)


def _without_origin(table: Table, *arguments: Any) -> TypedRows:
    return attrs.evolve(infer_schema(table, *arguments), origin=None)
