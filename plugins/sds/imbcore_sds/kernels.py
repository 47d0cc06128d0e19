"""The swarm's search.

The remaining rows fill the first slots of the table, and a removal moves the last of them into the gap. So a random
row is a random slot, and the table shrinks in cache. No loop over agents branches on a test: look-ups get loops of
their own, so that the others vectorise. Indices are unsigned, which spares numba's check for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from imbcore import Array, Rng, kernel
from imbcore.compute import spans
from imbcore.compute.random import STRIDE, below, random_bits
from imbcore_sds.layout import Layout

U32, U64 = np.uint32, np.uint64
HALF, LOW_HALF = U64(32), U64(2**32 - 1)
INACTIVE = U32(2**32 - 1)
LANES = 16
"""Vector loops run to a multiple of this, so that they leave no branching remainder."""
CACHED_ROWS = 1 << 15
"""In a larger pool, the new rows of one iteration are a run of slots, since scattered reads would wait for memory."""
TESTS_PER_CALL = 1 << 26
"""Between calls, Python can answer Ctrl-C."""

step = kernel(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Draws(NamedTuple):
    """What chance decides in one removal, for each agent in each iteration."""

    new_slots: Array
    columns: Array
    polled: Array


class Swarm(NamedTuple):
    """For each agent: its slot; the same, or INACTIVE; the offer of the agent that it polled; its last test."""

    held: Array
    offered: Array
    heard: Array
    matched: Array


def search(
    layout: Layout, weights: Array | None, swarms: Array, n_iterations: int, rng: Rng
) -> tuple[Array, Array, Array]:
    """Remove a row for each swarm size: the models, the removed rows, and the active agents in each iteration.

    The layout's rows must be in random order.
    """
    cells, tolerances = layout
    n_rows, n_lanes = cells.shape[0], int(swarms.max()) + LANES
    if sparse.issparse(cells):
        cells.sort_indices()
        table = cells.data, cells.indptr.astype(U64), cells.indices.astype(U64)
    else:
        table = cells.ravel(), None, None
    # The floor keeps votes over weight finite.
    weights = np.empty(0) if weights is None else np.maximum(weights / weights.max(), 1e-290)
    rows, votes = np.arange(n_rows, dtype=U32), np.zeros(n_rows, U32)
    scratch = Draws(*np.zeros((3, n_lanes * (n_iterations + 1)), U32)), Swarm(*np.zeros((4, n_lanes), U32)), votes
    pairs, n_active = np.empty((len(swarms), 2), np.intp), np.zeros(n_iterations, np.int64)
    for span in spans(len(swarms), TESTS_PER_CALL // (n_lanes * n_iterations)):
        remaining, seed = rows[: n_rows - span.start], rng.integers(2**64, dtype=U64)
        _remove(*table, tolerances, weights, remaining, swarms[span], seed, *scratch, pairs[span], n_active)
    return pairs[:, 0], pairs[:, 1], n_active


@kernel(no_cfunc_wrapper=True)
def _remove(
    cells: Array,
    starts: Any,
    indices: Any,
    tolerances: Array,
    weights: Array,
    rows: Array,
    swarms: Array,
    counter: Any,
    draws: Draws,
    swarm: Swarm,
    votes: Array,
    pairs: Array,
    n_active: Array,
) -> None:
    """`rows` names the row in each slot. A dense table has no `starts` and `indices`."""
    width, n_iterations = U64(U32(len(tolerances))), U64(len(n_active))
    for removal in range(len(swarms)):
        # Through 32 bits, so that LLVM may use narrow multiplications.
        last, n_agents = U64(U32(len(rows) - 1 - removal)), U64(U32(swarms[removal]))
        n_lanes = (n_agents + U64(LANES - 1)) & ~U64(LANES - 1)
        model = below(random_bits(~counter), last + U64(1))
        is_large = last >= max(U64(CACHED_ROWS), n_agents)
        counter = _draw(draws, counter, n_agents, n_iterations, width, model, last, is_large)
        for agent in range(n_lanes):  # Nobody is active at first, so every agent starts on a new row.
            swarm.offered[agent], swarm.matched[agent] = INACTIVE, 0
        for iteration in range(n_iterations):
            first = iteration * n_agents
            _diffuse(swarm, draws, first, n_agents, n_lanes)
            if starts is None:
                _test_dense(swarm, draws, first, n_agents, cells, tolerances, model, is_large)
            else:
                _test_sparse(swarm, draws, first, n_agents, cells, starts, indices, rows, tolerances, model)
            count = _activate(swarm, n_lanes)
            n_active[iteration] += count
        winner = _elect(swarm, n_agents, count, votes, weights, rows)
        pairs[removal, 0], pairs[removal, 1] = rows[model], rows[winner]
        rows[winner] = rows[last]
        if starts is None:
            for column in range(width):
                cells[winner * width + column] = cells[last * width + column]


@step
def _draw(
    draws: Draws, counter: Any, n_agents: Any, n_iterations: Any, width: Any, model: Any, last: Any, is_large: Any
) -> Any:
    """Draw for one removal, and return the next one's counter. The last slot stands in for the model's.

    A large pool gets one iteration more, which foretells where the next removal starts.
    """
    n_drawn, running = n_iterations + U64(is_large), counter
    for test in range(n_drawn * n_agents):
        # One hash serves a test: its high half gives a row, and its low half a column and an agent.
        bits = random_bits(running)
        running += STRIDE
        slot, fraction = below(bits, last), (bits & LOW_HALF) * width
        draws.new_slots[test] = last if slot == model else slot
        draws.columns[test] = fraction >> HALF
        draws.polled[test] = (fraction & LOW_HALF) * n_agents >> HALF
    if is_large:
        for iteration in range(n_drawn):
            first = iteration * n_agents
            start = below(random_bits(counter + first * STRIDE), last)
            for agent in range(n_agents):
                place = U32(start + agent)
                place = min(place, U32(place - last))  # Wraps around the end.
                draws.new_slots[first + agent] = U32(last) if place == U32(model) else place
    return counter + n_iterations * n_agents * STRIDE


@step
def _diffuse(swarm: Swarm, draws: Draws, first: Any, n_agents: Any, n_lanes: Any) -> None:
    """An active agent keeps its row. Any other takes the polled agent's if that is active, or else a new one."""
    for agent in range(n_agents):
        swarm.heard[agent] = swarm.offered[draws.polled[first + agent]]
    for agent in range(n_lanes):
        own, other, new = swarm.offered[agent], swarm.heard[agent], draws.new_slots[first + agent]
        other = new if other == INACTIVE else other
        swarm.held[agent] = other if own == INACTIVE else own


