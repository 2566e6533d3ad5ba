"""How many knots a default basis needs, so that the penalty and not the basis decides the fit.

A fit starts on a small basis. While its residuals still show a pattern along x, it is made again
on three times as many knots, up to a cap. `grow` is that loop and `is_limiting` its test, for
curves, hazards and the terms of a model alike.
"""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from splinelib import progress
from splinelib.arrays import Floats, Indices, extent, writable
from splinelib.bases.knots import adapted_breaks
from splinelib.bases.piecewise import locate
from splinelib.compiling import compiled
from splinelib.inputs.options import Smoothness
from splinelib.noise.series import Series
from splinelib.terms.layout import Layout
from splinelib.terms.margins import finer_breaks

_ROWS_FOR_A_TEST = 4096
"""From this many rows on, the test alone is sure to notice knots that limit the fit."""

_DF_FOR_A_TEST = 64
"""The misfit that matters grows like df, and the least that the test notices only like √df."""

_FULL = 0.8
"""Beyond this share of its coefficients in df, a fit is shaped by its knots."""

_CLUMPED = 32
"""Neighbouring x are typically this many times closer than if they were spread evenly."""

_SAMPLE = 512
_CROWDED = 4
_MOST_CELLS = 2048
_SIGNIFICANT, _BEYOND_CHANCE = 3.0, 6.0
_GROWN = 50
"""More breaks than any default basis starts with."""

_Basis = TypeVar("_Basis")
_Fit = TypeVar("_Fit")
_Cap = TypeVar("_Cap")
IsNoise = Callable[[Floats, Floats], bool]
"""Given x and the scores: whether their pattern is correlated noise, which needs no knots."""


def grow(
    basis: _Basis,
    fit_on: Callable[[_Basis], _Fit],
    refine: Callable[[_Basis, _Fit], tuple[_Basis | None, _Cap]],
    describe: Callable[[_Basis], str],
) -> tuple[_Fit, _Cap]:
    """Fit on ever finer bases, until `refine` offers none. It also says what has met its cap."""
    while True:
        fit = fit_on(basis)
        finer, at_cap = refine(basis, fit)
        if finer is None:
            return fit, at_cap
        basis = finer
        progress.stage(describe(basis))


def knots_of(layout: Layout) -> str:
    return f"{len(layout.breaks) - 2} knots"


def grown(
    x: Floats,
    layout: Layout,
    smoothness: Smoothness,
    cap: int,
    fit_on: Callable[[Layout], _Fit],
    examine: Callable[[_Fit], tuple[Floats | None, float]],
    expected_df: float | None = None,
    is_noise: IsNoise | None = None,
) -> tuple[_Fit, bool]:
    """A curve on default knots that do not limit it, and whether their cap was met first.

    `examine(fit)` gives the scores and the df that `is_limiting` takes. A given λ means something
    only on a known basis, so it keeps `layout`. Where there will be no scores to test, the first
    knots must already be enough for `expected_df`.
    """
    if smoothness.lam is not None:
        return fit_on(layout), False
    x = layout.folded(x)

    def refine(last: Layout, fit: _Fit) -> tuple[Layout | None, bool]:
        if smoothness.df is not None or not is_limiting(x, last.breaks, *examine(fit), is_noise):
            return None, False
        finer = finer_breaks(x, last.breaks, cap)
        return None if finer is None else last.on(finer), len(last.breaks) - 2 >= cap

    breaks = starting_breaks(x, layout.breaks, smoothness.df or expected_df, cap)
    return grow(layout.on(breaks), fit_on, refine, knots_of)


