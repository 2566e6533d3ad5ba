"""The textbook Kalman filter of chapter 20, for comparing many models of the noise at once.

    √w·y = √w·(line + f) + u + e

The state is (f, f′, u). The curve f is an integrated Wiener process of variance q = 1/λ, or with a
`damping` κ the stationary process that solves f″ + 2κf′ + κ²f = white noise (Matérn 3/2). The noise
has variance 1: its `share` u is AR(1), with the correlation exp(-rate·distance), and e is
independent. The line is unknown, so the columns 1 and x are filtered beside y and regressed out.

It keeps covariances, not their roots as `general` does. That costs digits which a test can spare.
"""

from typing import Any

import numpy as np

from splinelib.arrays import Floats, writable
from splinelib.compiling import compiled, each_column, each_row, inlined
from splinelib.noise.whitener import covariance_step, mean_step, wiener_step
from splinelib.solvers.criteria import BATCH

_FAR = 1e30  # The gap before the first reading, across which a stationary process forgets all.
# Where a model's numbers lie: six covariances, three means for each of 1, x and y, six sums of
# products of innovations, a product of variances and its logarithm, and q.
_MEANS, _SUMS, _PRODUCT, _LOG, _Q, _SIZE = 6, 15, 21, 22, 23, 24


@inlined
def _matern_step(h: Any, damping: Any) -> Any:
    """As `wiener_step`, for a process whose variance is q."""
    z = damping * h
    fade, square = np.exp(-z), damping * damping
    a, b, c, d = fade * (1 + z), fade * h, -fade * square * h, fade * (1 - z)
    # What is added keeps the covariance at diag(1, κ²).
    return (
        a,
        b,
        c,
        d,
        1 - a * a - b * b * square,
        -a * c - b * d * square,
        square * (1 - d * d) - c * c,
    )


@inlined
def _at(model: Any, slot: int, lane: Any) -> Any:
    """One array with fixed offsets lets the compiler work on several λs in one instruction."""
    return np.uintp((model * _SIZE + slot) * BATCH + lane)


@compiled
def _run(x: Floats, roots: Floats, y: Floats, models: Floats, damped: bool, work: Floats) -> None:
    for t in each_row(len(models)):
        rate, share, damping = models[t, 0], models[t, 1], models[t, 2]
        for i in range(len(x)):
            gap, root = x[i] - x[i - 1] if i else _FAR, roots[i]
            step = _matern_step(gap, damping) if damped else wiener_step(gap if i else 0.0)
            phi, slope, reading = np.exp(-rate * gap), root * x[i] / x[len(x) - 1], root * y[i]
            for k in each_column(BATCH):
                P = work[_at(t, 0, k)], work[_at(t, 1, k)], work[_at(t, 2, k)]
                rest = work[_at(t, 3, k)], work[_at(t, 4, k)], work[_at(t, 5, k)]
                new, K, F = covariance_step(P + rest, step, work[_at(t, _Q, k)], phi, share, root)
                at = (t * _SIZE + _MEANS) * BATCH + k
                e0 = mean_step(work, at, BATCH, step, phi, K, root, root)
                e1 = mean_step(work, at + 3 * BATCH, BATCH, step, phi, K, root, slope)
                e2 = mean_step(work, at + 6 * BATCH, BATCH, step, phi, K, root, reading)
                products = e0 * e0, e0 * e1, e1 * e1, e0 * e2, e1 * e2, e2 * e2
                for j in range(6):
                    work[_at(t, j, k)] = new[j]
                    work[_at(t, _SUMS + j, k)] += products[j] * (1 / F)
                work[_at(t, _PRODUCT, k)] *= F
            if i % 8 == 7 or i == len(x) - 1:  # often enough that the product cannot overflow
                for k in each_column(BATCH):
                    work[_at(t, _LOG, k)] += np.log(work[_at(t, _PRODUCT, k)])
                    work[_at(t, _PRODUCT, k)] = 1.0


def likelihood_terms(
    x: Floats, weights: Floats, y: Floats, models: Floats, q: Floats
) -> tuple[Floats, Floats]:
    """The generalized RSS and the log determinants of the restricted likelihood.

    x rises from 0. `models` has a row (rate, share, damping) for each model, and either all or none
    are damped. `q` has `BATCH` values for each, and the results have its shape.
    """
    work = np.zeros((len(models), _SIZE, BATCH))
    work[:, _PRODUCT], work[:, _Q] = 1, q
    _run(writable(x), np.sqrt(weights), writable(y), models, bool(models[0, 2]), work.reshape(-1))
    s00, s01, s11, s02, s12, s22 = work[:, _SUMS:_PRODUCT].swapaxes(0, 1)
    s11, s12 = np.maximum(s11 - s01 * s01 / s00, 1e-300), s12 - s01 * s02 / s00
    return s22 - s02 * s02 / s00 - s12 * s12 / s11, work[:, _LOG] + np.log(s00) + np.log(s11)
