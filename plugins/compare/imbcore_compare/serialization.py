"""Pickles that carry the source of every `file.py::Class` in them, so that a worker need not see the file."""

import hashlib
import io
import pickle
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import attrs
import cloudpickle

from imbcore import ImbcoreError
from imbcore.components import Choices, locate, parse_spec
from imbcore.storage import replacing

FILE_MODULE_PREFIX = "imbcore_file_"
"""Of the modules that `locate` makes of files."""
FITS_IN_A_SPEC = re.compile(r"[\w./\\:-]+")
_loading = threading.Lock()


@attrs.frozen
class SourceFile:
    absolute_path: str
    content: bytes

    @classmethod
    def read(cls, path: str) -> "SourceFile":
        return cls(str(Path(path).resolve()), Path(path).read_bytes())

    def local_path(self, folder: Path) -> str:
        """The file itself if it is here and equal, so that it finds what lies beside it. Otherwise a copy."""
        original = Path(self.absolute_path)
        if FITS_IN_A_SPEC.fullmatch(str(original)) and original.is_file() and original.read_bytes() == self.content:
            return str(original)
        name = hashlib.sha256(self.absolute_path.encode() + self.content).hexdigest()[:16]
        copy = folder / f"source_{name}.py"
        if not copy.exists():
            with replacing(copy) as file:
                file.write(self.content)
        return str(copy)


def dumps(value: Any) -> bytes:
    """Pickle models or metrics. Data must not come here, since its text could pass for a spec."""
    pickler = _Pickler(stream := io.BytesIO())
    pickler.dump(value)
    return pickle.dumps((pickler.files, stream.getvalue()))


def loads(pickled: bytes, folder: Path) -> tuple[Any, dict[str, str]]:
    """The value, whose specs now name files of this machine, and the path that the client has for each of those."""
    files, content = pickle.loads(pickled)
    with _loading:  # Two threads would each run a file, and get two classes of one name.
        paths = {path: file.local_path(folder) for path, file in files.items()}
        value = _Unpickler(io.BytesIO(content), paths).load()
    return value, {local: path for path, local in paths.items()}


def with_paths(text: str, paths: Mapping[str, str]) -> str:
    """The text, with the files that its specs name replaced by others."""
    if not paths:
        return text
    pattern = "|".join(f"{re.escape(path)}(?=::)" for path in paths)
    return re.sub(pattern, lambda match: paths[match[0]], text)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.files: dict[str, SourceFile] = {}

    def persistent_id(self, value: Any) -> tuple[str, bytes] | None:
        """Text goes as bytes, which pickle does not bring back here."""
        if isinstance(value, str) and ".py::" in value:
            self.files |= {path: SourceFile.read(path) for path in _files_named(value)}
            return "spec", value.encode()
        if isinstance(value, type | FunctionType) and str(value.__module__).startswith(FILE_MODULE_PREFIX):
            module = sys.modules[value.__module__]
            if module.__file__ and _attribute(module, value.__qualname__) is value:
                self.files[module.__file__] = SourceFile.read(module.__file__)
                return "definition", f"{module.__file__}::{value.__qualname__}".encode()
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, paths: Mapping[str, str]) -> None:
        super().__init__(stream)
        self.paths = paths

    def persistent_load(self, reference: tuple[str, bytes]) -> Any:
        kind, text = reference[0], with_paths(reference[1].decode(), self.paths)
        if kind == "spec":
            return text
        path, _, name = text.rpartition("::")
        outer, _, inner = name.partition(".")
        found = locate("component", f"{path}::{outer}")
        return _attribute(found, inner) if inner else found


def _attribute(owner: Any, dotted_name: str) -> Any:
    for name in dotted_name.split("."):
        owner = getattr(owner, name, None)
    return owner


def _files_named(value: Any) -> Iterator[str]:
    """By a spec, and by the specs among its parameters."""
    if isinstance(value, Choices):
        value = value.values
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple):
        for item in value:
            yield from _files_named(item)
    elif isinstance(value, str) and ".py::" in value:
        try:
            name, params = parse_spec(value)
        except ImbcoreError:
            return
        path = name.rpartition("::")[0]
        if Path(path).is_file():
            yield path
        yield from _files_named(params)
