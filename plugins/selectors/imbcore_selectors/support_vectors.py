from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, ImbcoreError, Rng, Selection, Selector, component, constraints, param, part
from imbcore_selectors.enemies import enemy_shares
from imbcore_selectors.splits import shown_to

ALWAYS_WHOLE = 10_000
"""One fit to so few rows is quick at any ratio."""


@component("support-vectors")
class SupportVectors(Selector):
    """Select an SVM's support vectors, except those whose neighbours all belong to other classes."""

    citation: ClassVar[str] = (
        "H. Nguyen, E. Cooper, K. Kamei, Borderline Over-sampling for Imbalanced Data Classification, "
        "International Journal of Knowledge Engineering and Soft Data Paradigms, 2011."
    )

    learner: Any = part("learner", "svm", "Any classifier that has `support_` once fitted.")
    m_neighbors: int | None = param(
        10, constraints.none | constraints.whole(), "The neighbours that tell whether a row is noise. None keeps all."
    )
    max_ratio: float | None = param(
        20.0,
        constraints.none | constraints.real(at_least=1),
        "Above 10,000 rows, a fit sees at most this many of the largest class for each other row. None shows it all.",
    )

    def select(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Selection:
        support = self._chunked_support(shown_to(self.learner, data), targets, rng)
        weights = np.zeros(len(data))
        for code in targets:
            rows = support[data.y[support] == code]
            if self.m_neighbors is not None:
                rows = rows[enemy_shares(data, rows, self.m_neighbors, at_least=1) < 1]
            weights[rows] = 1
        return Selection(weights)

    def _chunked_support(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Array:
        """Vapnik's chunking: each fit sees the last one's support vectors and the rows that it placed worst."""
        largest = int(data.counts.argmax())
        crowd, others = data.rows_of(largest), np.flatnonzero(data.y != largest)
        room = len(crowd) if self.max_ratio is None else int(self.max_ratio * len(others))
        if len(crowd) <= room or len(data) <= ALWAYS_WHOLE:
            return self._fit(data, rng)[1]
        rows = np.union1d(others, rng.choice(crowd, (room + 1) // 2, replace=False))
        fitted, support = self._fit(data.take(rows), rng)
        for _ in range(3 if largest in targets else 1):  # The other classes' support vectors settle first.
            margins = fitted.classify(data.features).scores[:, largest]
            margins[rows[support]] = -np.inf
            rows = np.union1d(others, crowd[np.argsort(margins[crowd], kind="stable")[:room]])
            fitted, support = self._fit(data.take(rows), rng)
        return rows[support]

    def _fit(self, data: Dataset, rng: Rng) -> tuple[imbcore.Learner, Array]:
        fitted = imbcore.train(self.learner, data, rng)
        support = getattr(getattr(fitted, "estimator_", fitted), "support_", None)
        if support is None or support.dtype == bool:  # A feature selector's `support_` is a mask of columns.
            raise ImbcoreError(f"{self} needs a learner that lists rows in `support_`, unlike {fitted}. Try svm.")
        return fitted, support
