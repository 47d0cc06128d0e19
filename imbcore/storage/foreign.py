"""Other libraries' objects, which skops stores without code."""

import copy
import io
import json
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

TRUSTED = (
    "numpy.dtype",
    "numpy.number",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
)
"""What scikit-learn's usual estimators hold beyond the types that skops trusts. None of it runs on loading."""
SKOPS_TREE = "schema.json"


def dumps(value: Any) -> bytes:
    import skops.io  # It takes a second, which a model of bundled parts need not pay.

    payload: bytes = skops.io.dumps(value)
    loads(payload)  # What could not be loaded is not saved.
    return payload


def types_in(payload: bytes) -> set[str]:
    """The types that need someone's trust."""
    import skops.io

    return set(skops.io.get_untrusted_types(data=payload)) - set(TRUSTED)


def loads(payload: bytes) -> Any:
    """Call this only once all of `types_in` are trusted."""
    import skops.io

    return skops.io.loads(edited(payload, _mend_false_keys), trusted=[*TRUSTED, *types_in(payload)])


def edited(payload: bytes, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> bytes:
    """A skops file in which each JSON object has gone through `edit`."""
    with zipfile.ZipFile(io.BytesIO(payload)) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, json.dumps(json.loads(content, object_hook=edit)) if name == SKOPS_TREE else content)
    return result.getvalue()


def _mend_false_keys(node: dict[str, Any]) -> dict[str, Any]:
    """skops writes the key False as "false", and reads it back as bool("false")."""
    if node.get("__loader__") == "DictNode" and "false" in node["content"]:
        types = (key_type["__class__"] for key_type in node["key_types"]["content"])
        pairs = zip(node["content"].items(), types, strict=False)
        node["content"] = {"" if (key, type_) == ("false", "bool") else key: item for (key, item), type_ in pairs}
    return node


def held_by(value: Any, is_wanted: Callable[[Any], bool], seen: set[int] | None = None) -> Iterator[Any]:
    """The wanted objects inside a value, wherever its attributes and containers hold them."""
    seen = set() if seen is None else seen
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    if is_wanted(value):
        yield value
        return
    inside = value if isinstance(value, dict | list | tuple | np.ndarray) else getattr(value, "__dict__", {})
    if isinstance(inside, np.ndarray):
        inside = inside.ravel() if inside.dtype == object else ()
    for item in inside.values() if isinstance(inside, dict) else inside:
        yield from held_by(item, is_wanted, seen)


def with_replaced(value: Any, old: list[Any], new: list[Any]) -> Any:
    """A copy of a value that holds each of `new` where it held that of `old`."""
    return copy.deepcopy(value, dict(zip(map(id, old), new, strict=True))) if old else value
