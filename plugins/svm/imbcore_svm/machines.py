"""One machine for each pair of classes, as in libsvm, with their support vectors pooled."""

import itertools

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, Matrix, from_margin, parallel_map
from imbcore.compute import spans
from imbcore_svm.points import Kernel, Points
from imbcore_svm.solver import SharedBlock, Solution, Solver

CELLS = 2**20
"""The numbers held at once by one core's share of a prediction."""
THREADED_FROM = 300
"""The rows in a pair of classes from which the hot loops outweigh the Python around them."""


@attrs.frozen(eq=False)
class Machines:
    """Everything is in class codes. Tables hold class a's margin over class b at `[a, b]`."""

    kernel: Kernel
    support: Array
    """The training rows that are support vectors, class by class."""
    starts: Array
    """Where each class starts in `support`."""
    vectors: Matrix
    points: Points
    alphas: Array
    """For each class, each support vector's multiplier in the machine against that class."""
    intercepts: Array
    normals: Array | None
    """With the linear kernel, each column's weight in each machine, pair by pair."""
    steps: Array
    """Pair by pair."""
    has_converged: bool

    @classmethod
    def learn(cls, features: Matrix, y: Array, costs: Array, gamma: float | None, tol: float, most: int) -> "Machines":
        kernel, classes = Kernel.suited_to(features, gamma), int(y.max()) + 1
        pairs = list(itertools.combinations(range(classes), 2))
        shared = SharedBlock(kernel, features, y, costs, tol, most) if SharedBlock.suits(y, classes) else None

        def solve(pair: tuple[int, int]) -> Solution:
            if shared and (solution := shared.solve(*pair)):
                return solution
            rows = ((y == pair[0]) | (y == pair[1])).nonzero()[0]
            own, signs = features[rows] if classes > 2 else features, np.where(y[rows] == pair[0], 1.0, -1.0)
            solution = Solver(kernel, own, signs, costs[rows], tol, most).solve()
            return solution._replace(support=rows[solution.support])

        is_threaded = classes > 2 and not shared and 2 * len(y) / classes >= THREADED_FROM
        solutions = parallel_map(solve, pairs) if is_threaded else [solve(pair) for pair in pairs]
        supports, weights, intercepts, steps, has_converged, kernels = zip(*solutions, strict=True)
        rows, alphas = np.concatenate(supports), np.zeros((classes, len(y)))
        rivals = np.repeat([a + b for a, b in pairs], list(map(len, supports))) - y[rows]
        alphas[rivals, rows] = np.abs(np.concatenate(weights))
        support = np.flatnonzero(alphas.any(axis=0))
        support = support[y[support].argsort(kind="stable")]
        starts, vectors = y[support].searchsorted(np.arange(classes + 1)), features[support]
        kernel = max(kernels, key=lambda used: (used.precision, used.by_differences))
        points, normals, offsets = kernel.points(vectors), None, np.array(intercepts)
        if gamma is None:
            places = np.zeros(len(y), np.intp)
            places[support] = np.arange(len(support))
            normals = np.array([points.project(places[each.support], each.weights)[0] for each in solutions])
            offsets -= (normals * kernel.centre).sum(axis=1)
        return cls(
            kernel,
            support,
            starts,
            vectors,
            points,
            alphas[:, support],
            _table(offsets, classes),
            normals,
            np.array(steps),
            all(has_converged),
        )

    @property
    def spans(self) -> list[Array]:
        """Each class's positions in `support`."""
        return [np.arange(start, end) for start, end in itertools.pairwise(self.starts)]

    def table(self, by_pair: Array) -> Array:
        return _table(by_pair, len(self.intercepts))

    def scores(self, features: Matrix) -> Array:
        count, width = features.shape
        stays_sparse = sparse.issparse(features) and self.kernel.is_sparse
        parts = spans(count, CELLS // (self.intercepts.size + (0 if stays_sparse else width)))
        if len(parts) <= 1 and (self.normals is None or count * self.normals.size < 2**13):
            return self._scores(features)
        # Only in here does BLAS keep to one thread, and so to one order of sums.
        return np.concatenate(parallel_map(lambda part: self._scores(features[part]), parts))

    def _scores(self, features: Matrix) -> Array:
        """The margin for two classes. For more, the votes, with ties broken by the summed margins."""
        if len(self.intercepts) == 2:
            return from_margin(-self._margin(features))
        margins = self._margins(features)
        total = margins.sum(axis=1)
        scores: Array = ((margins > 0).sum(axis=1) + total / (3 * (np.abs(total) + 1))).T
        return scores

    def _margin(self, features: Matrix) -> Array:
        if self.normals is not None:
            sums = features @ self.normals[0]
        else:
            targets, weights = self.kernel.points(features, only_targets=True), self.alphas[1:] - self.alphas[:1]
            sums = self.kernel.sums(
                targets, np.arange(len(targets)), self.points, np.arange(len(self.points)), weights
            )[0]
        margin: Array = sums + self.intercepts[0, 1]
        return margin

    def _margins(self, features: Matrix) -> Array:
        if self.normals is not None:
            table = self.table((features @ self.normals.T).T)
        else:
            # Each kernel value is computed once, for all the machines that its support vector is in.
            targets, rows = self.kernel.points(features, only_targets=True), np.arange(features.shape[0])
            pulls = np.array(
                [self.kernel.sums(targets, rows, self.points, own, self.alphas[:, own]) for own in self.spans]
            )
            table = pulls - pulls.swapaxes(0, 1)
        margins: Array = table + self.intercepts[:, :, None]
        return margins


def _table(by_pair: Array, classes: int) -> Array:
    table, codes = np.zeros((classes, classes, *by_pair.shape[1:]), by_pair.dtype), np.arange(classes)
    table[codes[:, None] < codes] = by_pair
    return table - table.swapaxes(0, 1)
