"""From a learner's scores to probabilities at the real class rates."""

import attrs
import numpy as np
from scipy import optimize, special

from imbcore.arrays import Array
from imbcore.data.row_values import in_rows

LEAST_SLOPE = 1e-3
"""Keeps the map strictly increasing, so that it adds no ties to the ranking."""


@attrs.frozen(eq=False)
class Calibration:
    """A softmax over increasing functions of the scores, with an intercept per class.

    With two classes this is Platt scaling with two more terms: one for scores that are far too sure, and one for
    shares of votes, which reach 0 and 1.
    """

    slopes: Array
    intercepts: Array
    of_probabilities: bool
    unit: float
    is_identity: bool = False

    @classmethod
    def identity(cls) -> "Calibration":
        """For probabilities that must stay as they are."""
        return cls(np.empty(0), np.empty(0), of_probabilities=True, unit=1.0, is_identity=True)

    @classmethod
    def learn(cls, scores: Array, y: Array, weights: Array | None, of_probabilities: bool) -> "Calibration":
        """Fit to the scores of real, held-out rows."""
        n_rows, n_classes = scores.shape
        unit = 1.0 if of_probabilities or not scores.any() else float(np.abs(scores).mean())
        terms = _terms(scores, of_probabilities, unit)
        weights = np.ones(n_rows) if weights is None or not weights.any() else in_rows(weights, y)
        # Platt's targets: no class is certain, least of all one that has few rows.
        doubt = 1.0 / (np.bincount(y, weights, n_classes)[y] + 2)
        targets = np.repeat((doubt / (n_classes - 1))[:, None], n_classes, axis=1)
        targets[np.arange(n_rows), y] = 1 - doubt

        def loss(point: Array) -> tuple[float, Array]:
            slopes = point[:3]
            log_probabilities = special.log_softmax(np.tensordot(slopes, terms, 1) + point[3:], axis=1)
            errors = (np.exp(log_probabilities) - targets) * weights[:, None]
            value = 0.05 * slopes @ slopes - weights @ (targets * log_probabilities).sum(axis=1)
            gradient = np.concatenate([0.1 * slopes + np.tensordot(terms, errors, 2), errors.sum(axis=0)])
            return value / (n_rows + 1), gradient / (n_rows + 1)

        start = np.concatenate([[0.5, 0.0, 0.0], np.zeros(n_classes)])
        bounds = [(LEAST_SLOPE, None), (0, None), (0, None)] + [(None, None)] * n_classes
        best = optimize.minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-12, "gtol": 1e-7}).x
        return cls(best[:3], best[3:], of_probabilities, unit)

    def logits(self, scores: Array) -> Array:
        if self.is_identity:
            return np.log(np.maximum(scores, 1e-300))
        logits: Array = np.tensordot(self.slopes, _terms(scores, self.of_probabilities, self.unit), 1) + self.intercepts
        return logits

    def probabilities(self, scores: Array) -> Array:
        probabilities: Array = special.softmax(self.logits(scores), axis=1)
        return probabilities


def _terms(scores: Array, of_probabilities: bool, unit: float) -> Array:
    if of_probabilities:
        logs = np.log(np.maximum(scores, 1e-300))
        return np.array([-np.arcsinh(-logs), np.log(scores + 1e-3), scores])
    margins = scores / unit
    return np.array([np.arcsinh(margins), 8 * np.arcsinh(margins / 8), np.tanh(margins)])


def calibration_slope(probabilities: Array, is_own: Array, weights: Array) -> float | None:
    """The slope of the true log-odds on the predicted ones. Under 1 the probabilities are too sure."""
    log_odds = special.logit(np.clip(probabilities, 1e-9, 1 - 1e-9))
    if np.ptp(log_odds) < 1e-6 or np.ptp(np.asarray(is_own, float)) == 0:
        return None
    terms, weights = np.array([log_odds - log_odds.mean(), np.ones(len(log_odds))]), weights / weights.sum()

    def loss(point: Array) -> tuple[float, Array]:
        logits = point @ terms
        return weights @ (np.logaddexp(0, logits) - is_own * logits), terms @ (
            weights * (special.expit(logits) - is_own)
        )

    return float(
        optimize.minimize(loss, [1.0, log_odds.mean()], jac=True, method="L-BFGS-B", options={"gtol": 1e-8}).x[0]
    )
