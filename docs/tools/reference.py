"""The reference of the Python interface, generated from signatures and docstrings."""

import importlib
import inspect
import re
from collections.abc import Iterator
from types import ModuleType

import attrs

import imbcore
from imbcore.components.parameters import parameters_of
from imbcore.components.specs import spelled

PAGES = {
    "imbcore": ["imbcore", "imbcore.constraints", "imbcore.testing"],
    "for-method-authors": ["imbcore.components", "imbcore.data", "imbcore.pipeline", "imbcore.errors"],
    "for-kernel-authors": ["imbcore.compute", "imbcore.compute.lanes", "imbcore.compute.random"],
    "for-command-authors": ["imbcore.cli", "imbcore.cli.options", "imbcore.cli.terminal", "imbcore.storage"],
    "of-plugins": [
        "imbcore_tables",
        "imbcore_commands",
        "imbcore_compare",
        "imbcore_explain",
        "imbcore_monitor",
        "imbcore_dea",
        "imbcore_learners",
        "imbcore_selectors.kmeans",
    ],
    "hooks": ["imbcore.hookspecs"],
}
SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
GIVEN = """The examples start from this:

```python
import pathlib

import numpy as np

import imbcore
import imbcore.testing.data

X, y = imbcore.testing.data.blobs(300, 40, width=5)
```"""
VALUES = {
    "Array": "A numpy array.",
    "Matrix": "A numpy array of two dimensions, or a CSR array where the user's table is sparse.",
    "Rng": "A `numpy.random.Generator`.",
    "Counts": "By class code, the number of rows that the class should have.",
    "Needs": 'What a metric needs: `"decisions"`, `"scores"` or `"probabilities"`.',
    "Split": "The numbers of the training rows, and of the test rows.",
    "Spelling": "How a column of text spells its values.",
    "TextTable": "A header and rows, all as text.",
    "hookimpl": "Marks a function as the implementation of the [hook](hooks.md) of its name.",
}
"""What has no docstring of its own."""


def public_names(module: ModuleType) -> dict[str, object]:
    if hasattr(module, "__all__"):
        return {name: getattr(module, name) for name in sorted(module.__all__, key=str.casefold)}
    own = (item for item in vars(module).items() if getattr(item[1], "__module__", None) == module.__name__)
    return {name: value for name, value in own if not name.startswith("_")}


def page(modules: list[str]) -> str:
    blocks = []
    for module in map(importlib.import_module, modules):
        blocks += [f"# {module.__name__}", inspect.getdoc(module)]
        for name, value in public_names(module).items():
            if module.__name__ != "imbcore" and getattr(value, "name", "") in imbcore.names("learner"):
                continue  # It has its entry among the components.
            blocks += [f"## {name}", *entry(f"{module.__name__}.{name}", value)]
    if any("```pycon" in block for block in filter(None, blocks)):
        blocks.insert(2, GIVEN)
    return "\n\n".join(filter(None, blocks))


def entry(path: str, value: object) -> Iterator[str]:
    name = path.rpartition(".")[2]
    if name in VALUES:
        yield VALUES[name]
    elif isinstance(value, ModuleType):
        yield f"The module `{path}`. {inspect.getdoc(value).splitlines()[0]}"
    elif isinstance(value, imbcore.constraints.Constraint):
        yield f"Takes {value.description}."
    elif inspect.isclass(value):
        yield from class_entry(path, value)
    elif inspect.isroutine(value) or hasattr(value, "py_func"):
        yield f"`{path}{signature(getattr(value, 'py_func', value))}`"
        yield markdown(inspect.getdoc(value))
    else:
        yield markdown(inspect.getdoc(value)) if callable(value) else f"`{value!r}`"


def class_entry(path: str, declared: type) -> Iterator[str]:
    is_component = issubclass(declared, imbcore.Component)
    takes_arguments = attrs.has(declared) or issubclass(declared, tuple) or inspect.isfunction(declared.__init__)
    yield f"`class {path}{signature(declared) if takes_arguments and not is_component else ''}`"
    yield markdown(inspect.getdoc(declared))
    if is_component:
        yield parameter_table(declared)
    ours = [base for base in declared.__mro__ if base.__module__.startswith("imbcore")]
    # A public base class has an entry of its own.
    own = [base for base in ours if base is declared or base.__name__ not in imbcore.__all__]
    members = {name: member for base in reversed(own) for name, member in vars(base).items() if name[0] != "_"}
    lines = [line for base in own for line in attribute_lines(base)]
    for name, member in members.items():
        function = getattr(member, "__func__", member)
        is_method = inspect.isfunction(function)
        if (is_method or hasattr(member, "fget") or hasattr(member, "compute")) and function.__doc__:
            text = " ".join(inspect.getdoc(function).split())
            lines.append(f"- `{name}{signature(function) if is_method else ''}`: {text}")
    yield "\n".join(lines)


def attribute_lines(declared: type) -> list[str]:
    """The attributes that have a docstring under them."""
    described = re.findall(r'^    (\w+)(?::| =) .*\n    """(.*)"""$', inspect.getsource(declared), re.MULTILINE)
    return [f"- `{name}`: {text}" for name, text in described]


def parameter_table(declared: type) -> str:
    rows = [
        (f"`{it.name}`", f"`{spelled(it.default)}`", it.help, it.constraint.description)
        for it in parameters_of(declared)
    ]
    header = [("parameter", "default", "meaning", "takes"), ("---",) * 4]
    return "\n".join("| " + " | ".join(row) + " |" for row in header + rows) if rows else ""


def signature(function: object) -> str:
    """Without annotations, which the text explains better."""
    parameters = inspect.signature(function).parameters.values()
    bare = [it.replace(annotation=it.empty) for it in parameters if it.name not in ("self", "cls")]
    return re.sub(r"<function (\S+) at \w+>|NOTHING", lambda found: found[1] or "...", str(inspect.Signature(bare)))


def markdown(docstring: str | None) -> str:
    """From a docstring in numpy's style."""
    summary, *sections = SECTION.split(docstring or "")
    blocks = [summary.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            blocks.append(f"```pycon\n{body.strip()}\n```")
        else:
            items = re.findall(r"^(\S.*)\n((?:    .*\n?)+)", body, re.MULTILINE)
            blocks += [f"**{title}**", "\n".join(f"- `{names}`: {' '.join(text.split())}" for names, text in items)]
    return "\n\n".join(blocks)
