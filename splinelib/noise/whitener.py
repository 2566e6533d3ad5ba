"""Whiten a series by the textbook Kalman filter of chapter 20: its innovations are independent.

    √w·y = √w·f + u + e

The state is (f, f′, u). The curve f is an integrated Wiener process of variance q = 1/λ, and is
absent if q = 0. The noise has variance 1: its `share` u is AR(1), and e is independent.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.compiling import compiled, each_column, inlined


@inlined
def wiener_step(h: Any) -> Any:
    """Across a gap h: the transition matrix of (f, f′), and the covariance that q = 1 adds."""
    return 1.0, h, 0.0, 1.0, h * h * h / 3, h * h / 2, h


@inlined
def covariance_step(P: Any, step: Any, q: Any, phi: Any, share: Any, root: Any) -> Any:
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
def mean_step(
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


@compiled
def _fill_gains(
    gaps: Floats, roots: Floats, phi: Floats, share: float, q: float, out: Floats
) -> None:
    P = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(gaps)):
        P, K, F = covariance_step(P, wiener_step(gaps[i]), q, phi[i], share, roots[i])
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = K[0], K[1], K[2], math.sqrt(F)


@compiled
def _whiten(
    gaps: Floats, roots: Floats, phi: Floats, gains: Floats, columns: Floats, means: Floats
) -> None:
    width = columns.shape[1]
    for i in range(len(gaps)):
        step, K, per_sd = (
            wiener_step(gaps[i]),
            (gains[i, 0], gains[i, 1], gains[i, 2]),
            1 / gains[i, 3],
        )
        for k in each_column(width):
            y = roots[i] * columns[i, k]
            columns[i, k] = mean_step(means, k, width, step, phi[i], K, roots[i], y) * per_sd


@compiled
def _transposed(gaps: Floats, roots: Floats, phi: Floats, gains: Floats, columns: Floats) -> None:
    width = columns.shape[1]
    f, slope, u = np.zeros(width), np.zeros(width), np.zeros(width)
    for i in range(len(gaps) - 1, -1, -1):
        for k in each_column(width):
            carried = gains[i, 0] * f[k] + gains[i, 1] * slope[k] + gains[i, 2] * u[k]
            r = columns[i, k] / gains[i, 3] + carried
            columns[i, k] = roots[i] * r
            f[k] -= roots[i] * r
            slope[k] += gaps[i] * f[k]
            u[k] = phi[i] * (u[k] - r)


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

    def transpose_times(self, columns: Floats) -> Floats:
        """Aᵀ @ columns, by the same steps in reverse."""
        result = np.array(columns, order="C").reshape(len(columns), -1)
        _transposed(self.gaps, self.roots, self.phi, self._gains, result)
        return result.reshape(columns.shape)
