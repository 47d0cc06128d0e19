"""Every question that `Space` answers, against brute force."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import imbcore
from imbcore import ImbcoreError
from imbcore.compute import Space
from imbcore.compute.neighbours import dense

ROWS = 640


def normal(rng, width=5):
    return rng.normal(size=(ROWS, width))


def holed(rng):
    return np.where(rng.random((ROWS, 5)) < 0.2, np.nan, normal(rng))


def mostly_zero(rng, cells):
    return sparse.csr_array(cells * (rng.random(cells.shape) < 0.02))


def far_clusters(rng):
    """The gaps inside a cluster are lost in float32."""
    return Space(normal(rng, 3) * 1e-3 + 1e6 * rng.integers(-1, 2, (ROWS, 1)))


def mixed(rng):
    cells = np.column_stack([rng.integers(3, size=ROWS), holed(rng)[:, 0].round(), rng.integers(200, size=ROWS)])
    return Space(cells, np.array([0, 0.25, 0]), np.array([9, 2.0, 9]), np.array([True, False, True]))


SPACES = {
    "one column": lambda rng: Space(np.sort(normal(rng, 1), axis=0)),
    "few columns": lambda rng: Space(normal(rng), spreads=rng.uniform(0.1, 10, 5)),
    "many columns": lambda rng: Space(normal(rng, 70)),
    "float32 by column": lambda rng: Space(np.asfortranarray(normal(rng), np.float32)),
    "ties": lambda rng: Space(normal(rng, 4).round()),
    "duplicates": lambda rng: Space(normal(rng, 2)[rng.integers(3, size=ROWS)]),
    "identical": lambda rng: Space(np.full((ROWS, 2), 0.1)),
    "missing": lambda rng: Space(holed(rng)),
    "huge offset": lambda rng: Space(normal(rng) + 1e12, spreads=np.full(5, 3.0)),
    "far clusters": far_clusters,
    "beyond float32": lambda rng: Space(normal(rng) * 1e30),
    "below float32": lambda rng: Space(normal(rng) * 1e-30),
    "categories": lambda rng: Space(rng.integers(4, size=(ROWS, 6)) * 1.0, is_category=np.ones(6, bool)),
    "mixed": mixed,
    "narrow sparse": lambda rng: Space(sparse.csr_array(normal(rng).clip(0))),
    "wide sparse": lambda rng: Space(mostly_zero(rng, normal(rng, 120)), spreads=rng.uniform(1, 3, 120)),
    "wide sparse ties": lambda rng: Space(mostly_zero(rng, np.ones((ROWS, 80)))),
    "wide sparse missing": lambda rng: Space(mostly_zero(rng, normal(rng, 90)).multiply(holed(rng)[:, :1]).tocsr()),
}


def brute_force(space, rows, among):
    """All distances, with NaN from a row to itself."""
    cells = np.array(space.cells.toarray() if sparse.issparse(space.cells) else space.cells, float)
    cells = np.where(np.isnan(cells), space.centre, cells)
    numbers, levels = cells[:, ~space.is_category], cells[:, space.is_category]
    squares = (levels[rows, None] != levels[among]).sum(axis=2, dtype=float)
    if numbers.size:
        squares += cdist(numbers[rows], numbers[among], "sqeuclidean", w=space.factors[~space.is_category] ** 2)
    fractions, exponents = np.frexp(squares)
    squares = np.ldexp(np.round(fractions * 2**34) / 2**34, exponents)
    return np.where(rows[:, None] == among, np.nan, np.sqrt(squares))


@pytest.mark.parametrize("with_tree", [False, True])
@pytest.mark.parametrize("name", SPACES)
def test_answers_equal_brute_force(name, with_tree, monkeypatch):
    if with_tree:
        monkeypatch.setattr(dense, "QUERIES_FOR_TREE", 1)
        monkeypatch.setattr(dense, "LEAVES_FOR_TREE", 1)
    rng = np.random.default_rng([with_tree, *name.encode()])
    space = SPACES[name](rng)
    rows, among = rng.choice(ROWS, 101), rng.permutation(ROWS)[:599]
    distances = brute_force(space, rows, among)

    for ask, sign, k in ((space.nearest, 1, 1), (space.nearest, 1, 70), (space.farthest, -1, 3)):
        order, found = np.argsort(sign * distances, axis=1, kind="stable")[:, :k], ask(rows, among, k)
        np.testing.assert_array_equal(found.rows, among[order])
        np.testing.assert_allclose(found.distances, np.take_along_axis(distances, order, axis=1), rtol=1e-9)

    outside = np.setdiff1d(np.arange(ROWS), among)
    np.testing.assert_array_equal(space.nearest_to(space.cells[outside], among, 4), space.nearest(outside, among, 4))

    radii = np.sort(distances, axis=1)[np.arange(len(rows)), rng.integers(12, size=len(rows))]
    for most in (1, 6, ROWS):
        for or_equal, compare in ((False, np.less), (True, np.less_equal)):
            expected = np.minimum(compare(distances, radii[:, None]).sum(axis=1), most)
            np.testing.assert_array_equal(space.count_closer(rows, among, radii, most, or_equal=or_equal), expected)

    is_within, own_radii = distances <= radii[:, None], np.sort(distances, axis=0)[1]
    np.testing.assert_array_equal(space.reached(rows, among, radii), is_within.any(axis=0))
    is_mutual = is_within & (distances <= own_radii)
    np.testing.assert_array_equal(space.reached(rows, among, radii, own_radii), is_mutual.any(axis=0))


def test_many_batches_in_a_deep_tree_on_any_number_of_cores():
    rng = np.random.default_rng(0)
    space, rows = Space(rng.normal(size=(5000, 3)).round(1)), np.arange(5000)
    with imbcore.jobs(1):
        alone = space.nearest(rows, rows, 4)
    with imbcore.jobs(3):
        np.testing.assert_array_equal(space.nearest(rows, rows, 4), alone)
    expected = np.argsort(brute_force(space, rows[::40], rows), axis=1, kind="stable")[:, :4]
    np.testing.assert_array_equal(alone.rows[::40], expected)


def test_k_shrinks_and_empty_questions_have_empty_answers():
    space = Space(np.array([[0.0], [1.0], [3.0]]))
    assert space.nearest([0, 1], [1, 2], 5).rows.tolist() == [[1], [2]]
    assert space.nearest([0], [1, 2], 5).distances.tolist() == [[1, 3]]
    assert space.nearest([0], [0], 1).rows.shape == space.nearest([0], [], 1).rows.shape == (1, 0)
    assert space.nearest([], [0, 1], 1).rows.shape == (0, 1)
    assert space.count_closer([0, 1], [0, 1, 2], [np.inf, 0], 9).tolist() == [2, 0]
    assert space.count_closer([0], [1], [5], 0).tolist() == space.count_closer([0], [], [5], 1).tolist() == [0]


def test_a_missing_value_stands_at_the_mean_of_the_others():
    assert Space(np.array([[0.0], [np.nan], [4.0]])).nearest([1], [0, 2], 2).distances.tolist() == [[2, 2]]


def test_rows_and_points_outside_the_space_are_refused():
    space = Space(np.zeros((3, 2)))
    for rows, among in (([3], [0]), ([0], [-1])):
        with pytest.raises(ImbcoreError, match="from 0 to 2"):
            space.nearest(rows, among, 1)
    with pytest.raises(ImbcoreError, match="2 columns"):
        space.nearest_to(np.zeros((1, 3)), [0], 1)