def starting_breaks(x: Floats, even: Floats, df: float | None, cap: int) -> Floats:
    """The `even` breaks, unless one piece holds a crowd of the rows or a given df needs more."""
    count = len(even) - 2
    if df is not None and df > _FULL * (count + 4):
        return adapted_breaks(x, even[0], even[-1], math.ceil(min(2 * df, cap)))
    if df is None and len(x) >= _SAMPLE:
        # On even knots, a first fit to tight clumps of x might not converge.
        gaps = np.diff(np.unique(x[:: len(x) // _SAMPLE]))
        if len(gaps) and _CLUMPED * len(gaps) * np.median(gaps) < even[-1] - even[0]:
            return adapted_breaks(x, even[0], even[-1], count)
        if len(x) >= _ROWS_FOR_A_TEST:
            return even
    fullest = np.bincount(locate(even[1:-1], x)).max()
    if fullest > _CROWDED * max(len(x) / (count + 1), 1.5):
        adapted = adapted_breaks(x, even[0], even[-1], count)
        if np.bincount(locate(adapted[1:-1], x)).max() < fullest / 2:  # The crowd is no tie.
            return adapted
    return even


def is_limiting(
    x: Floats, breaks: Floats, scores: Floats | None, df: float, is_noise: IsNoise | None = None
) -> bool:
    """Whether a fit of this df leaves a pattern along x that more knots could follow.

    `scores` are each row's weighted residual, or more generally the slope of its log likelihood.
    Give None if correlated residuals are expected; then only the df is looked at.

    This is the lack-of-fit test of Zheng (1996), at every scale. If only noise is left, the
    products of scores in the same cell of x have mean zero, whatever each row's variance.
    """
    # With few rows the test is weak, so a fit that spends over half its basis gets more too.
    fills_basis = df > (len(breaks) + 2) / 2
    if scores is None:
        return fills_basis and (df < _DF_FOR_A_TEST or df > _FULL * (len(breaks) + 2))
    is_full = fills_basis and len(x) < _ROWS_FOR_A_TEST and df < _DF_FOR_A_TEST
    if not (is_full or _leaves_pattern(x, breaks, scores, df)):
        return False
    return not (is_noise and scores.any() and is_noise(x, scores))


def _leaves_pattern(x: Floats, breaks: Floats, scores: Floats, df: float) -> bool:
    cells = min(1 << max(len(x) // 2, 1).bit_length() - 1, _MOST_CELLS)
    sample = x
    if len(x) > 2 * _ROWS_FOR_A_TEST:
        sample = x[np.random.default_rng(0).integers(len(x), size=2 * _ROWS_FOR_A_TEST)]
    series = Series.along(sample if extent(sample)[2] else np.sort(sample))
    cuts = series.cuts(cells).clip(1, len(sample) - 1)
    edges = series.x[cuts - 1] / 2 + series.x[cuts] / 2
    # No refit removes a chance pattern, which would so run to the cap. What a basis that has grown
    # and is mostly idle can still miss is a fast wave, and that gives a far larger z.
    is_idle = len(breaks) > _GROWN and df < len(breaks) / 3
    z = _largest_z(locate(edges, x), writable(scores), cells, df)
    return z > (_BEYOND_CHANCE if is_idle else _SIGNIFICANT)


@compiled
def _largest_z(cell_of_row: Indices, scores: Floats, cells: int, df: float) -> float:
    size = 1e-300
    for i in range(len(scores)):
        size = max(size, abs(scores[i]))
    sums, per_size = np.zeros((cells, 3)), 1 / size
    for i in range(len(scores)):
        cell, score = np.uintp(cell_of_row[i]), scores[i] * per_size
        sums[cell, 0] += score
        sums[cell, 1] += score * score
        sums[cell, 2] += score * score * score * score
    largest = 0.0
    while cells >= 4:
        products = variance = squares = 0.0
        for j in range(cells):
            products += sums[j, 0] * sums[j, 0] - sums[j, 1]
            variance += 2 * (sums[j, 1] * sums[j, 1] - sums[j, 2])
            squares += sums[j, 1]
        # The fit has taken about one cell's worth of noise for each df out of the products.
        if cells > 2 * df:
            products += df * squares / cells * (1 - cells / len(scores))
        if variance > 1e-12 * squares * squares:
            largest = max(largest, products / math.sqrt(variance))
        cells //= 2
        for j in range(cells):
            for k in range(3):
                sums[j, k] = sums[2 * j, k] + sums[2 * j + 1, k]
    return largest
