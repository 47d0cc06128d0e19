"""Whether any method ranks the rows better than chance.

On noise, flagging more rows raises F1 and lowers accuracy, so a real difference in a metric may mean nothing.
"""

import numpy as np

from imbcore import Evaluation, Outcome, metric
from imbcore_compare import statistics
from imbcore_compare.ranking import Ranking


def beats_chance(ranking: Ranking) -> bool:
    """Also true if a method gave no scores to test, since nothing is then known against it."""
    p_values = []
    for data, method in ranking.cells:
        if evaluation := ranking.evaluation(data, method):
            p_values.append(_p_value(evaluation, follows_time=data in ranking.timed))
    return min(statistics.holm(p_values)) < statistics.LEVEL


def _p_value(evaluation: Evaluation, follows_time: bool) -> float:
    outcome, auc = evaluation.outcome, metric("roc-auc")
    aucs = [auc.of(fold.outcome) for fold in evaluation.folds if _has_auc(fold.outcome)]
    if not aucs:
        return 0.0
    _, firsts = np.unique(evaluation.test_rows, return_index=True)
    counts = np.bincount(outcome.truth[firsts], minlength=len(outcome.classes))
    sizes = counts[counts > 0] if outcome.positive is None else counts[[outcome.positive]]
    # The rows of a period may be alike, and then periods differ by more than their number of rows explains.
    between_periods = float(np.var(aucs, ddof=1)) / len(aucs) if follows_time and len(aucs) > 1 else 0.0
    return statistics.auc_test(float(np.mean(aucs)), sizes, len(firsts), least_variance=between_periods)


def _has_auc(outcome: Outcome) -> bool:
    has_positive = outcome.positive is None or outcome.support[outcome.positive] > 0
    return bool(outcome.scores is not None and np.count_nonzero(outcome.support) > 1 and has_positive)
