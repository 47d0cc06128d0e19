"""How imbcore tells its users that something is wrong, or worth knowing."""

import contextlib
import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

__all__ = ["collected_notices", "listing", "quietly", "suggestion"]

_is_quiet: ContextVar[bool] = ContextVar("is_quiet", default=False)
_told: ContextVar[set[str] | None] = ContextVar("told", default=None)
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class ImbcoreError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy.

    Examples
    --------
    >>> imbcore.sampler("smoet")
    Traceback (most recent call last):
    imbcore.errors.ImbcoreError: There is no sampler named 'smoet'. Did you mean 'smote'...
    """


class Notice(UserWarning):
    """imbcore went on, but adjusted something that the user should know about."""


def notice(message: str) -> None:
    """Issue a `Notice`. The CLI prints each distinct one once, on standard error."""
    if _is_quiet.get():
        return
    if (collected := _collected.get()) is not None:
        collected.append(message)
        return
    if (told := _told.get()) is not None:
        if message in told:
            return
        told.add(message)
    warnings.warn(message, Notice, stacklevel=2)


@contextlib.contextmanager
def notices_once() -> Iterator[None]:
    """Every fold and member meets the same data, and would say the same of it."""
    told = _told.get()
    token = _told.set(set() if told is None else told)
    try:
        yield
    finally:
        _told.reset(token)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Give no notices inside a `with` block. Unlike a filter of warnings, this leaves other threads as they are."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


@contextlib.contextmanager
def collected_notices() -> Iterator[list[str]]:
    """A list that takes the messages of a `with` block's notices, which are then not issued as warnings.

    Unlike `warnings.catch_warnings`, this leaves other threads as they are.

    Examples
    --------
    >>> with imbcore.errors.collected_notices() as messages:
    ...     imbcore.notice("There are only 3 folds.")
    >>> messages
    ['There are only 3 folds.']
    """
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def suggestion(word: object, valid: Iterable[object]) -> str:
    """A sentence that offers the valid words nearest to a wrong one, or else lists them."""
    typed = str(word).casefold()
    spellings = {str(choice).casefold(): str(choice) for choice in valid}
    near = difflib.get_close_matches(typed, spellings, n=3)
    near += [choice for choice in spellings if typed in choice and choice not in near]
    if near:
        return f"Did you mean {' or '.join(repr(spellings[choice]) for choice in near[:3])}?"
    return f"Choose from: {listing(spellings.values(), most=60)}." if spellings else "There are none to choose from."


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first `most` of the items with commas between, and how many more there are."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
