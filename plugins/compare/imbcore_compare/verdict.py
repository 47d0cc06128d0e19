"""The words that a comparison ends with. They claim only what was tested."""

from collections.abc import Iterable

from imbcore.errors import listing
from imbcore_compare import statistics
from imbcore_compare.chance import beats_chance
from imbcore_compare.ranking import Ranking

MOST_NAMES = 5


def verdict(ranking: Ranking, data_arguments: str) -> str:
    if not ranking.scored:
        return "No winner: every method failed."
    notes = [*_control_note(ranking), *_failure_note(ranking)]
    if not beats_chance(ranking):
        finding = "No winner: no method is shown to rank the rows better than chance, so there is nothing to train yet"
        return ". ".join([finding, *notes]) + "."
    leader = ranking.scored[0]
    findings = ". ".join([_finding(ranking, leader), *notes])
    [method] = [method for method in ranking.methods if method.name == leader]
    if not method.options:
        return f"{findings}."
    command = f"imbcore pipeline {data_arguments} {method.command} --save model.imb"
    if notes:
        return f"{findings}. To use {leader}, train it with: {command}"
    return f"{findings}; train it with: {command}"


def _finding(ranking: Ranking, leader: str) -> str:
    others, score = ranking.scored[1:], _score(ranking, leader)
    tied = [name for name in others if ranking.ranks[name] == ranking.ranks[leader]]
    lead = f"{leader} shares the lead with {_names(tied)} ({score})" if tied else f"{leader} leads ({score})"
    if obstacle := _obstacle(ranking):
        return f"No winner: {lead}, but {obstacle}"

    beaten, stronger, undecided = _results_of(ranking, leader)
    if len(beaten) == len(others):
        everyone = "every other method" if len(ranking.scored) == len(ranking.methods) else "every other that ran"
        return f"{leader} wins ({score}), and its lead over {everyone} is real"
    limits = []
    if stronger:
        limits.append(f"is really beaten by {_names(stronger)}")
    if undecided:
        limits.append(f"is not shown to beat {_names(undecided)}")
    if untested := [name for name in others if name not in (*beaten, *stronger, *undecided)]:
        limits.append(f"was not tested against {_names(untested)}")
    if beaten:
        return f"{lead} and really beats {_names(beaten)}, but {' and '.join(limits)}"
    return f"No winner: {lead}, but {' and '.join(limits)}"


def _obstacle(ranking: Ranking) -> str | None:
    """Why no pair can be said to differ, whatever its own test gives."""
    n_sets = len(ranking.data_names)
    if len(ranking.scored) == 1:
        return "there was nothing to test it against"
    if not ranking.pairs:
        return "no difference could be tested without the control"
    if n_sets == 1:
        [(data, folds)] = ranking.folds.items()
        unit = "period" if data in ranking.timed else "fold"
        return f"no difference can be tested on one {unit}" if len(folds) == 1 else None
    if n_sets < (needed := statistics.data_sets_needed(len(ranking.pairs))):
        return f"no difference can be told from {n_sets} data sets, where the tests need {needed}"
    if ranking.friedman is not None and ranking.friedman >= statistics.LEVEL:
        return "Friedman's test shows no difference among the methods"
    return None


def _results_of(ranking: Ranking, name: str) -> tuple[list[str], list[str], list[str]]:
    """Of the methods that this one was tested against: those it beats, those that beat it, and the rest."""
    beaten, stronger, undecided = [], [], []
    for pair in ranking.pairs:
        if name not in (pair.better, pair.worse):
            continue
        other = pair.worse if name == pair.better else pair.better
        if not pair.is_significant:
            undecided.append(other)
        elif name == pair.better:
            beaten.append(other)
        else:
            stronger.append(other)
    return beaten, stronger, undecided


def _control_note(ranking: Ranking) -> list[str]:
    control = ranking.control
    if control is None:
        return []
    if control not in ranking.scored:
        return [f"The control, {control}, failed"]
    place = 1 + sum(rank < ranking.ranks[control] for rank in ranking.ranks.values())
    note = f"The control, {control}, is in place {place} of {len(ranking.methods)} ({_score(ranking, control)})"
    if control == ranking.scored[0] or _obstacle(ranking) or not beats_chance(ranking):
        return [note]
    beaten, stronger, undecided = _results_of(ranking, control)
    groups = {"is really beaten by": stronger, "really beats": beaten, "is not shown to differ from": undecided}
    results = [f"{phrase} {_names(names)}" for phrase, names in groups.items() if names]
    return [f"{note}: it {', and '.join(results)}"]


def _failure_note(ranking: Ranking) -> list[str]:
    notes = []
    if failed := [name for name in ranking.ranks if name not in (*ranking.scored, ranking.control)]:
        notes.append(f"Failed, and so not tested: {_names(failed)}")
    if partly := [name for name in ranking.scored if ranking.n_failures(name)]:
        counted = [f"{name} on {ranking.n_failures(name)} of {len(ranking.data_names)}" for name in partly]
        notes.append(f"A failure on a data set counts as a loss: {_names(counted)}")
    return notes


def _score(ranking: Ranking, name: str) -> str:
    data = ranking.data_names[0]
    evaluation = ranking.evaluation(data, name)
    if len(ranking.data_names) > 1 or evaluation is None:
        return f"mean rank {ranking.ranks[name]:.2f} by {ranking.metric}"
    score = f"{ranking.metric} {evaluation[ranking.metric].mean:.3f}"
    if data in ranking.timed and len(evaluation.folds) > 1:
        return f"{score} over {len(evaluation.folds)} periods"
    return score


def _names(names: Iterable[str]) -> str:
    return listing(names, MOST_NAMES)
