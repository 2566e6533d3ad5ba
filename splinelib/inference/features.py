"""Cycles, peaks and steps, for step 2 of "The default band".

Correlated noise can imitate each, so they are fitted and set aside before the noise is tested.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats

_FINENESS = 8
"""The periodogram is looked at so many times for each cycle more that fits into the data."""


class Shape(NamedTuple):
    """The "cycle" cos t, the "peak" exp(-t²) or the "step" tanh t, where t = (x - centre)/width."""

    kind: str
    centre: float
    width: float

    def columns(self, x: Floats, derivative: int = 0) -> Floats:
        """The shape, and two columns that let a linear fit adjust its centre and its width."""
        if derivative:
            h = self.width / 100
            ahead, behind = (self.columns(x + shift, derivative - 1) for shift in (h, -h))
            return (ahead - behind) / (2 * h)
        t = (x - self.centre) / self.width
        if self.kind == "cycle":
            value, slope = np.cos(t), np.sin(t)
        elif self.kind == "peak":
            value = np.exp(-np.minimum(t * t, 100))
            slope = t * value
        else:
            value = np.tanh(t)
            slope = 1 - value * value
        return np.array([value, slope, t * slope]).T


@dataclass(frozen=True, eq=False)
class Features:
    """A sum of fitted shapes, less their `means`. It is a curve, and its own `Posterior`."""

    shapes: tuple[Shape, ...]
    means: Floats
    coefficients: Floats
    root: Floats

    def matrix(self, x: Floats, derivative: int = 0) -> Floats:
        return all_columns(self.shapes, x, derivative) - (0 if derivative else self.means)

    def __call__(self, x: Floats, derivative: int = 0) -> Floats:
        return self.matrix(x, derivative) @ self.coefficients

    def factor(self, x: Floats, derivative: int = 0) -> Floats:
        return self.matrix(x, derivative) @ self.root

    def variance(self, x: Floats, derivative: int = 0) -> Floats:
        return np.asarray((self.factor(x, derivative) ** 2).sum(axis=1))

    def scaled(self, unit: float) -> "Features":
        return replace(self, coefficients=self.coefficients * unit, root=self.root * unit)

    def __str__(self) -> str:
        kinds = [shape.kind for shape in self.shapes]
        return " and ".join(
            f"a {kind}" if kinds.count(kind) == 1 else f"{kind}s" for kind in dict.fromkeys(kinds)
        )


def all_columns(shapes: Sequence[Shape], x: Floats, derivative: int = 0) -> Floats:
    return np.hstack([shape.columns(x, derivative) for shape in shapes])


def candidates(x: Floats, scores: Floats) -> list[Shape]:
    """For each kind and each octave of width, the shape g with the largest |Σ g(xᵢ)·scoresᵢ|."""
    return [*_peaks_and_steps(x, scores), *_cycles(x, scores)]


def _peaks_and_steps(x: Floats, scores: Floats) -> list[Shape]:
    """They are sought by rank, so that they are narrow where the x are crowded."""
    ranks, found, width = np.arange(len(x)), [], 1
    # A step is the integral of a peak, so it meets the running sum as a peak meets the scores.
    sums = scores.cumsum()[:-1]
    while 8 * width <= len(x):
        bump = np.exp(-((np.arange(-3 * width, 3 * width + 1) / width) ** 2))
        peak, step = (np.abs(np.convolve(v, bump, "same")).argmax() for v in (scores, sums))
        for kind, middle, half in ("peak", peak, width), ("step", step + 0.5, width / 2):
            ends = np.clip([middle - half, middle + half], 0, len(x) - 1)
            low, centre, high = np.interp([ends[0], middle, ends[1]], ranks, x)
            if kind == "step" or width > 1:  # A peak of one row is an outlier.
                found.append(Shape(kind, centre, (high - low) * half / (ends[1] - ends[0])))
        width *= 2
    return found


def _cycles(x: Floats, scores: Floats) -> list[Shape]:
    """From one and a half cycles across the data, to one in every two gaps."""
    span, gaps, middle = x[-1] - x[0], len(x) - 1, x[0] / 2 + x[-1] / 2
    # The Fourier transform needs even x, so each score moves to the nearest of 2 places a gap.
    places = np.rint((x - x[0]) * (2 * gaps / span)).astype(np.intp)
    sums = np.fft.rfft(np.bincount(places, scores), _FINENESS * 2 * gaps)
    sizes, found, low = np.abs(sums[: _FINENESS * gaps // 2 + 1]), [], 3 * _FINENESS // 2
    while low < len(sizes):
        best = low + int(sizes[low : 2 * low].argmax())
        width = span * _FINENESS / (2 * math.pi * best)
        phase = math.remainder(np.angle(sums[best]) + span / 2 / width, math.pi)
        found.append(Shape("cycle", middle - phase * width, width))
        low *= 2
    return found


def strongest(
    shapes: Sequence[Shape], x: Floats, whiten: Callable[[Floats], Floats], residuals: Floats
) -> Shape:
    """The shape that explains most of the whitened `residuals`."""
    columns = whiten(all_columns(shapes, x)).T.reshape(len(shapes), 3, len(x))
    columns /= np.linalg.norm(columns, axis=2, keepdims=True) + 1e-300
    moments, grams = columns @ residuals, columns @ columns.swapaxes(1, 2) + 1e-9 * np.eye(3)
    explained = (moments * np.linalg.solve(grams, moments[:, :, None])[:, :, 0]).sum(axis=1)
    return shapes[int(explained.argmax())]
