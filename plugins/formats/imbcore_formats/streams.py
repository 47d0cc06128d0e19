"""A text file, gzipped or not, in blocks of whole lines."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from imbcore import ImbcoreError

BLOCK, LARGEST_BLOCK = 1 << 22, 1 << 26
LINES_PER_BLOCK = 2000
"""Each block costs some time for every column, so a wide file's blocks grow to hold this many lines."""
LONGEST_LINE = 1 << 26
MOST_LINES_IN_A_FIELD = 1000
FREELY_UNPACKED = 1 << 28
GREATEST_EXPANSION = 250


def check_expansion(path: Path, unpacked: int) -> None:
    if unpacked > max(FREELY_UNPACKED, GREATEST_EXPANSION * path.stat().st_size):
        raise ImbcoreError(
            f"{path.name} unpacks to more than {GREATEST_EXPANSION} times its size, which tables do not. "
            f"If it is sound, unpack it or save it as CSV first."
        )


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """Blocks with `\\n` for every kind of line end. None ends inside a quoted field."""
    opener = gzip.open if path.suffix.casefold() == ".gz" else open
    unpacked, size = 0, BLOCK
    try:
        with opener(path, "rt", encoding=encoding) as file:
            while block := file.read(size):
                block = _completed(block, file, path.name)
                yield block if unpacked else block.removeprefix("\N{BYTE ORDER MARK}")
                if not unpacked:
                    size = max(BLOCK, min(LARGEST_BLOCK, LINES_PER_BLOCK * len(block) // (block.count("\n") + 1)))
                unpacked += len(block)
                check_expansion(path, unpacked)
    except UnicodeError as error:
        raise ImbcoreError(
            f"{path.name} is not {encoding} text. Name its encoding with --encoding: "
            f"cp1252 is usual for files from Excel on Windows, and utf-16 for its Unicode text."
        ) from error
    except LookupError as error:
        raise ImbcoreError(f"--encoding {encoding} is not a text encoding. Try utf-8, cp1252 or utf-16.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ImbcoreError(f"{path.name} is cut short or damaged: {error}.") from error


def _completed(block: str, file: IO[Any], source: str) -> str:
    """The block up to the end of its last row. A stray quote has no partner, so the search for one is bounded."""
    pieces, quotes, allowance = [block], block.count('"') if '"' in block else 0, LONGEST_LINE
    while line := file.readline(allowance):
        pieces.append(line)
        quotes, allowance = quotes + line.count('"'), allowance - len(line)
        if not allowance:
            raise ImbcoreError(f"{source} has a row of more than {LONGEST_LINE:,} characters.")
        if not quotes % 2 or len(pieces) > MOST_LINES_IN_A_FIELD:
            break
    return "".join(pieces)
