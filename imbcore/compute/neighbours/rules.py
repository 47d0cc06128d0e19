"""What the dense and the sparse search share: when distances are equal, and what a candidate does to an answer."""

from typing import TypeVar

from imbcore.arrays import Array
from imbcore.compute.compiled import inlined
from imbcore.compute.neighbours.layout import Answers

Squares = TypeVar("Squares", float, Array)


def round_squares(squares: Squares) -> Squares:
    """To 34 bits, about ten digits."""
    split = squares * (2.0**19 + 1)
    return split - (split - squares)


rounded = inlined(round_squares)


@inlined
def filled(value: float, centre: float) -> float:
    return value if value == value else centre


@inlined
def cannot_improve(answers: Answers, query: int, position: int, sign: float) -> bool:
    """Whether a reference can change nothing however near it is, which spares most of the work on duplicates."""
    k = answers.found.shape[1]
    if k:
        return bool(answers.bounds[query] == 0 and sign > 0 and position > answers.found[query, k - 1])
    return bool(len(answers.reaches) and answers.reaches[position] < 0)


@inlined
def offer(answers: Answers, query: int, position: int, square: float) -> None:
    """Take in a reference whose signed square is within the query's bound."""
    squares, found = answers.squares, answers.found
    slot = last = found.shape[1] - 1
    if len(answers.reaches):
        if square <= answers.reaches[position]:
            answers.reaches[position] = -1.0
    elif last < 0:
        answers.counts[query] += 1
        if answers.counts[query] == answers.most:
            answers.bounds[query] = -1.0
    elif square < squares[query, last] or position < found[query, last]:
        while slot and (
            square < squares[query, slot - 1]
            or (square == squares[query, slot - 1] and position < found[query, slot - 1])
        ):
            squares[query, slot], found[query, slot] = squares[query, slot - 1], found[query, slot - 1]
            slot -= 1
        squares[query, slot], found[query, slot] = square, position
        answers.bounds[query] = squares[query, last]
