"""Which of a file's first rows names the columns, and which are titles, units or data."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from imbcore import ImbcoreError, notice
from imbcore_formats.lines import PHRASE, Line

NUMBER_OR_DATE = re.compile(r"[<>]?[-+.$€£]?\d[-\d.,:/' eE+%\s]*")
NO_VALUE = re.compile(r"[-?.<#\s\u2013\u2014]*+(n[./]?a|nan|nat|null|none|missing|unknown|inf|\\n)?[.>\s]*", re.I)


def split_head(head: list[Line], header: int | None, source: str) -> tuple[Line | None, list[Line]]:
    """The row of names, if there is one, and the rows of data. `header` is its line's number, or 0 for none."""
    if header == 0:
        return None, head
    if header is None:
        named = _detect_header(head, source)
        if named is None:
            return None, list(itertools.dropwhile(lambda line: _is_title(line, head), head))
    elif (named := next((line for line in head if line.number == header), None)) is None:
        raise ImbcoreError(f"Line {header} of {source} is empty or too far down to name the columns. Mend --header.")
    body = [line for line in head if line.number > named.number]
    if len(body) > 5 and _holds_units(body[0], body[1:]):
        notice(f"Line {body[0].number} of {source} holds units or remarks rather than values, and is left out.")
        return named, body[1:]
    return named, body


def _below_titles(head: list[Line]) -> list[Line]:
    """The rows from the first that is more than half as full as the usual one."""
    usual = sorted(line.filled for line in head)[len(head) // 2]
    return head[next(index for index, line in enumerate(head) if line.filled > usual / 2) :]


def _is_title(line: Line, head: list[Line]) -> bool:
    """Without a header, a row of few values is data unless it is narrower than the rest or holds a phrase."""
    first = _below_titles(head)[0]
    has_phrase = any(_is_word(cell) and re.search(PHRASE, cell) for cell in line.cells)
    return line.number < first.number and (has_phrase or len(line.cells) < len(first.cells))


def _detect_header(head: list[Line], source: str) -> Line | None:
    columns = _columns(head[len(head) // 2 :])
    numeric = [position for position, cells in enumerate(columns) if _holds_numbers(cells)]
    rows = _below_titles(head)

    first_data = _first_data_row(rows, numeric, len(columns)) if numeric else 0
    if first_data == 0:
        if _names_columns(rows[0], rows[1:], numeric):
            return rows[0]
        notice(f"{source} has no header, so its columns are named column_1 and on. --header says otherwise.")
        return None
    # A title or a row of groups has fewer different words than the row of names.
    variety = [len({cell for cell in line.cells if _is_word(cell)}) for line in rows[:first_data]]
    best = [line for line, count in zip(rows, variety, strict=False) if count == max(variety)]
    if len(best) > 1 and best[0].cells != best[1].cells:
        raise ImbcoreError(
            f"Line {best[0].number} or line {best[1].number} of {source} could be the header. Say which with --header."
        )
    return best[0]


def _first_data_row(rows: list[Line], numeric: list[int], width: int) -> int:
    """The first that has values where the columns have numbers, and is half full unless no row is."""
    sparse = None
    for index, line in enumerate(rows):
        cells = [line.cells[position] for position in numeric if position < len(line.cells)]
        is_like_data = _has_number(cells) and (_are_values(cells) or _has_word_of(line, rows[index + 1 :]))
        if is_like_data or not any(map(_is_word, cells)):
            if line.filled > width / 2:
                return index
            if sparse is None and _holds_numbers(cells):
                sparse = index
    return sparse or 0


def _columns(lines: list[Line]) -> list[tuple[str, ...]]:
    """Of the lines that have the commonest width, up to the last column that holds anything."""
    width = Counter(len(line.cells) for line in lines).most_common(1)[0][0]
    columns = list(zip(*(line.cells for line in lines if len(line.cells) == width), strict=True))
    while not any(cell.strip() for cell in columns[-1]):
        columns.pop()
    return columns


def _is_word(cell: str) -> bool:
    return not (NUMBER_OR_DATE.fullmatch(cell.strip()) or NO_VALUE.fullmatch(cell))


def _has_number(cells: Sequence[str]) -> bool:
    return any(NUMBER_OR_DATE.fullmatch(cell.strip()) for cell in cells)


def _are_values(cells: Sequence[str]) -> bool:
    """Mostly numbers, and in no order. Numbers that name columns, such as years, rise or fall."""
    numbers = [float(cell) for cell in cells if re.fullmatch(r"\s*-?\d+(\.\d+)?\s*", cell)]
    return len(numbers) > len(cells) / 2 and sorted(set(numbers)) not in (numbers, numbers[::-1])


def _has_word_of(line: Line, rest: list[Line]) -> bool:
    """Whether a word of the line comes again in its column, but for its digits: C0 is like C12."""
    words = {at: re.sub(r"\d+", "0", cell) for at, cell in enumerate(line.cells) if _is_word(cell)}
    below = ((at, other.cells[at]) for other in rest for at in words if at < len(other.cells))
    return any(re.sub(r"\d+", "0", cell) == words[at] for at, cell in below)


def _holds_numbers(cells: Sequence[str]) -> bool:
    counts = {cell: count for cell, count in Counter(cells).items() if not NO_VALUE.fullmatch(cell)}
    return bool(counts) and sum(counts[cell] for cell in counts if _is_word(cell)) <= sum(counts.values()) / 10


def _holds_units(line: Line, rest: list[Line]) -> bool:
    """A row under the header with words where the columns have numbers, and nothing that is like a value."""
    numeric = [cell for cell, below in zip(line.cells, _columns(rest), strict=False) if _holds_numbers(below)]
    units = set(filter(_is_word, numeric))
    # One word, in a row that has others among the text columns, may well stand for a missing number.
    has_units = len(units) > 1 or (len(numeric) > 1 and bool(units) and units == set(filter(_is_word, line.cells)))
    return has_units and not _has_number(numeric) and not _has_word_of(line, rest)


def _names_columns(first: Line, rest: list[Line], numeric: list[int]) -> bool:
    """For a first row with numbers where the columns have numbers, which may yet be years or positions."""
    cells = [cell.strip() for cell in first.cells]
    if len(rest) < 3 and not numeric:
        return True
    numbers = [cells[at] for at in numeric if at < len(cells) and cells[at]]
    if not all(map(str.isdecimal, numbers)) or len(set(filter(None, cells))) < first.filled:
        return False
    is_new = _are_new_words(cells, rest, numeric)
    if is_new:
        return all(is_new) if numeric else sum(is_new) > len(is_new) / 2
    counted = list(map(int, numbers))
    is_run = bool(counted) and counted == list(range(counted[0], counted[0] + len(numeric)))
    has_fractions = any("." in cell for line in rest for cell in line.cells)
    return (is_run and (len(counted) > 2 or has_fractions)) or not numeric


def _are_new_words(cells: list[str], rest: list[Line], numeric: list[int]) -> list[bool]:
    """For each word above a column of few different values, whether it is none of them."""
    is_new = []
    for position in set(range(len(cells))) - set(numeric):
        below = [line.cells[position].strip() for line in rest if position < len(line.cells)]
        if _is_word(cells[position]) and len(set(below)) <= max(2, len(below) / 4):
            is_new.append(cells[position] not in below)
    return is_new
