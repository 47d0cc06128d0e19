"""Free text: a column of words whose values seldom repeat, so that they cannot serve as levels."""

import re
from collections.abc import Sequence

import numpy as np

from imbcore.arrays import Array

FEWEST_TEXTS, SAMPLED_TEXTS = 20, 200
WORDS_IN_A_SENTENCE = 5
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff"
"""Thai, Lao, Japanese and Chinese put no space between words, so two of their characters count as one word."""
WORD = re.compile(rf"[{UNSPACED}]{{2}}|(?<!\S)[^\w\s]*[^\W\d_{UNSPACED}][^\s\d{UNSPACED}]+(?![^\s{UNSPACED}])")


def is_free_text(levels: Sequence[str], counts: Array) -> bool:
    """Whether levels with so many rows each are text: phrases that mostly differ, or sentences that often do.

    Examples
    --------
    >>> remarks = [f"parcel {number} came late" for number in range(30)]
    >>> imbcore.data.is_free_text(remarks, np.ones(30)), imbcore.data.is_free_text(remarks, np.full(30, 9))
    (True, False)
    """
    if len(levels) < FEWEST_TEXTS:
        return False
    present = [position for position in np.flatnonzero(counts).tolist() if levels[position]]
    n_rows, n_single = counts[present].sum(), np.count_nonzero(counts[present] == 1)
    if len(present) < FEWEST_TEXTS or n_single < n_rows / 20:
        return False
    sample = sorted(levels[position] for position in present)[:: 1 + len(present) // SAMPLED_TEXTS]
    n_words = np.array([len(WORD.findall(level[:500])) for level in sample])
    are_phrases = len(present) > n_rows / 2 and np.mean(n_words >= 2) > 1 / 3
    return bool(are_phrases or (n_single > len(present) * 0.75 and np.median(n_words) >= WORDS_IN_A_SENTENCE))
