"""The Kalman filter and two-filter smoother for the cubic spline with independent noise.

This is the fast path; `general` does the same for any order and AR(1) noise. The state is the
curve's value f and slope s. It is an information filter: the least cost (squared errors plus λ
times roughness) of the readings behind a point is a quadratic in the state there,

    (f - offset·s - mean)² / variance  +  precision·s² - 2·information·s  +  constant.

So given the slope, f has mean `mean + offset·s` and variance `variance`; the slope has mean
information / precision. These five numbers are an `Estimate`, the UDU factors of the information
matrix and vector. `variance`, `offset` and `precision` are only ever sums, products and ratios of
non-negative terms, and nothing divides by a gap, so close points do no harm.

Throughout, q = 1/λ, and gaps[i] is the distance from point i - 1 to point i, with a 0 at each end.

See chapters 4 and 20: it computes the spline of Theorem 4.5.
"""

import math

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.compiling import compiled, inlined
from splinelib.solvers.criteria import BATCH
from splinelib.solvers.kalman.steps import Five, copy, load_five, save_five, split_exponent

Estimate = Five

_DIFFUSE = (1e270, 0.0, 0.0, 0.0, 0.0)
_SLOT = 5 * BATCH
_SEGMENT = 256


@inlined
def _predict(estimate: Estimate, gap: float, q: float) -> Estimate:
    """The prediction step, across a gap h."""
    # s gains ξ ~ N(0, qh), and f gains h·s + h·ξ/2 + N(0, qh³/12).
    variance, offset, mean, precision, information = estimate
    disturbance = q * gap
    kept = 1 / (1 + precision * disturbance)
    effect = offset + gap / 2
    kept_effect = kept * effect
    return (
        variance + disturbance * (gap * gap * (1 / 12)) + disturbance * effect * kept_effect,
        gap / 2 + kept_effect,
        mean + disturbance * information * kept_effect,
        precision * kept,
        information * kept,
    )


@inlined
def _update(estimate: Estimate, w: float, y: float) -> Estimate:
    """The update step."""
    # y = f + N(0, 1/w). Given the slope, the Kalman gain is 1 - kept.
    variance, offset, mean, precision, information = estimate
    kept = 1 / (1 + w * variance)
    slope_gain = w * offset * kept
    rise = y - mean
    return (
        variance * kept,
        offset * kept,
        y - kept * rise,
        precision + slope_gain * offset,
        information + slope_gain * rise,
    )


@inlined
def _combine(left: Estimate, right: Estimate) -> Estimate:
    """The forward and backward filters as one. Its offset is signed; its slope runs forward."""
    # Costs add. Given the slope, f is the average of two means, weighted by their precisions.
    per_total = 1 / (left[0] + right[0])
    left_share, right_share = right[0] * per_total, left[0] * per_total
    distance = left[1] + right[1]
    return (
        left[0] * left_share if left[0] < right[0] else right[0] * right_share,
        left_share * left[1] - right_share * right[1],
        left_share * left[2] + right_share * right[2],
        left[3] + right[3] + per_total * distance * distance,
        left[4] - right[4] + per_total * distance * (right[2] - left[2]),
    )


@inlined
def _residual(others: Estimate, w: float, y: float) -> tuple[float, float, float]:
    """A reading's residual, its leverage and 1 - leverage, given all the other readings."""
    variance, offset, mean, precision, information = others
    # With V the variance of f given the others, leverage = wV / (1 + wV).
    own = w * (variance * precision + offset * offset)
    per_total = 1 / (own + precision)
    return (
        (precision * (y - mean) - offset * information) * per_total,
        own * per_total,
        precision * per_total,
    )


