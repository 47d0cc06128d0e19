"""Notices of what is odd in rows that can be read: words among numbers, and changes since training."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from imbcore import Array, Matrix, TypedRows, notice
from imbcore.data import Kind
from imbcore.errors import listing

FEW_UNSEEN = 0.02
FEWEST_ROWS, ROWS_FOR_LEVELS, ROWS_FOR_NUMBERS = 20, 2000, 100
FAR, OTHER_UNIT = 4, 8
"""In spreads from the mean, and as a ratio of typical sizes."""


def typical_sizes(cells: Matrix) -> Array | None:
    """By column, the median size of the values other than 0, in a sample. NaN where there are too few."""
    if sparse.issparse(cells):
        return None
    sizes = np.abs(cells[:: 1 + len(cells) // ROWS_FOR_NUMBERS])
    sizes = np.sort(np.where(sizes > 0, sizes, np.inf), axis=0)
    counts = np.isfinite(sizes).sum(axis=0)
    return np.where(
        counts >= FEWEST_ROWS / 2, sizes[np.minimum(counts // 2, len(sizes) - 1), np.arange(len(counts))], np.nan
    )


def notice_other_words(name: str, words: Iterable[str]) -> None:
    notice(
        f"Column {name!r} has other text among its numbers or dates, such as {min(words)!r}. "
        f"Each such cell counts as a missing value and as a level."
    )


def notice_unseen_levels(rows: TypedRows, skipped: list[int]) -> None:
    for index, unseen in rows.unseen.items():
        if not unseen or index in skipped:
            continue
        share = np.mean(rows.cells[:: 1 + len(rows) // ROWS_FOR_LEVELS, index] >= len(rows.schema.levels[index]))
        if share > FEW_UNSEEN:
            values = listing((repr(level) if level else "no value" for level in unseen), most=3)
            name = rows.column_names()[index]
            notice(f"In {share:.0%} of the rows, {name!r} has a value that the model has not seen: {values}.")


def notice_changed_numbers(rows: TypedRows, sizes_in_training: Array | None) -> None:
    statistics, cells = rows.schema.statistics, rows.cells[:: 1 + len(rows) // ROWS_FOR_NUMBERS]
    assert statistics is not None
    missing, is_enough = np.isnan(cells).mean(axis=0), len(cells) >= FEWEST_ROWS
    is_gone = (missing == 1) & (statistics.missing_shares == 0)
    if is_enough:
        is_gone |= (missing > 0.5) & (missing > statistics.missing_shares + 0.35)
    for index in np.flatnonzero(is_gone)[:5].tolist():
        name, before = rows.column_names()[index], f"{statistics.missing_shares[index]:.0%} in training"
        notice(f"Column {name!r} has no values in {missing[index]:.0%} of the rows, against {before}.")
    if not is_enough or sizes_in_training is None:
        return
    sizes = typical_sizes(cells)
    assert sizes is not None
    n_far = (np.abs(cells - statistics.means) > FAR * statistics.spreads).sum(axis=0)
    has_moved = n_far > np.maximum(FEWEST_ROWS, len(cells) * (1 - missing)) / 2
    has_moved |= (sizes > OTHER_UNIT * sizes_in_training) | (sizes_in_training > OTHER_UNIT * sizes)
    for index in np.flatnonzero(has_moved & (statistics.kinds <= Kind.INTEGER))[:5].tolist():
        notice(
            f"Column {rows.column_names()[index]!r} has values of about {sizes[index]:.3g}, where training had about "
            f"{sizes_in_training[index]:.3g}. Has its unit changed?"
        )
