"""A file is replaced whole or not at all."""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from imbcore.errors import ImbcoreError

unfinished: set[Path] = set()
"""The temporary files that are being written, for a process that must end at once to remove."""


@contextlib.contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A temporary file beside `path`, which takes its place only once it is complete."""
    is_stream = Path(path).exists() and not Path(path).is_file()  # A pipe or a device has no old content to keep.
    try:
        with Path(path).open("wb") if is_stream else _beside(Path(path).resolve()) as file:
            yield file
    except ImbcoreError:
        raise
    except Exception as error:
        # Libraries wrap the system's refusal in errors of their own.
        cause = error if isinstance(error, OSError) else error.__context__
        if not (isinstance(cause, OSError) or re.search("os error|transport error", str(error))):
            raise
        reason = getattr(cause, "strerror", None) or f"the disk may be full ({error})"
        raise ImbcoreError(f"Cannot write {path}: {reason}. What was there is unchanged.") from error


@contextlib.contextmanager
def _beside(final: Path) -> Iterator[BinaryIO]:
    partial = _temporary_name(final)
    unfinished.add(partial)
    try:
        with partial.open("xb") as file:
            if final.exists():
                shutil.copymode(final, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(final)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
        unfinished.discard(partial)


def require_writable(path: Path) -> None:
    """Refuse now what `replacing` would refuse after the work is done. Only trying tells, on some file systems."""
    if path.exists() and not path.is_file():
        return
    probe = _temporary_name(path.resolve())
    try:
        probe.open("xb").close()
        probe.unlink()
    except OSError as error:
        raise ImbcoreError(f"Cannot write {path}: {error.strerror}. Choose another folder.") from error


def _temporary_name(final: Path) -> Path:
    return final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.part")
