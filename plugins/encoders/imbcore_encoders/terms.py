"""TF-IDF of words, of pairs of words and of the pieces of words, for every encoder of text."""

import functools
import unicodedata
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from imbcore import Array, Matrix, TypedRows
from imbcore.compute import require_memory
from imbcore.data import narrow_indices

WORDS = {"token_pattern": r"\w+|[^\w\s]", "ngram_range": (1, 2)}
PIECES = {"analyzer": "char_wb", "ngram_range": (1, 4)}
MOST_TERMS = 100_000
"""Of words, and of pieces."""
NO_TEXT = "\N{EMPTY SET}"
PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
"""Phones and word processors curl quotes and lengthen dashes by themselves."""
BYTES_PER_CHARACTER = 100


class Texts(NamedTuple):
    """A column's distinct values, and each row's position among them."""

    distinct: list[str]
    levels: Array

    @classmethod
    def of(cls, rows: TypedRows, index: int = 0) -> Self:
        texts, levels = rows.distinct_values(index)
        return cls([text or "" for text in texts], levels)


@attrs.frozen(eq=False, slots=False)
class Terms:
    """The terms that occur in at least two training rows, and their inverse document frequencies."""

    words: list[str]
    pieces: list[str]
    idf: Array

    @classmethod
    def learn(cls, texts: list[str], n_rows: Array) -> tuple[Self, Matrix]:
        """The terms of distinct texts that have so many rows each, and the texts' `matrix`."""
        what = f"The words of {len(texts):,} texts"
        require_memory(BYTES_PER_CHARACTER * sum(map(len, texts)), what, "Use fewer rows, or shorten the texts.")
        counters, kept = [_counter(WORDS), _counter(PIECES)], []
        blocks = _counts(texts, counters[0].fit_transform, counters[1].fit_transform)
        for position, (counter, counts) in enumerate(zip(counters, blocks, strict=True)):
            frequencies = n_rows.astype(np.float32) @ counts.sign()
            commonest = np.argsort(-frequencies, kind="stable")[:MOST_TERMS]
            columns = np.sort(commonest[: max(1, np.count_nonzero(frequencies > 1))])
            kept.append((counter.get_feature_names_out()[columns].tolist(), frequencies[columns]))
            blocks[position] = counts[:, columns]
        (words, of_words), (pieces, of_pieces) = kept
        terms = cls(
            words, pieces, (1 + np.log((1 + n_rows.sum()) / (1 + np.append(of_words, of_pieces)))).astype(np.float32)
        )
        return terms, terms._weighted(blocks)

    def __len__(self) -> int:
        return len(self.idf)

    def matrix(self, texts: list[str]) -> Matrix:
        """A sparse line of length 1 for each text, in which words and pieces count alike."""
        return self._weighted(_counts(texts, *(counter.transform for counter in self._counters)))

    @functools.cached_property
    def _counters(self) -> list[Any]:
        return [_counter(WORDS, self.words).fit([]), _counter(PIECES, self.pieces).fit([])]

    def _weighted(self, blocks: list[Matrix]) -> Matrix:
        for counts, idf in zip(blocks, np.split(self.idf, [len(self.words)]), strict=True):
            counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
            counts.data /= np.repeat(np.sqrt(2 * counts.power(2).sum(axis=1, dtype=np.float64)), np.diff(counts.indptr))
        return narrow_indices(sparse.hstack(blocks, format="csr"))


def _counter(settings: dict[str, Any], vocabulary: list[str] | None = None) -> Any:
    return CountVectorizer(lowercase=False, vocabulary=vocabulary, dtype=np.float32, **settings)


def _counts(texts: list[str], count_words: Any, count_pieces: Any) -> list[Matrix]:
    """No piece spans a space. So each distinct token is cut up once, which is several times quicker than each text."""
    texts = [unicodedata.normalize("NFKC", text).casefold().strip() or NO_TEXT for text in texts]
    texts = [text if text.isascii() else text.translate(PLAIN_PUNCTUATION) for text in texts]
    splitter = _counter({"analyzer": str.split})
    tokens = splitter.fit_transform(texts)
    pieces = tokens @ count_pieces(splitter.get_feature_names_out())
    return [sparse.csr_array(count_words(texts)), sparse.csr_array(pieces)]
