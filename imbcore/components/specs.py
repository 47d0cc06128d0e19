"""The text form of a component: `smote:k_neighbors=3,sampling_strategy=0.5`."""

import contextlib
import re
from typing import Any

from imbcore.errors import ImbcoreError

SPEC = re.compile(r"(?P<name>[^=]*?\.py::\w+|[^:=]+)(?::(?P<settings>.*))?", re.DOTALL)
CLOSERS = {"(": ")", "[": "]", "{": "}"}
WORDS = {"true": True, "false": False, "none": None}


class Choices:
    """Values for a pipeline to choose between on inner folds: what `[1,10]` stands for in a spec."""

    def __init__(self, *values: Any) -> None:
        self.values = values

    def __repr__(self) -> str:
        return f"[{','.join(map(spelled, self.values))}]"


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """A spec's name and parameters. A spec that is a parameter's value stays text."""
    match = SPEC.fullmatch(spec.strip())
    if not match:
        raise ImbcoreError(f"Cannot read {spec!r}. Write a name, then its parameters: smote:k_neighbors=3.")
    params = {}
    for setting in split_outside_brackets(match["settings"] or "", ","):
        name, equals, value = (piece.strip() for piece in setting.partition("="))
        if not (equals and value and name.isidentifier()):
            raise ImbcoreError(f"Cannot read {setting!r} in {spec!r}. Write each parameter as name=value.")
        if name in params:
            raise ImbcoreError(
                f"{spec!r} sets {name} twice. A spec inside another goes in parentheses: vote:learner=(svm:C=2)."
            )
        params[name] = parse_value(value)
    return match["name"].strip(), params


def parse_value(text: str) -> Any:
    """A parameter's value as a spec gives it: a number, a word, a tuple, a dict, or `Choices`."""
    text = text.strip()
    ends, inside = text[:1] + text[-1:], text[1:-1]
    if len(text) > 1 and ends in ("''", '""'):
        return inside
    if ends == "{}":
        pairs = [split_outside_brackets(pair, ":") for pair in split_outside_brackets(inside, ",")]
        if any(len(pair) != 2 for pair in pairs):
            raise ImbcoreError(f"Cannot read {text!r}. Write it as {{label:value,label:value}}.")
        return {pair[0].strip("'\""): parse_value(pair[1]) for pair in pairs}
    if ends == "[]":
        if not inside.strip():
            raise ImbcoreError("Brackets hold the values to tune over, as in C=[1,10], and these are empty.")
        return Choices(*map(parse_value, split_outside_brackets(inside, ",")))
    if ends == "()":
        items = split_outside_brackets(inside, ",")
        if items and len(split_outside_brackets(items[0], ":")) > 1:
            return inside
        is_single = len(items) == 1 and not inside.rstrip().endswith(",")
        return parse_value(inside) if is_single else tuple(map(parse_value, items))
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return WORDS.get(text.casefold(), text)


def spelled(value: Any) -> str:
    """A value as a spec would give it."""
    if isinstance(value, tuple):
        return f"({','.join(map(spelled, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{spelled(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        return f"({value})" if ":" in value else value
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """The pieces between the separators that no brackets or quotes enclose."""
    pieces, expected = [""], list[str]()
    for character in text:
        if expected and character == expected[-1]:
            expected.pop()
        elif expected and expected[-1] in "'\"":
            pass
        elif character in CLOSERS:
            expected.append(CLOSERS[character])
        elif character in "'\"" and not pieces[-1][-1:].isalnum():
            expected.append(character)
        elif character == separator and not expected:
            pieces.append("")
            continue
        pieces[-1] += character
    if expected:
        raise ImbcoreError(f"Cannot read {text!r}: a closing {expected[-1]} is missing.")
    return [piece.strip() for piece in pieces if piece.strip()]
