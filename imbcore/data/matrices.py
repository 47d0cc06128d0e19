"""Matrices that may be dense or sparse."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from imbcore.arrays import Matrix


def narrow_indices(matrix: Matrix) -> Matrix:
    """A sparse matrix with indices of 32 bits if they can be, as most of scikit-learn needs. A dense one as it is."""
    if not sparse.issparse(matrix):
        return matrix
    dtype = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
    indices, starts = matrix.indices.astype(dtype, copy=False), matrix.indptr.astype(dtype, copy=False)
    return sparse.csr_array((matrix.data, indices, starts), shape=matrix.shape)


def stacked(parts: Sequence[Matrix], axis: int) -> Matrix:
    """Matrices under or beside each other. The result is sparse if any of them is."""
    if len(parts) == 1:
        return parts[0]
    if not any(map(sparse.issparse, parts)):
        return np.concatenate(parts, axis=axis)
    stack = sparse.hstack if axis else sparse.vstack
    return narrow_indices(stack([sparse.csr_array(part) for part in parts], format="csr"))
