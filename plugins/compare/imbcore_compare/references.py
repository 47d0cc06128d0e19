"""What a loaded function, class or object is made of and refers to."""

import inspect
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any


def parts_of(value: Any, is_followed: Callable[[str], bool]) -> list[Any]:
    """`is_followed` says, of a module's name, whether what a function takes from that module counts too."""
    if isinstance(value, FunctionType):
        return _function_parts(value, is_followed)
    if isinstance(value, type):
        return _class_parts(value)
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return list(value)
    return [] if isinstance(value, ModuleType) else [type(value), *getattr(value, "__dict__", {}).values()]


def _function_parts(function: FunctionType, is_followed: Callable[[str], bool]) -> list[Any]:
    codes = list(_with_nested(function.__code__))
    words = [word for code in codes for word in code.co_names]
    constants = [_in_order(value) for code in codes for value in code.co_consts if not isinstance(value, CodeType)]
    named = [function.__globals__[word] for word in words if word in function.__globals__]
    modules = [vars(value) for value in named if isinstance(value, ModuleType) and is_followed(value.__name__)]
    taken = [module[word] for module in modules for word in words if word in module]
    settings = function.__defaults__, function.__kwdefaults__, *inspect.getclosurevars(function).nonlocals.values()
    return [*(code.co_code for code in codes), *words, *constants, *settings, *named, *taken]


def _class_parts(cls: type) -> list[Any]:
    parts: list[Any] = list(cls.__bases__)
    for name, member in vars(cls).items():
        if not name.startswith("__") or name in ("__init__", "__call__"):
            # The function inside a property, a class method or a static method.
            parts.append(getattr(member, "fget", getattr(member, "__func__", member)))
    return parts


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _in_order(constant: object) -> object:
    """A set's order differs from one process to the next."""
    return repr(sorted(map(repr, constant))) if isinstance(constant, frozenset) else constant
