"""The forward and backward pass of many networks, in float32.

Every inner loop runs along a block of rows, so that it vectorises, and an absent link or node costs nothing.
"""

import numpy as np
from numpy import float32, int32

from imbcore import Array, kernel

FAST = {"contract", "reassoc", "nsz", "nnan", "ninf"}
ZERO, ONE = float32(0), float32(1)


@kernel(fastmath=FAST)
def exp(x: float32) -> float32:
    """Good to six digits. The C library's is a call, which stops a loop from vectorising.

    The argument is clipped where the result stops mattering, since denormal numbers are slow.
    """
    x = float32(-30) if x < float32(-30) else x
    x = float32(30) if x > float32(30) else x
    twos = x * float32(1.442695041)
    whole = np.floor(twos + float32(0.5))
    r = twos - whole
    tail = float32(0.05550327) + r * (float32(0.00967077) + r * float32(0.00134004))
    power = ONE + r * (float32(0.69314720) + r * (float32(0.24022235) + r * tail))
    return float32(power * int32((int32(whole) + 127) << 23).view(float32))


@kernel(fastmath=FAST)
def log(x: float32) -> float32:
    """For x from 1, by the series of artanh on the mantissa."""
    bits = float32(x).view(int32)
    mantissa = int32((bits & 0x7FFFFF) | 0x3F800000).view(float32)
    z = (mantissa - ONE) / (mantissa + ONE)
    square = z * z
    tail = float32(2 / 5) + square * (float32(2 / 7) + square * float32(2 / 9 + 0.022))
    series = z * (float32(2) + square * (float32(2 / 3) + square * tail))
    return float32(series + float32(int32((bits >> 23) - 127)) * float32(0.693147181))


@kernel(fastmath=FAST)
def add_passes(
    weights: Array, inputs: Array, targets: Array, scratch: Array, losses: Array, hits: Array, gradients: Array
) -> None:
    """Add up each network's cross-entropy, its hits per class and, unless `gradients` is empty, its gradient.

    `inputs` is blocks x (inputs + 1) x rows, and `targets` blocks x classes x rows: each row's weight under its class.
    """
    n_blocks, n_inputs, n_rows = inputs.shape
    n_classes, n_nodes = targets.shape[1], weights.shape[1] - 1
    nodes, outputs = scratch[: n_nodes + 1], scratch[n_nodes + 1 :]
    top, total, mass, spare = outputs[n_classes], outputs[n_classes + 1], outputs[n_classes + 2], outputs[n_classes + 3]
    for row in range(n_rows):
        nodes[n_nodes, row] = ONE

    for block in range(n_blocks):
        x, target = inputs[block], targets[block]
        for row in range(n_rows):
            mass[row] = ZERO
        for code in range(n_classes):
            for row in range(n_rows):
                mass[row] += target[code, row]

        for network in range(len(weights)):
            w = weights[network]
            for code in range(n_classes):
                bias = w[n_nodes, n_inputs + code - 1] if code else ZERO
                for row in range(n_rows):
                    outputs[code, row] = bias
            for node in range(n_nodes):
                bias = w[node, n_inputs - 1]
                if bias == 0:
                    continue
                for row in range(n_rows):
                    spare[row] = bias
                # Four links at a time, since storing the sum is what limits the speed.
                for first in range(0, n_inputs - 4, 4):
                    a, b, c, d = w[node, first], w[node, first + 1], w[node, first + 2], w[node, first + 3]
                    for row in range(n_rows):
                        pair = a * x[first, row] + b * x[first + 1, row]
                        spare[row] += pair + c * x[first + 2, row] + d * x[first + 3, row]
                for column in range((n_inputs - 1) // 4 * 4, n_inputs - 1):
                    weight = w[node, column]
                    for row in range(n_rows):
                        spare[row] += weight * x[column, row]
                for row in range(n_rows):
                    nodes[node, row] = ONE / (ONE + exp(-spare[row]))
                for code in range(1, n_classes):
                    weight = w[node, n_inputs + code - 1]
                    for row in range(n_rows):
                        outputs[code, row] += weight * nodes[node, row]

            for row in range(n_rows):
                top[row], total[row], spare[row] = ZERO, ZERO, ZERO
            for code in range(1, n_classes):
                mark = float32(code)
                for row in range(n_rows):
                    value, best, decision = outputs[code, row], top[row], spare[row]
                    top[row], spare[row] = (value if value > best else best), (mark if value > best else decision)
            loss = ZERO
            for code in range(n_classes):
                mark, right = float32(code), ZERO
                for row in range(n_rows):
                    gap, share = outputs[code, row] - top[row], target[code, row]
                    loss -= share * gap
                    right += share if spare[row] == mark else ZERO
                    outputs[code, row] = odds = exp(gap)
                    total[row] += odds
                hits[network, code] += right
            for row in range(n_rows):
                loss += mass[row] * log(total[row])
            losses[network] += loss
            if not len(gradients):
                continue

            for row in range(n_rows):
                total[row] = mass[row] / total[row]
            for code in range(1, n_classes):
                for row in range(n_rows):
                    outputs[code, row] = outputs[code, row] * total[row] - target[code, row]
            for node in range(n_nodes + 1):
                if node < n_nodes and w[node, n_inputs - 1] == 0:
                    continue
                for row in range(n_rows):
                    spare[row] = ZERO
                for code in range(1, n_classes):
                    weight, slope = w[node, n_inputs + code - 1], ZERO
                    for row in range(n_rows):
                        slope += outputs[code, row] * nodes[node, row]
                        spare[row] += weight * outputs[code, row]
                    gradients[network, node, n_inputs + code - 1] += slope
                for row in range(n_rows):
                    spare[row] *= nodes[node, row] * (ONE - nodes[node, row])
                for column in range(n_inputs):
                    if w[node, column] != 0:
                        slope = ZERO
                        for row in range(n_rows):
                            slope += spare[row] * x[column, row]
                        gradients[network, node, column] += slope
