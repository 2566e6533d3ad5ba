"""The textbook Kalman filter of chapter 20, for comparing many models of the noise at once.

    √w·y = √w·(line + f) + u + e

The state is (f, f′, u). The curve f is an integrated Wiener process of variance q = 1/λ, or with a
`damping` κ the stationary process that solves f″ + 2κf′ + κ²f = white noise (Matérn 3/2). The noise
has variance 1: its `share` u is AR(1), with the correlation exp(-rate·distance), and e is
independent. The line is unknown, so the columns 1 and x are filtered beside y and regressed out.

It keeps covariances, not their roots as `general` does. That costs digits which a test can spare.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from splinelib.arrays import Floats, writable
from splinelib.compiling import compiled, each_column, each_row, inlined
from splinelib.solvers.criteria import BATCH

_FAR = 1e30  # The gap before the first reading, across which a stationary process forgets all.
# Where a model's numbers lie: six covariances, three means for each of 1, x and y, six sums of
# products of innovations, a product of variances and its logarithm, and q.
_MEANS, _SUMS, _PRODUCT, _LOG, _Q, _SIZE = 6, 15, 21, 22, 23, 24


@inlined
def _wiener_step(h: Any) -> Any:
    """Across a gap h: the transition matrix of (f, f′), and the covariance that q = 1 adds."""
    return 1.0, h, 0.0, 1.0, h * h * h / 3, h * h / 2, h


@inlined
def _matern_step(h: Any, damping: Any) -> Any:
    """As `_wiener_step`, for a process whose variance is q."""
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
def _covariance_step(P: Any, step: Any, q: Any, phi: Any, share: Any, root: Any) -> Any:
    """Predict and update P. Returns it, the gain K, and the innovation's variance F."""
    ff, fs, ss, fu, su, uu = P
    a, b, c, d, add_ff, add_fs, add_ss = step
    # P ← T P Tᵀ + Q
    top, mixed = a * ff + b * fs, a * fs + b * ss
    ss = c * (c * ff + d * fs) + d * (c * fs + d * ss) + q * add_ss
    ff, fs = a * top + b * mixed + q * add_ff, c * top + d * mixed + q * add_fs
    fu, su = phi * (a * fu + b * su), phi * (c * fu + d * su)
    uu = phi * phi * uu + share * (1 - phi) * (1 + phi)
    # F = H P Hᵀ + R and K = P Hᵀ / F, with H = (√w, 0, 1)
    with_f, with_s, with_u = root * ff + fu, root * fs + su, root * fu + uu
    F = root * with_f + with_u + (1 - share)
    kf, ks, ku = with_f * (1 / F), with_s * (1 / F), with_u * (1 / F)
    # P ← P - K F Kᵀ
    curve = ff - kf * with_f, fs - kf * with_s, ss - ks * with_s
    return curve + (fu - kf * with_u, su - ks * with_u, uu - ku * with_u), (kf, ks, ku), F


@inlined
def _mean_step(
    work: Floats, at: Any, stride: int, step: Any, phi: Any, K: Any, root: Any, y: Any
) -> Any:
    """Predict and update the mean that is stored from `at` on. Returns the innovation."""
    first, second, third = np.uintp(at), np.uintp(at + stride), np.uintp(at + 2 * stride)
    f, slope = work[first], work[second]
    f, slope, u = step[0] * f + step[1] * slope, step[2] * f + step[3] * slope, phi * work[third]
    innovation = y - root * f - u
    work[first], work[second] = f + K[0] * innovation, slope + K[1] * innovation
    work[third] = u + K[2] * innovation
    return innovation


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
            step = _matern_step(gap, damping) if damped else _wiener_step(gap if i else 0.0)
            phi, tilt, reading = np.exp(-rate * gap), root * x[i] / x[len(x) - 1], root * y[i]
            for k in each_column(BATCH):
                P = work[_at(t, 0, k)], work[_at(t, 1, k)], work[_at(t, 2, k)]
                rest = work[_at(t, 3, k)], work[_at(t, 4, k)], work[_at(t, 5, k)]
                new, K, F = _covariance_step(P + rest, step, work[_at(t, _Q, k)], phi, share, root)
                at = (t * _SIZE + _MEANS) * BATCH + k
                e0 = _mean_step(work, at, BATCH, step, phi, K, root, root)
                e1 = _mean_step(work, at + 3 * BATCH, BATCH, step, phi, K, root, tilt)
                e2 = _mean_step(work, at + 6 * BATCH, BATCH, step, phi, K, root, reading)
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


@compiled
def _fill_gains(
    gaps: Floats, roots: Floats, phi: Floats, share: float, q: float, out: Floats
) -> None:
    P = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(gaps)):
        P, K, F = _covariance_step(P, _wiener_step(gaps[i]), q, phi[i], share, roots[i])
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = K[0], K[1], K[2], math.sqrt(F)


@compiled
def _whiten(
    gaps: Floats, roots: Floats, phi: Floats, gains: Floats, columns: Floats, means: Floats
) -> None:
    width = columns.shape[1]
    for i in range(len(gaps)):
        step, K, per_sd = (
            _wiener_step(gaps[i]),
            (gains[i, 0], gains[i, 1], gains[i, 2]),
            1 / gains[i, 3],
        )
        for k in each_column(width):
            y = roots[i] * columns[i, k]
            columns[i, k] = _mean_step(means, k, width, step, phi[i], K, roots[i], y) * per_sd


@compiled
def _transposed(gaps: Floats, roots: Floats, phi: Floats, gains: Floats, values: Floats) -> None:
    f = slope = u = 0.0
    for i in range(len(gaps) - 1, -1, -1):
        r = values[i] / gains[i, 3] + gains[i, 0] * f + gains[i, 1] * slope + gains[i, 2] * u
        values[i], f = roots[i] * r, f - roots[i] * r
        slope, u = slope + gaps[i] * f, phi[i] * (u - r)


@dataclass(frozen=True, eq=False)
class Whitener:
    """The filter for one model, as the matrix A for which AᵀA = Σ⁻¹. Σ is the covariance of y.

    `phi[i]` is the correlation of u across `gaps[i]`, the gap before reading i; both start with 0.
    With q = 0 there is no curve, and Σ is that of the noise.
    """

    gaps: Floats
    roots: Floats
    phi: Floats
    share: float = 1.0
    q: float = 0.0

    @cached_property
    def _gains(self) -> Floats:
        gains = np.empty((len(self.gaps), 4))
        _fill_gains(self.gaps, self.roots, self.phi, self.share, self.q, gains)
        return gains

    @property
    def log_det(self) -> float:
        """Of Σ, less that for independent noise."""
        return 2 * float(np.log(self._gains[:, 3]).sum())

    def times(
        self, columns: Floats, rows: slice = slice(None), state: Floats | None = None
    ) -> Floats:
        """A @ columns: the standardized innovations of each column.

        To take the `rows` a run at a time, pass the same `state` each time: three zeros a column.
        """
        result = np.array(columns, order="C").reshape(len(columns), -1)
        state = np.zeros(3 * result.shape[1]) if state is None else state
        _whiten(self.gaps[rows], self.roots[rows], self.phi[rows], self._gains[rows], result, state)
        return result.reshape(columns.shape)

    def transpose_times(self, vector: Floats) -> Floats:
        """Aᵀ @ vector, by the same steps in reverse."""
        result = vector.copy()
        _transposed(self.gaps, self.roots, self.phi, self._gains, result)
        return result
