"""Tests of whether methods differ. Scores are signed so that greater is better."""

import numpy as np
from scipy import stats

from imbcore import Array

LEVEL = 0.05


def corrected_error(values: Array, test_share: float) -> float:
    """The standard error of a mean over folds, whose training rows overlap (Nadeau and Bengio, 2003).

    `test_share` is a fold's test rows over its training rows.
    """
    return float(np.sqrt((1 / len(values) + test_share) * np.var(values, ddof=1)))


def interval(values: Array, test_share: float) -> tuple[float, float] | None:
    """The 95% confidence interval of the mean over the folds. None for a single fold."""
    if len(values) < 2:
        return None
    half_width = float(stats.t.ppf(1 - LEVEL / 2, len(values) - 1)) * corrected_error(values, test_share)
    return float(values.mean() - half_width), float(values.mean() + half_width)


def corrected_t_test(differences: Array, test_share: float) -> float:
    """The two-sided p-value of the corrected resampled t-test."""
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = corrected_error(differences, test_share)
    return float(2 * stats.t.sf(abs(differences.mean()) / error, len(differences) - 1)) if error else 0.0


def auc_test(auc: float, class_sizes: Array, n_rows: int, least_variance: float = 0.0) -> float:
    """The one-sided p-value that a cross-validated AUC, the mean over these classes, comes from guessing.

    The variance is Mann and Whitney's, doubled because each pair of rows meets twice: once in either's test fold.
    """
    variance = 2 * np.mean((n_rows + 1) / (12 * class_sizes * (n_rows - class_sizes))) / max(1, len(class_sizes) / 2)
    return float(stats.norm.sf((auc - 0.5) / np.sqrt(max(variance, least_variance))))


def ranks(scores: Array) -> Array:
    """Within each row, 1 for the best and the mean rank for ties. A failure is -inf, and so ranks last."""
    ranked: Array = stats.rankdata(-scores, axis=1)
    return ranked


def friedman(scores: Array) -> float:
    """The p-value that the methods (columns) rank alike over the data sets (rows), allowing for ties."""
    n_methods = scores.shape[1]
    centred = ranks(scores) - (n_methods + 1) / 2
    if not centred.any():
        return 1.0
    return float(stats.chi2.sf((n_methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum(), n_methods - 1))


def wilcoxon(first: Array, second: Array) -> float:
    """The two-sided p-value of the signed-rank test."""
    differences = _nonzero_differences(first, second)
    return float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0


def signed_rank_sum(first: Array, second: Array) -> float:
    """Positive if the signed-rank test favours the first, and negative if the second."""
    differences = _nonzero_differences(first, second)
    return float(np.sign(differences) @ stats.rankdata(np.abs(differences)))


def _nonzero_differences(first: Array, second: Array) -> Array:
    """A failure loses by more than any score does."""
    first_ran, second_ran = np.isfinite(first), np.isfinite(second)
    both_ran = first_ran & second_ran
    differences = np.zeros(len(first))
    differences[both_ran] = first[both_ran] - second[both_ran]
    forfeit = 1 + np.abs(differences).max()
    differences[first_ran & ~second_ran] = forfeit
    differences[second_ran & ~first_ran] = -forfeit
    nonzero: Array = differences[differences != 0]
    return nonzero


def holm(p_values: list[float]) -> list[float]:
    """p-values adjusted for the number of comparisons."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(value)) for value in adjusted]


def data_sets_needed(n_comparisons: int) -> int:
    """With fewer, not even a win on every data set passes the corrected signed-rank test."""
    return int(np.floor(np.log2(2 * max(1, n_comparisons) / LEVEL))) + 1
