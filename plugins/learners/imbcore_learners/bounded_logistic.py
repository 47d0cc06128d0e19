"""Logistic regression of two classes with signed coefficients, which scikit-learn does not offer."""

import numpy as np
from scipy import optimize, special

from imbcore import Array, Matrix


def fit_with_signs(
    features: Matrix, y: Array, weights: Array, signs: Array, C: float, fit_intercept: bool = True
) -> Array:
    """The coefficients and then the intercept, under scikit-learn's penalty. One whose sign is given may also be 0."""
    # In these units the steps suit every column, whatever its scale.
    sizes = np.append(np.maximum(np.sqrt((features * features).mean(axis=0)), 1), 1)
    total = weights.sum()

    def loss(point: Array) -> tuple[float, Array]:
        coefficients, intercept = (point / sizes)[:-1], point[-1]
        logits = features @ coefficients + intercept
        errors = weights * (special.expit(logits) - y)
        value = weights @ (np.logaddexp(0, logits) - y * logits) + coefficients @ coefficients / (2 * C)
        return value / total, np.append(features.T @ errors + coefficients / C, errors.sum()) / sizes / total

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    bounds.append((None, None) if fit_intercept else (0, 0))
    options = {"ftol": 1e-12, "gtol": 1e-6, "maxiter": 2000}
    plane: Array = optimize.minimize(loss, np.zeros(len(sizes)), jac=True, bounds=bounds, options=options).x / sizes
    return plane
