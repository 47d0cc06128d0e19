"""Each sentence claims only what was tested. The scores are made up, so that every branch is reached."""

import attrs
import numpy as np
import pytest

import imbcore
from imbcore_compare import Comparison
from imbcore_compare.methods import Method

TRUTH = np.arange(40) % 2
OUTCOME = imbcore.Outcome.of(TRUTH, TRUTH, scores=TRUTH.astype(float))
WOBBLE = np.array([0.02, -0.02] * 5)
HIGH, NEAR, LOW, LOWEST = 0.9 + WOBBLE, 0.89 - WOBBLE, 0.5 - WOBBLE, 0.1 + WOBBLE / 2


def fold(index, score, outcome=OUTCOME):
    if score is None:
        return "It broke."
    counts = {"class_counts": np.ones(2), "sampled_counts": np.ones(2)}
    rows = np.arange(40) + 40 * index
    return imbcore.Fold(index=index, test_rows=rows, outcome=outcome, metrics={"f1": score}, seconds=0, **counts)


def comparison(cells, control=None, timed=()):
    return Comparison(
        methods=[Method(name, None) for name in dict.fromkeys(name for _, name in cells)],
        cells=cells,
        measures={"f1": imbcore.metric("f1")},
        folds={data: [(range(160), range(40))] * len(folds) for (data, _), folds in cells.items()},
        timed=frozenset(timed),
        control=control,
        reused=0,
    )


def on_one(control=None, timed=(), **scores):
    cells = {("data", name): [fold(*pair) for pair in enumerate(folds)] for name, folds in scores.items()}
    return comparison(cells, control, timed)


def on_many(control=None, **scores):
    cells = {(f"set {at}", name): [fold(0, score)] for name, means in scores.items() for at, score in enumerate(means)}
    return comparison(cells, control)


FAILS = [None] * 10
VERDICTS = {
    "a clear win": (on_one(a=HIGH, b=LOW), "a wins (f1 0.900), and its lead over every other method is real."),
    "a partial win": (
        on_one(a=HIGH, b=NEAR, c=LOW),
        "a leads (f1 0.900) and really beats c, but is not shown to beat b.",
    ),
    "a tie": (
        on_one(a=HIGH, b=HIGH),
        "No winner: a shares the lead with b (f1 0.900), but is not shown to beat b.",
    ),
    "a control near the leader": (
        on_one("b", a=HIGH, b=NEAR, c=LOW),
        "No winner: a leads (f1 0.900), but is not shown to beat b and was not tested against c. "
        "The control, b, is in place 2 of 3 (f1 0.890): it really beats c, and is not shown to differ from a.",
    ),
    "a beaten control": (
        on_one("c", a=HIGH, b=NEAR, c=LOW),
        "a leads (f1 0.900) and really beats c, but was not tested against b. "
        "The control, c, is in place 3 of 3 (f1 0.500): it is really beaten by a, b.",
    ),
    "a leading control": (
        on_one("a", a=HIGH, b=LOW, c=LOWEST),
        "a wins (f1 0.900), and its lead over every other method is real. "
        "The control, a, is in place 1 of 3 (f1 0.900).",
    ),
    "a failed control": (
        on_one("c", a=HIGH, b=LOW, c=FAILS),
        "No winner: a leads (f1 0.900), but no difference could be tested without the control. The control, c, failed.",
    ),
    "a failed rival": (
        on_one(a=HIGH, b=LOW, c=FAILS),
        "a wins (f1 0.900), and its lead over every other that ran is real. Failed, and so not tested: c.",
    ),
    "a score that is no number": (
        on_one(a=[np.nan] * 10, b=LOW),
        "No winner: b leads (f1 0.500), but there was nothing to test it against. Failed, and so not tested: a.",
    ),
    "only failures": (on_one(a=FAILS, b=FAILS), "No winner: every method failed."),
    "one period": (
        on_one(timed=["data"], a=[0.9], b=[0.1]),
        "No winner: a leads (f1 0.900), but no difference can be tested on one period.",
    ),
    "a lead in some periods only": (
        on_one(timed=["data"], a=[0.9, 0.9, 0.5, 0.9, 0.4], b=[0.5] * 5),
        "No winner: a leads (f1 0.720 over 5 periods), but is not shown to beat b.",
    ),
    "one method on many": (
        on_many(a=HIGH[:3]),
        "No winner: a leads (mean rank 1.00 by f1), but there was nothing to test it against.",
    ),
    "too few data sets": (
        on_many("b", a=HIGH[:3], b=LOW[:3]),
        "No winner: a leads (mean rank 1.00 by f1), but no difference can be told from 3 data sets, where the tests "
        "need 6. The control, b, is in place 2 of 2 (mean rank 2.00 by f1).",
    ),
    "ranks alike": (
        on_many(a=HIGH, b=NEAR),
        "No winner: a shares the lead with b (mean rank 1.50 by f1), but Friedman's test shows no difference among "
        "the methods.",
    ),
    "a win by failures": (
        on_many(a=LOW, b=[0.9, *FAILS[1:]]),
        "a wins (mean rank 1.10 by f1), and its lead over every other method is real. "
        "A failure on a data set counts as a loss: b on 9 of 10.",
    ),
}


@pytest.mark.parametrize("case", VERDICTS)
def test_the_verdict(case):
    found, expected = VERDICTS[case]
    assert found.verdict() == expected


def test_a_pair_goes_the_way_of_its_test_and_not_of_the_mean_ranks():
    others = {name: [0.1] * 16 + [0.495] * 4 for name in "cdef"}
    found = on_many("b", a=[0.5] * 20, b=[0.9] * 16 + [0.49] * 4, **others)
    assert list(found.ranks)[:2] == ["a", "b"]
    assert found.pairs[0][:2] == ("b", "a")
    assert found.verdict().startswith("No winner: a leads (mean rank 1.80 by f1), but is really beaten by b and was")


def test_periods_that_disagree_are_no_evidence_against_chance():
    backwards = attrs.evolve(OUTCOME, scores=-OUTCOME.scores)
    folds = [fold(at, 0.5, outcome) for at, outcome in enumerate([OUTCOME, OUTCOME, backwards, OUTCOME])]
    assert "better than chance" not in comparison({("data", "a"): folds}).verdict()
    assert "better than chance" in comparison({("data", "a"): folds}, timed=["data"]).verdict()
