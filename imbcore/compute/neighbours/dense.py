"""The search in dense cells: index the references, and share out the queries in batches."""

import numpy as np

from imbcore.compute.memory import aligned
from imbcore.compute.neighbours import kernels
from imbcore.compute.neighbours.layout import BLOCK, Answers, Distance, Points, Scratch
from imbcore.compute.neighbours.screen import TOGETHER
from imbcore.compute.neighbours.tree import build_tree, home_leaves
from imbcore.compute.parallel import over_spans

QUERIES_FOR_TREE = 1500
"""Fewer queries scan all references sooner than a tree is built."""
LEAVES_FOR_TREE = 8
BATCH = 512
CELLS_PER_TASK = 1 << 18
PRODUCTS_PER_NEIGHBOUR = 10_000
"""What keeping the nearest in order costs."""
PRODUCTS_FOR_THREADS = 1 << 25
"""About a third of a millisecond of work. Less is done before a second thread is under way."""


def search(queries: Points, references: Points, distance: Distance, answers: Answers) -> None:
    n_queries, n_references, width = len(queries.lines), len(references.lines), len(distance.centre)
    n_blocks = -(-n_references // BLOCK)
    leaf_blocks = 1 if width <= 4 else 2 if width <= 7 else 4
    wants_tree = distance.sign > 0 and n_queries >= QUERIES_FOR_TREE and n_blocks >= LEAVES_FOR_TREE * leaf_blocks
    tree = build_tree(references, distance, leaf_blocks if wants_tree else n_blocks)
    screens = aligned((n_blocks, width + 1, BLOCK), np.float32)

    def fill(blocks: slice) -> None:
        order = tree.order[blocks.start * BLOCK : blocks.stop * BLOCK]
        kernels.fill_screens(references, order, distance, np.empty((BLOCK, width), np.float32), screens[blocks])

    over_spans(fill, n_blocks, CELLS_PER_TASK // (BLOCK * width))
    homes = home_leaves(tree, queries, distance)
    by_home = np.argsort(tree.blocks[homes, 0]) if wants_tree else np.arange(n_queries)

    def answer(span: slice) -> None:
        batch = by_home[span]
        scratch = _scratch(len(batch), width, depth=len(tree.columns).bit_length())
        kernels.search(batch, homes[batch], queries, references, tree, screens, distance, answers, scratch)

    products = n_queries * ((n_references + 400) * (width + 8) + PRODUCTS_PER_NEIGHBOUR * answers.found.shape[1])
    n_tasks = min(4, 2 * (products // PRODUCTS_FOR_THREADS))
    over_spans(answer, n_queries, min(BATCH, max(32, -(-n_queries // n_tasks))) if n_tasks else n_queries)


def _scratch(size: int, width: int, depth: int) -> Scratch:
    screened = aligned((TOGETHER + 1, BLOCK), np.float32)
    return Scratch(
        probes=np.empty((size, width), np.float32),
        shifts=np.empty(size),
        limits=np.empty(size, np.float32),
        screened=screened,
        masks=screened[TOGETHER].view(np.int64),
        chosen=np.empty(size + TOGETHER, np.intp),
        alive=np.empty((depth, size), np.intp),
        floors=np.empty((depth, size)),
        n_alive=np.empty(depth, np.intp),
        stack=np.empty((depth + 1, 2), np.intp),
    )
