"""A file's bytes, unpacked if it is compressed, and its text in blocks of whole lines."""

import bz2
import contextlib
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from imbcore import ImbcoreError
from imbcore.errors import listing

BLOCK, LARGEST_BLOCK = 1 << 22, 1 << 26
LINES_PER_BLOCK = 2000
"""Each block costs some time for every column, so a wide file's blocks grow to hold this many lines."""
LONGEST_LINE = 1 << 26
FREELY_UNPACKED, GREATEST_EXPANSION = 1 << 28, 250
OTHER_ARCHIVES = re.compile(rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\0|  \0)", re.DOTALL)


def check_expansion(path: Path, size: int) -> None:
    if size > max(FREELY_UNPACKED, GREATEST_EXPANSION * path.stat().st_size):
        raise ImbcoreError(
            f"{path.name} unpacks to more than {GREATEST_EXPANSION} times its size, which tables do not. "
            f"If it is sound, unpack it or save it as CSV first."
        )


def _open_zip(path: Path) -> Any:
    """The one file in an archive. A workbook is an archive too, and stays as it is."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(path, sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.\w", name)]
        if {"[Content_Types].xml", "content.xml"} & set(names):
            return path.open("rb")
        if len(names) != 1 and path.stem not in names:
            raise ImbcoreError(f"{path.name} holds {len(names)} files: {listing(names)}. Unpack it and name one.")
        return archive.open(path.stem if path.stem in names else names[0])


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[Any]:
    openers: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}
    with path.open("rb") as plain:
        start = plain.peek()
        opener = next((it for mark, it in (openers | {b"PK\3\4": _open_zip}).items() if re.match(mark, start)), None)
        try:
            with opener(path) if opener else plain as file:
                if OTHER_ARCHIVES.match(file.peek(512)):
                    raise ImbcoreError(f"{path.name} is a tar, Zstandard, 7z or RAR archive. Unpack it first.")
                yield file
        except (EOFError, OSError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
            raise ImbcoreError(f"{path.name} is cut short, damaged or locked: {error}.") from error


def whole(path: Path) -> io.BytesIO:
    content = io.BytesIO()
    with unpacked(path) as file:
        while content.write(file.read(BLOCK)):
            check_expansion(path, content.tell())
    content.seek(0)
    return content


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """Blocks with `\\n` for every kind of line end."""
    total, size = 0, BLOCK
    try:
        with unpacked(path) as binary, io.TextIOWrapper(binary, encoding) as file:
            while block := file.read(size):
                block += (line_end := file.readline(LONGEST_LINE))
                if len(line_end) == LONGEST_LINE:
                    raise ImbcoreError(f"{path.name} has a row of more than {LONGEST_LINE:,} characters.")
                yield block if total else block.removeprefix("\N{BYTE ORDER MARK}")
                if not total:
                    size = max(BLOCK, min(LARGEST_BLOCK, LINES_PER_BLOCK * len(block) // (block.count("\n") + 1)))
                total += len(block)
                check_expansion(path, total)
    except UnicodeError as error:
        raise ImbcoreError(
            f"{path.name} is not {encoding} text. Name its encoding with --encoding: "
            f"cp1252 is usual for files from Excel on Windows, and utf-16 for its Unicode text."
        ) from error
    except LookupError as error:
        raise ImbcoreError(f"--encoding {encoding} is not a text encoding. Try utf-8, cp1252 or utf-16.") from error
