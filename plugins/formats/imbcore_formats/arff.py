"""Weka's ARFF, dense and sparse, and KEEL's dialect of it."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from imbcore import ImbcoreError
from imbcore_formats import delimited
from imbcore_formats.lines import Line, grid_of
from imbcore_formats.streams import text_blocks
from imbcore_tables import Batch, RawTable, ReadOptions

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
FIELD = re.compile(rf"\s*((?:\d+\s+)?(?:{QUOTED})|[^,]*?)\s*(?:,|$)")
CELLS_PER_BATCH = 1 << 21


class Attribute(NamedTuple):
    name: str
    levels: list[str] | None
    is_numeric: bool


def read_if_declared(path: Path, options: ReadOptions) -> RawTable:
    """KEEL's files end in .dat, as many delimited ones do."""
    first = next(_lines(path, options), (0, ""))[1]
    return (read if first.startswith("@") else delimited.read)(path, options)


def read(path: Path, options: ReadOptions) -> RawTable:
    lines, attributes, outputs = _lines(path, options), [], []
    for number, line in lines:
        keyword, *rest = line.split(None, 1)
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            attributes.append(_attribute(line, f"Line {number} of {path.name}"))
        elif keyword.lower() in ("@output", "@outputs"):
            outputs = _fields("".join(rest))
    else:
        raise ImbcoreError(f"{path.name} has no @data line. It may be cut short, or not be ARFF.")
    names = [attribute.name for attribute in attributes]
    if not names or len(set(names)) < len(names):
        raise ImbcoreError(f"{path.name} must declare each column once, with @attribute.")
    return RawTable(
        columns=names,
        batches=_batches(lines, attributes, path.name),
        target=outputs[0] if len(outputs) == 1 and outputs[0] in names else None,
        categorical=[attribute.name for attribute in attributes if attribute.levels is not None],
        numeric=[attribute.name for attribute in attributes if attribute.is_numeric],
        separator=",",
    )


def _lines(path: Path, options: ReadOptions) -> Iterator[tuple[int, str]]:
    blocks = (block.removesuffix("\n").split("\n") for block in text_blocks(path, options.encoding))
    for number, line in enumerate(itertools.chain.from_iterable(blocks), 1):
        if (line := line.strip()) and not line.startswith("%"):
            yield number, line


def _attribute(line: str, place: str) -> Attribute:
    match = ATTRIBUTE.fullmatch(line)
    if not match or match[2].lower().startswith("relational"):
        raise ImbcoreError(f"{place} must give a column's name and then a numeric, nominal, string or date type.")
    levels = _fields(match[2][1 : match[2].rfind("}")]) if match[2].startswith("{") else None
    return Attribute(_unquoted(match[1]), levels, match[2].lower().startswith(("numeric", "real", "integer")))


def _unquoted(field: str) -> str:
    return re.sub(r"\\(.)", r"\1", field[1:-1]) if re.fullmatch(QUOTED, field) else field


def _fields(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return [field.strip() for field in text.split(",")]
    fields = FIELD.findall(text)
    return [_unquoted(field) for field in (fields if text.endswith(",") else fields[:-1])]


def _batches(lines: Iterator[tuple[int, str]], attributes: list[Attribute], source: str) -> Iterator[Batch]:
    # What a sparse row leaves out is 0, or a nominal column's first level.
    omitted = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]

    def parsed(number: int, line: str) -> Line:
        cells = _sparse_cells(line, omitted) if line.startswith("{") else _fields(line)
        if len(cells) != len(attributes):
            raise ImbcoreError(f"Line {number} of {source} does not fit the {len(attributes)} declared columns.")
        return Line(number, cells)

    while rows := [parsed(*line) for line in itertools.islice(lines, 1 + CELLS_PER_BATCH // len(attributes))]:
        grid, numbers = grid_of(rows, len(attributes))
        yield Batch(pl.DataFrame({a.name: column for a, column in zip(attributes, grid, strict=True)}), numbers)


def _sparse_cells(line: str, omitted: list[str]) -> list[str]:
    """No cells, if the row is malformed."""
    cells = omitted.copy()
    for entry in filter(None, _fields(line[1:-1])):
        position, *value = entry.split(None, 1)
        if not (value and position.isdecimal() and int(position) < len(cells)):
            return []
        cells[int(position)] = _unquoted(value[0])
    return cells if line.endswith("}") else []
