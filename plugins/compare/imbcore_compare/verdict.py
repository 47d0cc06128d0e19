"""The sentence that a comparison ends with."""

import numpy as np

from imbcore import Evaluation, Outcome, metric
from imbcore.errors import listing
from imbcore_compare import statistics
from imbcore_compare.ranking import Ranking


def verdict(comparison: Ranking, data_arguments: str) -> str:
    best = next(iter(comparison.ranks))
    if not np.isfinite(comparison.means[best]).any():
        return "No winner: every method failed."
    if _is_guessing(comparison):
        return "No winner: no method is shown to rank the rows better than chance, so there is nothing to train yet."
    finding = _finding(comparison, best)
    [method] = [method for method in comparison.methods if method.name == best]
    if not method.options:
        return f"{finding}."
    return f"{finding}; train it with: imbcore pipeline {data_arguments} {method.command} --save model.imb"


def _finding(comparison: Ranking, best: str) -> str:
    n_sets, pairs = len(comparison.data_names), comparison.pairs
    lead = f"mean rank {comparison.ranks[best]:.2f} by {comparison.metric}"
    if n_sets == 1 and (evaluation := comparison.evaluation(comparison.data_names[0], best)):
        lead = f"{comparison.metric} {evaluation[comparison.metric].mean:.3f}"
    if 1 < n_sets < (needed := statistics.data_sets_needed(len(pairs))):
        return (
            f"No winner can be told from {n_sets} data sets, where the tests need {needed}, but {best} leads ({lead})"
        )
    rivals = [pair for pair in pairs if pair.better == best]
    may_differ = comparison.friedman is None or comparison.friedman < statistics.LEVEL
    beaten = [pair.worse for pair in rivals if pair.is_real and may_differ]
    level = [pair.worse for pair in rivals if pair.worse not in beaten]
    if not rivals:
        return f"No winner: {best} leads ({lead}), but there was nothing to test it against"
    if not beaten:
        return f"No winner: {best} leads ({lead}), but no difference from it is more than chance"
    if level:
        return f"{best} leads ({lead}) and really beats {listing(beaten, 5)}, but perhaps not {listing(level, 5)}"
    against = "every other method" if comparison.control in (None, best) else comparison.control
    return f"{best} wins ({lead}), and its lead over {against} is real"


def _is_guessing(comparison: Ranking) -> bool:
    """On noise, flagging more rows raises F1 and lowers accuracy, so a real difference in a metric may mean nothing."""
    evaluations = filter(None, (comparison.evaluation(*cell) for cell in comparison.cells))
    return min(statistics.holm([_chance_of_guessing(evaluation) for evaluation in evaluations])) >= statistics.LEVEL


def _chance_of_guessing(evaluation: Evaluation) -> float:
    outcome, auc = evaluation.outcome, metric("roc-auc")
    aucs = [auc.of(fold.outcome) for fold in evaluation.folds if _is_ranked(fold.outcome)]
    if not aucs:
        return 0.0
    _, firsts = np.unique(evaluation.test_rows, return_index=True)
    counts = np.bincount(outcome.truth[firsts], minlength=len(outcome.classes))
    sizes = counts[counts > 0] if outcome.positive is None else counts[[outcome.positive]]
    return statistics.auc_test(float(np.mean(aucs)), sizes, len(firsts))


def _is_ranked(outcome: Outcome) -> bool:
    has_positive = outcome.positive is None or outcome.support[outcome.positive] > 0
    return bool(outcome.scores is not None and np.count_nonzero(outcome.support) > 1 and has_positive)
