"""Between a model and what format 2 stores of it: a JSON tree, and the arrays and foreign objects that it names."""

import io
import math
import pkgutil
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from imbcore.components.base import Component
from imbcore.components.parameters import parameters_of
from imbcore.errors import ImbcoreError
from imbcore.storage import foreign
from imbcore.storage.names import dotted_name, name_of_type, restored, state_of, type_named

PLACEHOLDER = "imbcore part"
"""Inside another library's object, `[PLACEHOLDER, number]` stands for one of our components."""
Node = Any


class Packer:
    """Turns values into nodes. `members` gathers the files that the nodes name."""

    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}
        self.components: dict[str, type] = {}
        self.holders: list[type] = []
        self.packed: dict[int, tuple[Any, int]] = {}
        """By `id`, each object that has a node, which must outlive the packing, and that node's number."""

    def pack(self, value: Any) -> Node:
        if type(value) is float and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return list(map(self.pack, value))
        if type(value) is tuple:
            return {"tuple": list(map(self.pack, value))}
        if type(value) is dict:
            return {"dict": [[self.pack(key), self.pack(item)] for key, item in value.items()]}
        if isinstance(value, np.bool_ | np.integer | np.float64 | np.float32 | np.str_):
            return {"scalar": self.pack(value.item()), "dtype": value.dtype.str}
        if id(value) in self.packed:
            return {"same": self.packed[id(value)][1]}
        self.packed[id(value)] = value, (number := len(self.packed))
        return {"number": number, **self._pack_object(value)}

    def _pack_object(self, value: Any) -> Node:
        if type(value) is np.ndarray and value.dtype.hasobject:
            return {"objects": self.pack(value.ravel().tolist()), "shape": value.shape}
        if type(value) is np.ndarray:
            np.save(content := io.BytesIO(), value, allow_pickle=False)
            return {"array": self._member("arrays", "npy", content.getvalue())}
        if type(value) is sparse.csr_array:
            return {"sparse": self.pack([value.data, value.indices, value.indptr]), "shape": value.shape}
        name = name_of_type(type(value), self.holders)
        if name is None and isinstance(value, Component):
            name = {"class": dotted_name(type(value))}
        return self._pack_foreign(value) if name is None else {**name, **self._pack_state(value)}

    def _pack_state(self, value: Any) -> Node:
        state, node = state_of(value), {"version": getattr(value, "state_version", 1)}
        if not isinstance(value, Component):
            return node | {"state": self._pack_attributes(state, type(value).__name__)}
        self.holders.append(type(value))
        self.components[value.name] = type(value)
        params = {it.name: state.pop(it.name) for it in parameters_of(type(value)) if it.name in state}
        node |= {"params": self._pack_attributes(params, value), "state": self._pack_attributes(state, value)}
        self.holders.pop()
        return node

    def _pack_attributes(self, attributes: dict[str, Any], owner: object) -> Node:
        packed = {}
        for name, item in attributes.items():
            try:
                packed[name] = self.pack(item)
            except ImbcoreError:
                raise
            except Exception as error:
                raise ImbcoreError(
                    f"The attribute {name} of {owner}, a {type(item).__name__}, cannot be stored without code: {error}"
                ) from error
        return packed

    def _pack_foreign(self, value: Any) -> Node:
        ours = list(foreign.held_by(value, lambda held: isinstance(held, Component)))
        bare = foreign.with_replaced(value, ours, [[PLACEHOLDER, number] for number in range(len(ours))])
        return {"foreign": self._member("foreign", "skops", foreign.dumps(bare)), "parts": self.pack(ours)}

    def _member(self, folder: str, suffix: str, content: bytes) -> str:
        name = f"{folder}/{len(self.members)}.{suffix}"
        self.members[name] = content
        return name


class Unpacker:
    """Turns nodes into values. Call `unpack` only once all of `types_in` are trusted."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = read
        self.unpacked: dict[int, Any] = {}

    def types_in(self, tree: Node) -> Iterator[str]:
        """The dotted names of the types that are neither ours nor trusted by skops."""
        for node in objects_in(tree):
            if "class" in node:
                yield node["class"]
            if "foreign" in node:
                yield from foreign.types_in(self.read(node["foreign"]))

    def unpack(self, node: Node) -> Any:
        match node:
            case list():
                return list(map(self.unpack, node))
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self.unpack(items))
            case {"dict": pairs}:
                return dict(self.unpack(pairs))
            case {"scalar": item, "dtype": dtype}:
                return np.dtype(dtype).type(self.unpack(item))
            case {"same": number}:
                return self.unpacked[number]
            case {"number": number}:
                self.unpacked[number] = self._unpack_object(node)
                return self.unpacked[number]
        return node

    def _unpack_object(self, node: Node) -> Any:
        match node:
            case {"objects": items, "shape": shape}:
                return np.fromiter(self.unpack(items), object, len(items)).reshape(shape)
            case {"array": member}:
                return np.load(io.BytesIO(self.read(member)), allow_pickle=False)
            case {"sparse": arrays, "shape": shape}:
                return sparse.csr_array(tuple(self.unpack(arrays)), shape=tuple(shape))
            case {"foreign": member, "parts": parts}:
                bare, ours = foreign.loads(self.read(member)), self.unpack(parts)
                places = list(foreign.held_by(bare, _is_placeholder)) if ours else []
                return foreign.with_replaced(bare, places, [ours[number] for _, number in places])
        declared = _trusted_class(node["class"]) if "class" in node else type_named(node)
        attributes = node.get("params", {}) | node["state"]
        return restored(declared, {name: self.unpack(item) for name, item in attributes.items()}, node["version"])


def objects_in(node: Node) -> Iterator[dict[str, Any]]:
    """Every node of a tree that is neither a list nor a plain value."""
    if isinstance(node, list):
        for item in node:
            yield from objects_in(item)
    elif isinstance(node, dict):
        yield node
        for key, item in node.items():
            yield from objects_in(list(item.values()) if key in ("params", "state") else item)


def _is_placeholder(value: Any) -> bool:
    return type(value) is list and len(value) == 2 and type(value[0]) is str and value[0] == PLACEHOLDER


def _trusted_class(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(sys.modules[module], attribute) if module in sys.modules else pkgutil.resolve_name(name)
