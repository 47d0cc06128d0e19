import numpy as np

from imbcore import Array, kernel

ABREAST = 512


@kernel()
def add_leaves(
    features: Array, starts: Array, children: Array, columns: Array, thresholds: Array, values: Array, sums: Array
) -> None:
    """Many rows take each step together, so that none waits for memory or for a branch that was guessed wrongly."""
    nodes, moving = np.empty(ABREAST, np.uint32), np.empty(ABREAST, np.uint32)
    for tree in range(len(starts)):
        start, first_sum = np.uint64(starts[tree]), tree * values.shape[1] % sums.shape[1]
        for top in range(0, len(features), ABREAST):
            block = features[top : top + ABREAST]
            for row in range(len(block)):
                nodes[row], moving[row] = 0, row
            n_moving = len(block) if children[start] else 0
            while n_moving:
                n_before, n_moving = n_moving, 0
                for place in range(n_before):
                    mover = moving[place]
                    node = start + nodes[mover]
                    nodes[mover] = children[node] + (block[mover, np.uint32(columns[node])] > thresholds[node])
                    moving[np.uint64(n_moving)] = mover
                    n_moving += children[start + nodes[mover]] != 0
            for entry in range(values.shape[1]):
                for row in range(len(block)):
                    sums[np.uint64(top + row), np.uint64(first_sum + entry)] += values[start + nodes[row], entry]
