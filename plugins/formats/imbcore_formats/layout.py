"""Where the table is in a grid of cells that may also hold a title, and what its columns are called."""

from collections import Counter
from typing import NamedTuple

from imbcore import ImbcoreError, notice
from imbcore.errors import listing
from imbcore_formats.header import split_head
from imbcore_formats.lines import Line

HEAD_ROWS, FEWEST_HEAD_ROWS, HEAD_CELLS = 300, 30, 15_000
MOST_COLUMNS = 100_000


class Layout(NamedTuple):
    width: int
    columns: dict[str, int]
    """Each column's position. One with neither a name nor values is no column."""
    first_line: int
    has_header: bool


def find_layout(rows: list[Line], header: int | None, source: str) -> Layout:
    """From the file's first rows."""
    head = [line for line in rows if any(map(str.strip, line.cells))]
    if not head:
        raise ImbcoreError(f"{source} is empty.")
    n_judged = len(head) if header else max(FEWEST_HEAD_ROWS, HEAD_CELLS // len(head[-1].cells))
    named, body = split_head(head[:n_judged], header, source)  # The first rows of a wide table say enough.
    body += head[n_judged:]
    titles = [" ".join(cell.split()) for cell in named.cells] if named else []
    while titles and not titles[-1]:
        titles.pop()
    width = max(Counter(len(line.cells) for line in body or head).most_common(1)[0][0], len(titles))
    if width > MOST_COLUMNS:
        raise ImbcoreError(f"{source} has {width:,} columns. The limit is {MOST_COLUMNS:,}.")
    titles += [""] * (width - len(titles))
    used = [position for position in range(width) if titles[position] or _has_values(body, position)]
    if named and any(position >= len(named.cells) for position in used):
        raise ImbcoreError(
            f"Line {named.number} of {source} names {len(named.cells)} columns, but the rows have {width} fields. "
            f"Name the rest, or give the right --header or --separator."
        )
    last_above = head[-len(body) - 1].number if len(body) < len(head) else 0
    after_head = head[-1].number + 1 + "".join(head[-1].cells).count("\n")
    first_line = next((line.number for line in rows if line.number > last_above), after_head)
    return Layout(width, _named_columns(titles, used, source), first_line, has_header=named is not None)


def _has_values(body: list[Line], position: int) -> bool:
    return any(line.cells[position].strip() for line in body if position < len(line.cells))


def _named_columns(titles: list[str], used: list[int], source: str) -> dict[str, int]:
    """A missing or repeated title gets its position added, as often as it takes to be no other column's name."""
    columns, taken, repeated = dict[str, int](), set(titles), []
    for position in used:
        name = title = titles[position]
        if not title or title in columns:
            name = f"{title or 'column'}_{position + 1}"
            while name in taken:
                name += f"_{position + 1}"
            taken.add(name)
            if title:
                repeated.append(name)
        columns[name] = position
    if repeated:
        notice(f"{source} repeats column names. The repeats get their position added: {listing(repeated, most=3)}.")
    return columns
