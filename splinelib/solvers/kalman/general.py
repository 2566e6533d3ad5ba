"""The Kalman filter and two-filter smoother for any order of penalty, with AR(1) noise.

`cubic` has the same functions for the usual case. Here each also takes `decays`, laid out as
`gaps` is; `correlated`, False if they are all 1; and `order`, a tuple whose length is the order m.
A tuple's length is part of its type, so Numba compiles each order with m as a constant.

See chapter 20.
"""

import math

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.compiling import compiled
from splinelib.solvers.criteria import BATCH
from splinelib.solvers.kalman import steps
from splinelib.solvers.kalman.steps import DIFFUSE, PRECISION, SIZES

Order = tuple[int, ...]
_SEGMENT = 256
_FACTORIALS = (1.0, 1.0, 2.0, 6.0, 24.0, 120.0)


@compiled
def run_filters(
    gaps: Floats,
    w: Floats,
    y: Floats,
    q: float,
    lefts: Floats,
    rights: Floats,
    decays: Floats,
    correlated: bool,
    order: Order,
) -> None:
    """Slot i of `lefts` is the filter after the points before i; of `rights`, those from i on."""
    n, m = len(y), len(order)
    for backward in range(2):
        store, rows = rights if backward else lefts, DIFFUSE
        steps.save(store, backward * n * SIZES[m], 1, rows, m)
        for count in range(n):
            i = n - 1 - count if backward else count
            rows = steps.predict(rows, gaps[i + backward], decays[i + backward], q, m)[0]
            rows = steps.update(rows, steps.reading(w[i], y[i]), correlated, m)[0]
            steps.save(store, (i + 1 - backward) * SIZES[m], 1, rows, m)


@compiled
def solve(
    gaps: Floats,
    w: Floats,
    y: Floats,
    q: float,
    taylor: Floats,
    leverages: Floats,
    decays: Floats,
    correlated: bool,
    order: Order,
) -> tuple[float, float, float]:
    """Fill in the Taylor coefficients and leverage at each point; return df, n - df and the RSS.

    The RSS is of the whitened residuals.
    """
    n, m = len(y), len(order)
    lefts, rows = np.empty(n * SIZES[m]), DIFFUSE
    for i in range(n):
        rows = steps.predict(rows, gaps[i], decays[i], q, m)[0]
        steps.save(lefts, i * SIZES[m], 1, rows, m)
        rows = steps.update(rows, steps.reading(w[i], y[i]), correlated, m)[0]

    right = DIFFUSE
    df = residual_df = rss = next_noise = 0.0
    for i in range(n - 1, -1, -1):
        left, decay = steps.load(lefts, i * SIZES[m], 1, m), decays[i + 1]
        right = steps.predict(right, gaps[i + 1], decay, q, m)[0]
        others, seen = steps.combine(left, right, m), steps.reading(w[i], y[i])
        residual, leverages[i], one_less_leverage = steps.residual(others, w[i], y[i], m)
        df += leverages[i]
        residual_df += one_less_leverage
        noise = seen[1] * residual
        rss += (noise - next_noise + decay * next_noise) ** 2 / (decay * (2 - decay))
        next_noise = noise

        _, _, slope, curvature = steps.mean(steps.absorb_with_noise(others, seen, m), m)
        state = (noise, y[i] - residual, slope, curvature)
        # ±λ times derivative m + k is the slope of one side's cost in derivative m - 1 - k, so no
        # difference of f is taken. The side with the wider gap has more digits.
        behind = steps.gradient(left, state, m)
        ahead = steps.gradient(right, (noise, state[1], -slope, curvature), m)
        for k in range(m):
            taylor[i, k] = state[k + 1] / _FACTORIALS[k]
            if k < m - 1 and not 0 < i < n - 1:
                derivative = 0.0
            elif k < m - 1 and gaps[i] > gaps[i + 1]:
                derivative = -behind[m - k] if k % 2 else behind[m - k]
            else:
                derivative = -ahead[m - k] if m % 2 else ahead[m - k]
            taylor[i, m + k] = q * derivative / _FACTORIALS[m + k]
        right = steps.update(right, seen, correlated, m)[0]
    taylor[n - 1, 2 * m - 1] = 0.0
    return df, residual_df, rss


@compiled
def variance_at(
    knots: Floats,
    per_unit: float,
    q: float,
    lefts: Floats,
    rights: Floats,
    x: Floats,
    before: Indices,
    derivative: int,
    out: Floats,
    decays: Floats,
    correlated: bool,
    order: Order,
) -> None:
    """The variance of a derivative at each x. `before` counts the knots up to it."""
    m = len(order)
    chosen = (0.0, 1.0 * (derivative == 0), 1.0 * (derivative == 1), 1.0 * (derivative == 2))
    for i in range(len(x)):
        j = before[i]
        behind = (x[i] - knots[j - 1]) * per_unit if j > 0 else 0.0
        ahead = (knots[j] - x[i]) * per_unit if j < len(knots) else 0.0
        # The curve does not depend on where in the gap the noise decays.
        left = steps.predict(steps.load(lefts, j * SIZES[m], 1, m), behind, decays[j], q, m)[0]
        right = steps.predict(steps.load(rights, j * SIZES[m], 1, m), ahead, 0.0, q, m)[0]
        out[i] = steps.covariance(steps.combine(left, right, m), chosen, chosen, m)


