"""The first screen of a method's page, in words that need no statistics."""

from collections.abc import Iterator, Sequence

import numpy as np

from imbcore import Evaluation
from imbcore_explain import Effect
from imbcore_report.markup import card, cards

MOST_DRIVERS, LEAST_EFFECT = 5, 0.1


def first_screen(evaluation: Evaluation, effects: Sequence[Effect]) -> Iterator[str]:
    outcome, rows = evaluation.outcome, evaluation.test_rows
    code, confusion = outcome.focus, outcome.confusion * len(np.unique(rows)) / len(rows)
    label, n_own, n_flagged = outcome.classes[code], confusion[code].sum(), confusion[:, code].sum()
    hits, flagged = confusion[code, code], n_flagged / confusion.sum()
    recall, low, high = evaluation.rate("recall")
    finds = card(
        "What it finds",
        f"{recall:.0%} of class {label}",
        f"That is {hits:,.0f} of the {n_own:,.0f} rows of this class. On new rows, expect {low:.0%} to {high:.0%}.",
    )
    wrong = f"{hits:,.0f} of those {n_flagged:,.0f} are right, and {n_flagged - hits:,.0f} are false alarms."
    costs = card("At what cost", f"{flagged:.0%} of the rows flagged", wrong if n_flagged else "It flags none.")
    yield cards(finds, costs, _against_nothing(evaluation, hits, flagged * n_own))
    yield cards(_drivers(effects, str(label)), _weak_spots(evaluation))


def _against_nothing(evaluation: Evaluation, hits: float, by_chance: float) -> str:
    if profit := evaluation.profit:
        others = f"Acting on all rows earns {profit.all:,.0f}, and on as many at random {profit.random:,.0f}."
        is_alarm = profit.model < max(profit.all, 0)
        return card("Against doing nothing", f"{profit.model:+,.0f} profit", others, is_alarm=is_alarm)
    lift = hits / by_chance if by_chance else 1.0
    others = f"Doing nothing finds none. Picking as many rows at random would find {by_chance:,.0f}."
    return card("Against doing nothing", f"{lift:.1f} times chance", others, is_alarm=lift < 1.1)


def _drivers(effects: Sequence[Effect], label: str) -> str:
    if not effects:
        return card("What drives it", "", "No single column changes the probability of typical rows.")
    items = [
        f"{it.column}: {it.direction}" for it in effects[:MOST_DRIVERS] if it.size >= LEAST_EFFECT * effects[0].size
    ]
    return card(
        f"What drives the probability of class {label}",
        "",
        "These are the model's patterns, and need not be causes.",
        items=items,
    )


def _weak_spots(evaluation: Evaluation) -> str:
    weak = evaluation.weak_segment
    found = str(weak) if weak else "No range or level of a single column is missed far more often than the rest."
    return card("Where it is weak", "", found, *evaluation.giveaway_sentences())
