"""The bundles of arrays that the search hands to its kernels."""

from typing import NamedTuple

from imbcore.arrays import Array

BLOCK = 64
"""The references that are screened at once, one for each bit of a mask."""


class Distance(NamedTuple):
    """How cells become distances."""

    centre: Array
    factors: Array
    """What each column's gaps are multiplied by, with 0 for a category."""
    numeric: Array
    categories: Array
    sign: float
    """A search looks for the least squared distance times this, so -1 finds the farthest rows."""


class Points(NamedTuple):
    cells: Array
    lines: Array
    """Where each point is in `cells`."""
    rows: Array
    """Each point's row in the space, by which it is kept from meeting itself, or -1."""


class Tree(NamedTuple):
    """A k-d tree over whole blocks. Node 1 is the root, and node n has the children 2n and 2n + 1."""

    order: Array
    """The references' positions in `among`, block after block."""
    blocks: Array
    """Each node's first block, and the one after its last."""
    leaf_blocks: int
    columns: Array
    """The column in which each node was split from its sibling."""
    ranges: Array
    """The least and greatest value of a node in that column, and then those that its ancestors already imply."""
    earliest: Array
    """Each node's least position."""


class Answers(NamedTuple):
    """What is known so far. A search either ranks, if `found` has columns, or counts."""

    bounds: Array
    """Per query, the greatest signed square that can still change its answer."""
    squares: Array
    found: Array
    counts: Array
    most: int
    reaches: Array
    """If not empty, the greatest square at which each reference still counts. It does so once, and then has -1."""


class Scratch(NamedTuple):
    """The working memory of one batch of queries."""

    probes: Array
    shifts: Array
    limits: Array
    screened: Array
    masks: Array
    chosen: Array
    alive: Array
    """Per depth of the tree, the queries that may find something in the current node."""
    floors: Array
    """For each of those, a squared distance that no reference in the node falls below."""
    n_alive: Array
    stack: Array