@step
def _test_dense(
    swarm: Swarm, draws: Draws, first: Any, n_agents: Any, cells: Array, tolerances: Array, model: Any, is_large: Any
) -> None:
    width = U64(len(tolerances))
    for agent in range(n_agents):
        if is_large:
            ahead = first + n_agents + agent
            _prefetch(cells, draws.new_slots[ahead] * width + draws.columns[ahead])
        column = draws.columns[first + agent]
        gap = cells[swarm.held[agent] * width + column] - cells[model * width + column]
        swarm.matched[agent] = abs(gap) <= tolerances[column]


@step
def _test_sparse(
    swarm: Swarm,
    draws: Draws,
    first: Any,
    n_agents: Any,
    values: Array,
    starts: Array,
    indices: Array,
    rows: Array,
    tolerances: Array,
    model: Any,
) -> None:
    for agent in range(n_agents):
        column = draws.columns[first + agent]
        own = _stored(values, starts, indices, rows[swarm.held[agent]], column)
        swarm.matched[agent] = abs(own - _stored(values, starts, indices, rows[model], column)) <= tolerances[column]


@step
def _activate(swarm: Swarm, n_lanes: Any) -> Any:
    """The agents that matched offer their rows. Returns their number."""
    count = U32(0)
    for agent in range(n_lanes):
        swarm.offered[agent] = swarm.held[agent] | U32(swarm.matched[agent] - U32(1))
        count = U32(count + swarm.matched[agent])
    return count


@step
def _elect(swarm: Swarm, n_agents: Any, n_active: Any, votes: Array, weights: Array, rows: Array) -> Any:
    """The slot with most active agents for its weight. If none is active, all vote."""
    voters, n_voters = swarm.heard, U64(0)
    for agent in range(n_agents):
        voters[n_voters] = swarm.held[agent]
        n_voters += swarm.matched[agent] | U32(n_active == 0)
    for voter in range(n_voters):
        votes[voters[voter]] += U32(1)
    winner, best = voters[0], 0.0
    for voter in range(n_voters):
        slot = voters[voter]
        score = votes[slot] / weights[rows[slot]] if len(weights) else np.float64(votes[slot])
        votes[slot] = 0
        if score > best:  # Agents are alike, so the first of a tie is a random one.
            winner, best = slot, score
    return winner


@step
def _stored(values: Array, starts: Array, indices: Array, row: Any, column: Any) -> Any:
    """A cell of a sparse table."""
    low, high = starts[row], starts[row + U32(1)]
    while low < high:
        middle = (low + high) >> U64(1)
        if indices[middle] == column:
            return values[middle]
        low, high = (middle + U64(1), high) if indices[middle] < column else (low, middle)
    return 0.0


@intrinsic  # type: ignore[untyped-decorator]
def _emit_prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        prefetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        to_read, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(prefetch, [address, to_read, to_keep, as_data])

    return types.void(array, types.uint64), generate


_prefetch: Any = _emit_prefetch
