"""What passes between a schema and the typing of its text columns."""

from typing import Any, NamedTuple

from imbcore import Array
from imbcore.data import Column


class Expected(NamedTuple):
    """What a column held in training, how it was spelt if it was text, and whether it may have words too."""

    content: Any
    spelling: Any
    is_lenient: bool


class TypedText(NamedTuple):
    """What a column of text was found to hold."""

    values: Column
    spelling: Any
    other_words: Array | None = None
    """For each row, the word that stood in the place of a number or a date, or the empty text."""