@compiled
def solve(
    gaps: Floats, w: Floats, y: Floats, q: float, taylor: Floats, leverages: Floats
) -> tuple[float, float, float]:
    """Fill `taylor` with f, f′, f″/2 and f‴/6, and `leverages`; return df, n - df and the RSS."""
    n = len(y)
    left: Estimate = _DIFFUSE
    for i in range(n):
        left = _predict(left, gaps[i], q)
        # Until the way back, the output holds the estimates.
        taylor[i, 0], taylor[i, 1], taylor[i, 2], taylor[i, 3], leverages[i] = left
        left = _update(left, w[i], y[i])

    right: Estimate = _DIFFUSE
    df = residual_df = rss = third = 0.0
    for i in range(n - 1, -1, -1):
        left = taylor[i, 0], taylor[i, 1], taylor[i, 2], taylor[i, 3], leverages[i]
        right = _predict(right, gaps[i + 1], q)
        residual, leverage, one_less_leverage = _residual(_combine(left, right), w[i], y[i])
        leverages[i] = leverage
        df += leverage
        residual_df += one_less_leverage
        rss += w[i] * residual * residual

        # λf″ and -λf‴ are the slopes of the left cost in s and f; no difference of f is taken.
        right = _update(right, w[i], y[i])
        _, _, _, precision, information = _combine(left, right)
        per_total, slope_variance = 1 / (left[0] + right[0]), 1 / precision
        distance, rise = left[1] + right[1], right[2] - left[2]
        cross = per_total * distance
        misfit = (rise * (left[3] + right[3]) - distance * (left[4] - right[4])) * slope_variance
        slope_gradient = left[3] * slope_variance * (cross * rise - right[4])
        slope_gradient -= left[4] * slope_variance * (right[3] + cross * distance)
        value_gradient = q * per_total * misfit
        taylor[i, 0] = y[i] - residual
        taylor[i, 1] = information * slope_variance
        taylor[i, 2] = (q * slope_gradient - left[1] * value_gradient) / 2 if 0 < i < n - 1 else 0.0
        taylor[i, 3] = third
        third = -value_gradient * (1 / 6)
    return df, residual_df, rss


@compiled
def run_filters(
    gaps: Floats, w: Floats, y: Floats, q: float, lefts: Floats, rights: Floats
) -> None:
    """Slot i of `lefts` is the filter after the points before i; of `rights`, those from i on."""
    n = len(y)
    left: Estimate = _DIFFUSE
    right: Estimate = _DIFFUSE
    save_five(lefts, 0, 1, left)
    save_five(rights, 5 * n, 1, right)
    for i in range(n):
        j = n - 1 - i
        left = _update(_predict(left, gaps[i], q), w[i], y[i])
        right = _update(_predict(right, gaps[j + 1], q), w[j], y[j])
        save_five(lefts, 5 * (i + 1), 1, left)
        save_five(rights, 5 * j, 1, right)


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
) -> None:
    """The variance of the curve or its slope at each x. `before` counts the knots up to it."""
    for i in range(len(x)):
        j = before[i]
        behind = (x[i] - knots[j - 1]) * per_unit if j > 0 else 0.0
        ahead = (knots[j] - x[i]) * per_unit if j < len(knots) else 0.0
        left = _predict(load_five(lefts, 5 * j, 1), behind, q)
        right = _predict(load_five(rights, 5 * j, 1), ahead, q)
        variance, offset, _, precision, _ = _combine(left, right)
        out[i] = 1 / precision if derivative else variance + offset * offset / precision


# The rest score BATCH values of λ at once, with λ in the inner loop so that it vectorizes.
# Each keeps its numbers in one array at fixed offsets, which shows the compiler that they do not
# overlap. The lanes are counted at run time, or the compiler would unroll and not vectorize.