# As in `cubic`, the rest have λ in the inner loop, and one array with fixed offsets.


@compiled
def likelihood_terms(
    gaps: Floats,
    w: Floats,
    y: Floats,
    q: Floats,
    out: Floats,
    decays: Floats,
    correlated: bool,
    order: Order,
) -> None:
    """For each q: the penalized RSS, and the log determinant up to terms that are free of λ."""
    m = len(order)
    cost = SIZES[m] * BATCH
    mantissa, exponent, lane_q = cost + BATCH, cost + 2 * BATCH, cost + 3 * BATCH
    work = np.zeros(cost + 4 * BATCH)
    for k in range(len(q)):
        steps.save(work, k, BATCH, DIFFUSE, m)
        work[mantissa + k], work[lane_q + k] = 1.0, q[k]
    for i in range(len(y)):
        gap, decay, seen = gaps[i], decays[i], steps.reading(w[i], y[i])
        for k in range(min(len(q), BATCH)):
            rows = steps.load(work, k, BATCH, m)
            rows, falls = steps.predict(rows, gap, decay, work[lane_q + k], m)
            rows, squared_innovation = steps.update(rows, seen, correlated, m)
            steps.save(work, k, BATCH, rows, m)
            work[cost + k] += squared_innovation
            product, power = steps.split_exponent(work[mantissa + k] * falls[0])
            work[mantissa + k], more = steps.split_exponent(product * falls[1] * falls[2])
            work[exponent + k] += power + more
    for k in range(len(q)):
        rows, squared_innovation = steps.finish(steps.load(work, k, BATCH, m), m)
        out[k, 0] = work[cost + k] + squared_innovation
        out[k, 1] = math.log(work[mantissa + k]) + math.log(2) * work[exponent + k]
        for j in range(m):
            out[k, 1] += math.log(rows[j + 1][PRECISION])


@compiled
def residual_terms(
    gaps: Floats,
    w: Floats,
    y: Floats,
    q: Floats,
    out: Floats,
    _decays: Floats,
    _correlated: bool,
    order: Order,
) -> None:
    """For each q: the RSS, n - df, and the sum of squared leave-one-out residuals.

    The noise is independent. The forward filter is kept once a segment and worked out again.
    """
    n, m, lanes = len(y), len(order), min(len(q), BATCH)
    slot, segments = SIZES[m] * BATCH, (n + _SEGMENT - 1) // _SEGMENT
    starts, lefts = np.empty(segments * slot), np.empty(_SEGMENT * slot)
    work = np.zeros(3 * slot + 4 * BATCH)
    right_at, here_at, sums, lane_q = slot, 2 * slot, 3 * slot, 3 * slot + 3 * BATCH
    for k in range(lanes):
        steps.save(starts, k, BATCH, DIFFUSE, m)
        steps.save(work, right_at + k, BATCH, DIFFUSE, m)
        work[lane_q + k] = q[k]

    for visit in range(2 * segments - 1):  # out to the last segment, then back
        segment = min(visit, 2 * segments - 2 - visit)
        first, stop = segment * _SEGMENT, min((segment + 1) * _SEGMENT, n)
        steps.copy(starts, segment * slot, work, 0, slot)
        for i in range(first, stop):
            gap, seen = gaps[i], steps.reading(w[i], y[i])
            for k in range(lanes):
                rows = steps.predict(steps.load(work, k, BATCH, m), gap, 1.0, work[lane_q + k], m)[
                    0
                ]
                steps.save(work, here_at + k, BATCH, rows, m)
                steps.save(work, k, BATCH, steps.update(rows, seen, False, m)[0], m)
            steps.copy(work, here_at, lefts, (i - first) * slot, slot)
        if visit < segments - 1:
            steps.copy(work, 0, starts, (segment + 1) * slot, slot)
            continue
        for i in range(stop - 1, first - 1, -1):
            gap, weight, reading = gaps[i + 1], w[i], y[i]
            seen = steps.reading(weight, reading)
            steps.copy(lefts, (i - first) * slot, work, 0, slot)
            for k in range(lanes):
                right = steps.load(work, right_at + k, BATCH, m)
                right = steps.predict(right, gap, 1.0, work[lane_q + k], m)[0]
                others = steps.combine(steps.load(work, k, BATCH, m), right, m)
                steps.save(work, right_at + k, BATCH, steps.update(right, seen, False, m)[0], m)
                residual, _, one_less_leverage = steps.residual(others, weight, reading, m)
                left_out = residual / one_less_leverage
                work[sums + k] += weight * residual * residual
                work[sums + BATCH + k] += one_less_leverage
                work[sums + 2 * BATCH + k] += weight * left_out * left_out
    for term in range(3):
        for k in range(lanes):
            out[k, term] = work[sums + term * BATCH + k]
