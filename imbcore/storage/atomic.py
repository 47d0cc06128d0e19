"""A file is replaced whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from imbcore.errors import ImbcoreError


@contextlib.contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A temporary file beside `path`, which takes its place only once it is complete."""
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device has no old content to keep.
        with Path(path).open("wb") as stream:
            yield stream
        return
    final = Path(path).resolve()
    partial = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with partial.open("xb") as file:
            if final.exists():
                shutil.copymode(final, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(final)
    except OSError as error:
        raise ImbcoreError(f"Cannot write {path}: {error.strerror or error}. What was there is unchanged.") from error
    finally:
        partial.unlink(missing_ok=True)
