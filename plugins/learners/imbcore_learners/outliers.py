"""One absurd cell would ruin a sum of squares or a gradient, and with it all that the other rows teach."""

import numpy as np
from scipy import sparse

from imbcore import Array, Matrix

FAR = 1000.0
SAMPLED_ROWS = 500


def clip_outliers(features: Matrix) -> Matrix:
    """Training features with each gross outlier moved to one span beyond the bulk of its column.

    The bulk is the middle 98% of the values: of the stored ones, if they are sparse. A gross outlier is larger
    than 1,000 in size, and lies over 1,000 times the bulk's span outside it. No other value changes.

    Parameters
    ----------
    features
        A finite matrix, dense or CSR. It is returned itself, or else copied.

    Examples
    --------
    >>> from imbcore_learners import clip_outliers
    >>> column = np.append(np.arange(21.0), 1e20)[:, None]
    >>> clip_outliers(column)[-2:].tolist()
    [[20.0], [39.0]]
    """
    values = features.data if sparse.issparse(features) else features
    if values.min(initial=0) >= -FAR and values.max(initial=0) <= FAR:
        return features
    if not sparse.issparse(features):
        return _clipped(features)
    by_column = features.tocsc()
    for column in np.unique(features.indices[np.abs(values) > FAR]):
        stored = slice(*by_column.indptr[column : column + 2])
        by_column.data[stored] = _clipped(by_column.data[stored])
    return by_column.tocsr()


def _clipped(values: Array) -> Array:
    if len(values) < 20:  # Too few to tell a bulk.
        return values
    sample = np.sort(values[:: max(1, len(values) // SAMPLED_ROWS)], axis=0)
    n_outside = max(1, len(sample) // 100)
    low, high = sample[n_outside], sample[-1 - n_outside]
    with np.errstate(over="ignore"):
        span = np.where(low < high, high - low, np.inf)  # Beside a constant bulk, the rest is all the information.
        is_outlier = (values < np.minimum(low - FAR * span, -FAR)) | (values > np.maximum(high + FAR * span, FAR))
        if not is_outlier.any():
            return values
        return np.where(is_outlier, np.clip(values, low - span, high + span), values)
