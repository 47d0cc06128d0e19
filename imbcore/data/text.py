"""Free text: a column that is told by its words, and whose values a model must not keep."""

import re
from collections.abc import Sequence

import numpy as np

from imbcore.arrays import Array

MANY_TEXTS, SAMPLED_TEXTS = 20, 200
WORDS_IN_A_SENTENCE, FEWEST_SENTENCES = 6, 5
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff"
"""Thai, Lao, Japanese and Chinese put no space between words, so two of their characters count as one word."""
BETWEEN = rf"\s,;|={UNSPACED}"
WORD = re.compile(rf"[{UNSPACED}]{{2}}|(?<![^{BETWEEN}])[^\w\s]?[^\W\d_{UNSPACED}][^\d{BETWEEN}]+(?![^{BETWEEN}])")


def is_free_text(levels: Sequence[str], counts: Array) -> bool:
    """Whether levels with so many rows each are text: phrases that mostly differ, or many different sentences.

    Examples
    --------
    >>> remarks = [f"parcel {number} came late" for number in range(30)]
    >>> imbcore.data.is_free_text(remarks, np.ones(30)), imbcore.data.is_free_text(remarks, np.full(30, 9))
    (True, False)
    """
    if len(levels) < FEWEST_SENTENCES:
        return False
    present = [position for position in np.flatnonzero(counts).tolist() if levels[position]]
    are_many = len(present) >= MANY_TEXTS
    if not are_many and np.count_nonzero(counts[present] == 1) < max(FEWEST_SENTENCES, len(present) / 2):
        return False
    n_words = _word_counts([levels[position] for position in present])
    are_phrases = are_many and len(present) > counts[present].sum() / 2 and np.mean(n_words >= 2) > 1 / 3
    return bool(are_phrases or np.median(n_words) >= WORDS_IN_A_SENTENCE)


def _word_counts(texts: Sequence[str]) -> Array:
    """Of a sample that does not depend on the texts' order."""
    sample = sorted(texts)[:: 1 + len(texts) // SAMPLED_TEXTS]
    return np.array([len(WORD.findall(text[:500])) for text in sample])
