import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import attrs
import numpy as np
from scipy import optimize, special

import imbcore
from imbcore import Array, Dataset, ImbcoreError, Matrix, Rng, Training, component, param
from imbcore.components import TextTable
from imbcore.compute import one_blas_thread
from imbcore.constraints import real
from imbcore.data import default_positive
from imbcore.errors import listing
from imbcore_learners import fit_with_signs
from imbcore_scorecard.binning import Counts
from imbcore_scorecard.characteristic import Characteristic


@component("scorecard")
class Scorecard(imbcore.Scheme):
    """Bin each column, and give each bin whole points. A row's total gives exactly its probability.

    More points mean that the positive class is less likely. `characteristics_` holds each column's bins and points,
    and `start_` the points that every row gets. A sampler shapes the bins and their points, but the real rows set
    `start_`.
    """

    accepts_sparse: ClassVar[bool] = False
    stored_records: ClassVar[Mapping[str, type]] = {"characteristic": Characteristic}

    min_share: float = param(0.05, real(at_least=0, at_most=0.5), "The least share of the rows in a bin.")
    C: float = param(1.0, real(above=0), "The inverse of the penalty on each column's weight.")
    points: float = param(600, real(), "The total that stands for `odds`.")
    odds: float = param(50, real(above=0), "The odds against the positive class at that total.")
    points_to_double: float = param(20, real(at_least=1), "The points that double those odds.")

    @property
    def gives_probabilities(self) -> bool:
        return True

    @property
    def is_calibrated(self) -> bool:
        return True

    @property
    def accepts_native_columns(self) -> bool:
        return True

    @property
    def keeps_monotone(self) -> bool:
        return True

    def learn_with(self, training: Training, rng: Rng) -> None:
        real_rows, data = training.data, training.draw(rng)
        if len(data.classes) != 2:
            raise ImbcoreError(f"Only binary classification is supported: {self} needs two classes.")
        features, weights = self.usable(data.features), data.row_weights
        found = list(self._characteristics(data, features))
        bins = [it.bins(features) for it in found]
        evidence = [
            Counts.of(own, data.y, weights, len(it.names)).evidence() for it, own in zip(found, bins, strict=True)
        ]
        # Smoothing must not undo the order of a monotone column's bins.
        for own, direction in zip(evidence, data.directions[[it.feature for it in found]], strict=True):
            own[:-1] = direction * np.maximum.accumulate(direction * own[:-1]) if direction else own[:-1]
        with one_blas_thread():
            by_row = np.column_stack([own[at] for own, at in zip(evidence, bins, strict=True)])
            coefficients = fit_with_signs(by_row, data.y, weights, np.ones(len(found)), self.C)[:-1]
        self.positive_code_ = (
            default_positive(data.classes, real_rows.counts) if data.positive is None else data.positive
        )
        self.positive_label_ = str(data.label(self.positive_code_ or 0))
        scored = (
            attrs.evolve(it, points=np.rint(coefficient * own / self._logit_of_point).astype(np.int64))
            for it, coefficient, own in zip(found, coefficients, evidence, strict=True)
        )
        self.characteristics_ = [it for it in scored if it.points.any()]
        self.start_ = self._best_start(real_rows)

    def _characteristics(self, data: Dataset, features: Array) -> Iterator[Characteristic]:
        schema, levels, directions = data.typed.schema, data.encoder.category_levels(), data.directions
        names = schema.column_names()
        described, least_weight = data.encoder.features(names), self.min_share * data.row_weights.sum()
        # Rates and cycles are no values that a person could look up. They serve only where a column has nothing else.
        shown = {it.column for index, it in enumerate(described) if it.name == it.column or index in levels}
        texts = {names[index] for index in schema.texts} - shown if shown else set()
        if texts:
            imbcore.notice(f"{self} leaves out free text, which has no bins to look up: {listing(sorted(texts))}.")
        places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        for index in sorted(range(len(described)), key=lambda index: places.get(described[index].column or "", 0)):
            name, column = described[index]
            rows = features[:, index], data.y, data.row_weights
            if index in levels:
                if name == column or not all(level.lstrip("-").isdecimal() for level in levels[index][1:-1]):
                    yield Characteristic.of_levels(index, name, levels[index], rows, least_weight)
            elif name == column or (column not in shown | texts and (column or not shown)):
                if name == column and data.encoder.standardises:
                    name = f"{name} (standardised)"
                content = schema.content(names.index(name)) if name == column else "numbers"
                yield Characteristic.of_numbers(index, name, content, rows, directions[index], least_weight)

    @property
    def _logit_of_point(self) -> float:
        """Of class code 1."""
        return math.log(2) / self.points_to_double * (-1 if self.positive_code_ else 1)

    def _best_start(self, data: Dataset) -> int:
        """With it, the real rows' mean probability is their rate."""
        self.start_ = 0
        logits, rate = self.outputs(self.usable(data.features))[:, 0], np.average(data.y, weights=data.row_weights)

        def surplus(shift: float) -> float:
            return float(
                np.average(special.expit(logits + shift), weights=data.row_weights) - np.clip(rate, 1e-9, 1 - 1e-9)
            )

        reach = np.abs(logits).max() + 30
        return round(float(optimize.brentq(surplus, -reach, reach)) / self._logit_of_point)

    def totals(self, features: Array) -> Array:
        """Each row's points."""
        return sum((it.points[it.bins(features)] for it in self.characteristics_), np.full(len(features), self.start_))

    def terms(self, features: Array) -> Array:
        """By row and feature, what each adds to the logit."""
        terms = np.zeros((*features.shape, 1))
        for characteristic in self.characteristics_:
            terms[:, characteristic.feature, 0] = (
                characteristic.points[characteristic.bins(features)] * self._logit_of_point
            )
        return terms

    def outputs(self, features: Array) -> Array:
        """The logit of class code 1."""
        even = self.points - self.points_to_double * math.log2(self.odds)
        return ((self.totals(features) - even) * self._logit_of_point)[:, None]

    def scores_of_outputs(self, outputs: Array) -> Array:
        scores: Array = special.expit(imbcore.from_margin(outputs[:, 0]))
        return scores

    def scores(self, features: Matrix) -> Array:
        return self.scores_of_outputs(self.outputs(features))

    def tables(self) -> dict[str, TextTable]:
        rows = [["(start)", "every row", str(self.start_)]]
        for it in self.characteristics_:
            rows += [[it.column, name, str(points)] for name, points in zip(it.names, it.points.tolist(), strict=True)]
        formula = f"1 / (1 + {self.odds:g} * 2 ^ ((total - {self.points:g}) / {self.points_to_double:g}))"
        title = f"Add up a row's points. Its probability of {self.positive_label_} is {formula}."
        return {title: (["column", "value", "points"], rows)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
