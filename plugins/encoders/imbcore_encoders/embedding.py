"""Text as the meaning that a pretrained model reads in it."""

import functools
import threading
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Feature, ImbcoreError, Matrix, TypedRows, component, param
from imbcore.constraints import Constraint
from imbcore.data import Content
from imbcore_encoders.terms import Texts

MOST_REMEMBERED = 100_000
PROBE = "Is this the model that was trained with?"
"""A name may come to stand for other weights. The embedding of this sentence shows it."""
NAME = Constraint("a model's name or folder", lambda value: isinstance(value, str) and bool(value))


@component("embedding")
class Embedding(imbcore.Encoder):
    """Sentence embeddings from a pretrained model. It needs the extra `embeddings`.

    A model that is named, and is not on this computer, is downloaded from the Hugging Face hub. A model file holds
    that name and not the weights, so predictions need the same model.
    """

    takes: ClassVar[tuple[Content, ...]] = ("text",)
    takes_one_column: ClassVar[bool] = True
    exemptions: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("named_features", "later_rows", "rows_alone", "own_label", "new_rows", "saving"),
        "It needs an extra and a download. Its own tests run these checks where they can.",
    )

    model: str = param(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", NAME, "A model of sentence-transformers."
    )

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        distinct, _ = Texts.of(rows)
        vectors = _embedder(self.model).vectors(distinct)
        # One scale for all, since the model has set their proportions.
        self.centre_, self.spread_ = vectors.mean(axis=0, dtype=np.float64), float(np.sqrt(vectors.var(axis=0).mean()))
        self.probe_ = _embedder(self.model).vectors([PROBE])[0]

    def encode(self, rows: TypedRows) -> Matrix:
        (distinct, levels), embedder = Texts.of(rows), _embedder(self.model)
        probe = embedder.vectors([PROBE])[0]
        if probe.shape != self.probe_.shape or not np.allclose(probe, self.probe_, atol=1e-3):
            raise ImbcoreError(f"The embeddings of {self.model!r} have changed since training. Train again.")
        return ((embedder.vectors(distinct) - self.centre_) / (self.spread_ or 1.0))[levels]

    def features(self, columns: list[str]) -> list[Feature]:
        return [Feature(f"{columns[0]}_embedding_{axis}", columns[0]) for axis in range(len(self.centre_))]


class Embedder:
    """A loaded model. It remembers its texts, which every fold asks for again."""

    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImbcoreError(
                "The encoder embedding needs sentence-transformers. Install imbcore's extra `embeddings`."
            ) from error
        try:
            self.model: Any = SentenceTransformer(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ImbcoreError(f"Cannot load the embedding model {name!r}: {error}") from error
        self.known: dict[str, Array] = {}

    def vectors(self, texts: list[str]) -> Array:
        with _lock:
            if len(self.known) > MOST_REMEMBERED:
                self.known.clear()
            if new := [text for text in texts if text not in self.known]:
                vectors = self.model.encode(new, normalize_embeddings=True, show_progress_bar=False)
                self.known.update(zip(new, vectors, strict=True))
            return np.array([self.known[text] for text in texts])


_lock = threading.Lock()
_loaded = functools.cache(Embedder)


def _embedder(name: str) -> Embedder:
    with _lock:
        return _loaded(name)