@compiled
def likelihood_terms(gaps: Floats, w: Floats, y: Floats, q: Floats, out: Floats) -> None:
    """For each q: the penalized RSS, and -log det₊(I - S) up to a constant. One pass is enough."""
    work = np.zeros(_SLOT + 4 * BATCH)
    cost, mantissa, exponent, lane_q = _SLOT, _SLOT + BATCH, _SLOT + 2 * BATCH, _SLOT + 3 * BATCH
    for k in range(len(q)):
        save_five(work, k, BATCH, _update(_DIFFUSE, w[0], y[0]))
        work[mantissa + k], work[lane_q + k] = 1.0, q[k]
    for i in range(1, len(y)):
        gap, weight, reading = gaps[i], w[i], y[i]
        for k in range(min(len(q), BATCH)):
            last = load_five(work, k, BATCH)
            here = _predict(last, gap, work[lane_q + k])
            variance, offset, mean, precision, information = here
            seen = _update(here, weight, reading)
            save_five(work, k, BATCH, seen)
            innovation = precision * (reading - mean) - offset * information
            growth = 1 + weight * variance
            # cost = Σ innovation² / its variance; `innovation` is scaled by the precision.
            # The second point only fixes the slope: its innovation and precision are both 0.
            work[cost + k] += (
                weight * innovation * innovation / (precision * (seen[3] * growth) + 1e-300)
            )
            product = work[mantissa + k] * growth * (1 + last[3] * (work[lane_q + k] * gap))
            work[mantissa + k], power = split_exponent(product)
            work[exponent + k] += power
    for k in range(len(q)):
        out[k, 0] = work[cost + k]
        last_precision = work[3 * BATCH + k]
        out[k, 1] = math.log(work[mantissa + k] * last_precision) + math.log(2) * work[exponent + k]


@compiled
def residual_terms(gaps: Floats, w: Floats, y: Floats, q: Floats, out: Floats) -> None:
    """For each q: the RSS, n - df, and the sum of squared leave-one-out residuals.

    The forward filter is kept once a segment and worked out again, which saves memory.
    """
    n, lanes = len(y), min(len(q), BATCH)
    segments = (n + _SEGMENT - 1) // _SEGMENT
    starts = np.empty(segments * _SLOT)
    lefts = np.empty(_SEGMENT * _SLOT)
    work = np.zeros(3 * _SLOT + 4 * BATCH)
    right_at, here_at, sums, lane_q = _SLOT, 2 * _SLOT, 3 * _SLOT, 3 * _SLOT + 3 * BATCH
    for k in range(lanes):
        save_five(starts, k, BATCH, _DIFFUSE)
        save_five(work, right_at + k, BATCH, _DIFFUSE)
        work[lane_q + k] = q[k]

    for visit in range(2 * segments - 1):  # out to the last segment, then back
        segment = min(visit, 2 * segments - 2 - visit)
        first, stop = segment * _SEGMENT, min((segment + 1) * _SEGMENT, n)
        outward = visit < segments - 1
        copy(starts, segment * _SLOT, work, 0, _SLOT)
        for i in range(first, stop):
            gap, weight, reading = gaps[i], w[i], y[i]
            for k in range(lanes):
                save_five(
                    work,
                    here_at + k,
                    BATCH,
                    _predict(load_five(work, k, BATCH), gap, work[lane_q + k]),
                )
            for k in range(lanes):
                save_five(
                    work, k, BATCH, _update(load_five(work, here_at + k, BATCH), weight, reading)
                )
            if not outward:
                copy(work, here_at, lefts, (i - first) * _SLOT, _SLOT)
        if outward:
            copy(work, 0, starts, (segment + 1) * _SLOT, _SLOT)
            continue
        for i in range(stop - 1, first - 1, -1):
            gap, weight, reading = gaps[i + 1], w[i], y[i]
            copy(lefts, (i - first) * _SLOT, work, 0, _SLOT)
            for k in range(lanes):
                right = _predict(load_five(work, right_at + k, BATCH), gap, work[lane_q + k])
                save_five(work, here_at + k, BATCH, right)
            for k in range(lanes):
                right = load_five(work, here_at + k, BATCH)
                save_five(work, right_at + k, BATCH, _update(right, weight, reading))
                residual, _, one_less_leverage = _residual(
                    _combine(load_five(work, k, BATCH), right), weight, reading
                )
                left_out = residual / one_less_leverage
                work[sums + k] += weight * residual * residual
                work[sums + BATCH + k] += one_less_leverage
                work[sums + 2 * BATCH + k] += weight * left_out * left_out
    for term in range(3):
        for k in range(lanes):
            out[k, term] = work[sums + term * BATCH + k]
