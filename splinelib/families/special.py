"""The log of the gamma function and its derivatives, for arrays. The book's page has no SciPy.

Γ(x + 1) = xΓ(x) moves every argument past 8, where Stirling's series has 13 digits.
"""

import math

import numpy as np

from splinelib.arrays import Floats

_SHIFT = 8
_BERNOULLI = np.array([1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6])
_EVEN = np.arange(2, 16, 2)


def log_gamma(x: Floats) -> Floats:
    """log Γ(x), for positive x."""
    z, product = x + _SHIFT, x / (x + _SHIFT)
    per_z = 1 / z
    for k in range(1, _SHIFT):
        product *= (x + k) * per_z
    series = _series(_BERNOULLI / (_EVEN * (_EVEN - 1)), per_z) * per_z
    return (x - 0.5) * np.log(z) - z + math.log(2 * math.pi) / 2 + series - np.log(product)


def polygammas(x: Floats) -> tuple[Floats, Floats]:
    """The first two derivatives of log Γ: the digamma and the trigamma function."""
    per_z = 1 / (x + _SHIFT)
    first = -np.log(per_z) - per_z * (0.5 + per_z * _series(_BERNOULLI / _EVEN, per_z))
    second = per_z * (1 + per_z * (0.5 + per_z * _series(_BERNOULLI, per_z)))
    for k in range(_SHIFT):
        step = 1 / (x + k)
        first -= step
        second += step * step
    return first, second


def _series(coefficients: Floats, per_z: Floats) -> Floats:
    """Σ coefficients[k] / z²ᵏ."""
    square, total = per_z * per_z, np.full(np.shape(per_z), coefficients[-1])
    for coefficient in coefficients[-2::-1].tolist():
        total *= square
        total += coefficient
    return total
