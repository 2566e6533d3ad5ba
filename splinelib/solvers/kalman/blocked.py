"""Blocked cross-validation for any order, from one backward and one forward pass (chapter 7).

The fit without a block is a single polynomial across it, which the filters at the block's two
edges determine. It is worked out at 2m Chebyshev nodes, and interpolated to the block's points.
"""

import math

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.compiling import compiled
from splinelib.solvers.criteria import BATCH
from splinelib.solvers.kalman import steps
from splinelib.solvers.kalman.general import Order
from splinelib.solvers.kalman.steps import DIFFUSE, SIZES


@compiled
def _filter_to_edges(
    gaps: Floats, w: Floats, y: Floats, q: Floats, edges: Indices, out: Floats, order: Order
) -> None:
    """Slot b of `out` is the forward filter as block b begins, with λ in the inner loop."""
    m = len(order)
    slot = SIZES[m] * BATCH
    work = np.zeros(slot + BATCH)
    for k in range(len(q)):
        steps.save(work, k, BATCH, DIFFUSE, m)
        work[slot + k] = q[k]
    for block in range(len(edges) - 1):
        steps.copy(work, 0, out, block * slot, slot)
        for i in range(edges[block], edges[block + 1]):
            gap, seen = gaps[i], steps.reading(w[i], y[i])
            for k in range(min(len(q), BATCH)):
                rows = steps.predict(steps.load(work, k, BATCH, m), gap, 1.0, work[slot + k], m)[0]
                steps.save(work, k, BATCH, steps.update(rows, seen, False, m)[0], m)


@compiled
def _held_out_squares(
    gaps: Floats,
    w: Floats,
    y: Floats,
    q: Floats,
    edges: Indices,
    lefts: Floats,
    rights: Floats,
    out: Floats,
    order: Order,
) -> None:
    m, blocks = len(order), len(edges) - 1
    slot, terms = SIZES[m] * BATCH, 2 * m
    series, chebyshev, squares = np.zeros((terms, BATCH)), np.ones(terms), np.zeros(BATCH)
    for block in range(blocks):
        first, stop, width = edges[block], edges[block + 1], 0.0
        for i in range(first + 1, stop):
            width += gaps[i]
        series[:] = 0.0
        for node in range(terms):
            angle = math.pi * (node + 0.5) / terms
            behind = gaps[first] + width * (1 + math.cos(angle)) / 2
            ahead = gaps[stop] + width * (1 - math.cos(angle)) / 2
            for j in range(terms):
                chebyshev[j] = math.cos(j * angle) / (m if j else terms)
            for k in range(len(q)):
                left = steps.load(lefts, block * slot + k, BATCH, m)
                right = steps.load(rights, (blocks - 1 - block) * slot + k, BATCH, m)
                left = steps.predict(left, behind, 1.0, q[k], m)[0]
                right = steps.predict(right, ahead, 1.0, q[k], m)[0]
                value = steps.mean(steps.combine(left, right, m), m)[1]
                for j in range(terms):
                    series[j, k] += chebyshev[j] * value
        along = 0.0
        for i in range(first, stop):
            chebyshev[0], chebyshev[1] = 1.0, 2 * along / width - 1 if width else 0.0
            for j in range(2, terms):
                chebyshev[j] = 2 * chebyshev[1] * chebyshev[j - 1] - chebyshev[j - 2]
            for k in range(len(q)):
                error = y[i]
                for j in range(terms):
                    error -= chebyshev[j] * series[j, k]
                squares[k] += w[i] * error * error
            along += gaps[i + 1]
    for k in range(len(q)):
        out[k] = squares[k]


def held_out_squares(
    gaps: Floats, w: Floats, y: Floats, q: Floats, edges: Indices, order: Order
) -> Floats:
    """For each q, the weighted squared errors of predicting each block from all the others."""
    mirrored = gaps[::-1].copy(), w[::-1].copy(), y[::-1].copy()
    lefts, rights = np.empty((2, (len(edges) - 1) * SIZES[len(order)] * BATCH))
    out = np.empty(len(q))
    for start in range(0, len(q), BATCH):
        batch = slice(start, start + BATCH)
        _filter_to_edges(gaps, w, y, q[batch], edges, lefts, order)
        _filter_to_edges(*mirrored, q[batch], len(y) - edges[::-1], rights, order)
        _held_out_squares(gaps, w, y, q[batch], edges, lefts, rights, out[batch], order)
    return out
