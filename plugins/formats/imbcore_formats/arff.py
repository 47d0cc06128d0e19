"""Weka's ARFF, dense and sparse, and KEEL's dialect of it."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from imbcore import ImbcoreError
from imbcore_formats.java_dates import parsed_dates
from imbcore_formats.lines import Line, grid_of
from imbcore_formats.streams import text_blocks
from imbcore_tables import Batch, RawTable, ReadOptions

QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
KINDS = rf"\{{(?P<levels>(?:{QUOTED}|[^}}])*)\}}|(?P<number>numeric|real|integer)|date\s+(?P<date>{QUOTED}|[^\s%]+)"
ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{QUOTED}|[^\s{{]++)\s*+(?:{KINDS}|(?!relational)\w)", re.IGNORECASE)
FIELD = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*(?:,|$))|(?!{QUOTED})[^,]*)")
WORD = re.compile(rf"{QUOTED}|[^\s,]+")
ENTRY = re.compile(rf"[\s,]*(?:(\d+)\s+({QUOTED}|[^,]*?)(?=\s*(?:,|$)|\s+\d+\s+[^\s,])|[^\s,])")
BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+")
WEIGHT = re.compile(r"\{\s*([-+.\deE]+)\s*\}")
ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
CELLS_PER_BATCH = 1 << 21


class Attribute(NamedTuple):
    name: str
    levels: list[str] | None = None
    is_numeric: bool = False
    date_format: str | None = None


def read(path: Path, options: ReadOptions) -> RawTable:
    lines, attributes, roles = _lines(path, options), [], {}
    for number, line in lines:
        keyword, *rest = _uncommented(line).split(None, 1)
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            attributes.append(_attribute(line, f"Line {number} of {path.name}"))
        elif keyword.lower() in ("@input", "@inputs", "@output", "@outputs"):
            roles[keyword.lower().removesuffix("s")] = _listed("".join(rest))
    else:
        raise ImbcoreError(f"{path.name} has no @data line. It may be cut short, or not be ARFF.")
    names = [attribute.name for attribute in attributes]
    if not names or len(set(names)) < len(names):
        raise ImbcoreError(f"{path.name} must declare each column once, with @attribute.")
    inputs = set(roles.get("@input", names))
    others = [name for name in names if name not in inputs] if inputs <= set(names) else []
    outputs = roles.get("@output", others)
    target = outputs[0] if len(outputs) == 1 and outputs[0] in names else None
    levels = {attribute.name: attribute.levels for attribute in attributes if attribute.levels is not None}
    weight = "instance_weight" if _has_weights(path, options) else None
    while weight in names:
        weight = f"{weight}_"
    added = [weight] if weight else []
    return RawTable(
        columns=names + added,
        batches=_batches(lines, attributes, added, path.name),
        target=target,
        categorical=list(levels),
        numeric=[attribute.name for attribute in attributes if attribute.is_numeric] + added,
        levels=levels,
        weight=weight,
        unused=[name for name in others if name != target],
        separator=",",
    )


def _lines(path: Path, options: ReadOptions) -> Iterator[tuple[int, str]]:
    blocks = (block.removesuffix("\n").split("\n") for block in text_blocks(path, options.encoding))
    for number, line in enumerate(itertools.chain.from_iterable(blocks), 1):
        if (line := line.strip()) and not line.startswith("%"):
            yield number, line


def _uncommented(line: str) -> str:
    return BEFORE_COMMENT.findall(line)[0].rstrip() if "%" in line else line


def _without_weight(line: str) -> tuple[str, str | None]:
    if line.endswith("}") and (weight := WEIGHT.fullmatch(line, max(1, line.rfind("{")))):
        return line[: weight.start()].rstrip().removesuffix(",").rstrip(), weight[1]
    return line, None


def _has_weights(path: Path, options: ReadOptions) -> bool:
    """A weight of 1 need not be written, so the first may be on any line."""
    rows = (_uncommented(line) for _, line in _lines(path, options) if not line.startswith("@"))
    return any(map(WEIGHT.search, text_blocks(path, options.encoding))) and any(_without_weight(it)[1] for it in rows)


def _attribute(line: str, place: str) -> Attribute:
    if not (match := ATTRIBUTE.match(line)):
        raise ImbcoreError(f"{place} must give a column's name and then a numeric, nominal, string or date type.")
    levels = None if match["levels"] is None else _listed(match["levels"])
    return Attribute(_value(match["name"]), levels, bool(match["number"]), match["date"] and _value(match["date"]))


def _value(field: str) -> str:
    """Without its quotes and escapes. Only a bare question mark is a missing value."""
    field = field.strip()
    if len(field) < 2 or field[0] not in "'\"" or field[-1] != field[0]:
        return "" if field == "?" else field
    return re.sub(r"\\(u[\da-fA-F]{4}|[0-3]?[0-7]{1,2}|.)", _escaped, field[1:-1]) if "\\" in field else field[1:-1]


def _escaped(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)).encode(errors="replace").decode() if len(code) > 1 else ESCAPES.get(code, code)


def _listed(text: str, count: int | None = None) -> list[str]:
    """Values with commas between, which in KEEL may hold spaces, or else with any spaces and commas between."""
    is_plain = "'" not in text and '"' not in text
    fields = text.split(",") if is_plain else FIELD.findall(text)
    if len(fields) != count if count else len(fields) < 2:
        fields = WORD.findall(text)
    return list(map(str.strip if is_plain and "?" not in text else _value, fields))


def _batches(
    lines: Iterator[tuple[int, str]], attributes: list[Attribute], added: list[str], source: str
) -> Iterator[Batch]:
    # What a sparse row leaves out is 0, or a nominal column's first level.
    omitted = [it.levels[0] if it.levels else "" if it.date_format else "0" for it in attributes]
    has_percents = any("%" in level for attribute in attributes for level in attribute.levels or ())

    def parsed(number: int, line: str) -> Line:
        # KEEL does not quote a level such as 10%, so there only a sign that follows a space starts a comment.
        is_level = has_percents and not re.search(r"[\s'\"]%", line)
        line, weight = _without_weight(line if is_level else _uncommented(line))
        cells = _sparse_cells(line, omitted) if line.startswith("{") else _listed(line, len(attributes))
        if len(cells) != len(attributes):
            raise ImbcoreError(f"Line {number} of {source} does not fit the {len(attributes)} declared columns.")
        return Line(number, [*cells, weight or "1"] if added else cells)

    while rows := [parsed(*line) for line in itertools.islice(lines, 1 + CELLS_PER_BATCH // len(attributes))]:
        grid, numbers = grid_of(rows, len(attributes) + len(added))
        grid.columns = [attribute.name for attribute in attributes] + added
        dates = (parsed_dates(grid[it.name], it.date_format, numbers, source) for it in attributes if it.date_format)
        yield Batch(grid.with_columns(dates), numbers)


def _sparse_cells(line: str, omitted: list[str]) -> list[str]:
    """No cells, if the row is malformed."""
    cells = omitted.copy()
    for position, value in ENTRY.findall(line[1:-1]):
        if not (value and int(position) < len(cells)):
            return []
        cells[int(position)] = _value(value)
    return cells if line.endswith("}") else []
