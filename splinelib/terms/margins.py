"""Cubic splines in one column, in coordinates that make their penalty diagonal (chapter 5)."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from splinelib.arrays import Floats, extent
from splinelib.bases.bsplines import BSplines
from splinelib.bases.knots import adapted_breaks, read_knots, spread_breaks, with_boundary
from splinelib.bases.periodic import check_phases
from splinelib.bases.piecewise import locate
from splinelib.inputs.axis import Axis

FIRST_KNOTS, MOST_KNOTS = 18, 500
"""For a curve whose knots are not given."""

GROWTH = 3
"""A basis that limits the fit gets this many times as many knots."""

_CLOSEST_KNOTS = 1e-12
_UNEVEN = 1000
_GAUSS = [np.polynomial.legendre.leggauss(count) for count in (3, 2, 1)]


class Margin(NamedTuple):
    """Splines in one column, on the eigenvectors of their penalty.

    The curve ``basis.matrix(x) @ transform @ a`` has the penalty
    ``eigenvalues @ a**2 / exp(log_unit)``.
    The first column is the constant, and the rest of the null space comes next.
    """

    basis: BSplines
    transform: Floats
    eigenvalues: Floats
    log_unit: float


def place_breaks(x: Floats, axis: Axis, knots: Any, period: Any, mention: str) -> Floats:
    """The interior knots and the two boundary knots, from a count or from positions."""
    wanted, (low, high, _) = read_knots(knots, axis), extent(x)
    if period is not None:
        length = axis.length(period, "period")
        check_phases(x, length, mention)
        if not isinstance(wanted, int) or wanted < 3:
            raise ValueError(
                f"knots for {mention} must be a count of 3 or more, as it has a period."
            )
        return np.linspace(low, low + length, wanted + 2)
    if not isinstance(wanted, int):
        return with_boundary(wanted, low, high, axis)
    distinct = np.unique(x)  # More than one knot for each would add nothing.
    breaks = distinct if len(distinct) <= wanted + 2 else spread_breaks(distinct, wanted)
    least = _CLOSEST_KNOTS * np.ptp(breaks[1:-1] if len(breaks) > 5 else breaks)
    apart = (np.diff(breaks)[:-1] > least) & (high - breaks[1:-1] > least)
    return np.concatenate([breaks[:1], breaks[1:-1][apart], breaks[-1:]])


def finer_breaks(x: Floats, breaks: Floats, cap: int) -> Floats | None:
    """The next basis to try, or None at the cap or with a knot at every distinct x already."""
    count = len(breaks) - 2
    if count >= cap:
        return None
    wanted = GROWTH * max(count, 4)
    finer = adapted_breaks(x, breaks[0], breaks[-1], cap if wanted > 0.8 * cap else wanted)
    if len(finer) > len(breaks):
        return finer
    distinct = np.unique(x)
    low, high = np.quantile(distinct, [0.25, 0.75])
    if len(distinct) > 4 * len(finer) and high - low < 1e-10 * (breaks[-1] - breaks[0]):
        raise ValueError(
            "Most x lie within a ten-billionth of their range, closer than knots can follow. Look "
            "for a mistyped x or a code for a missing one, or transform x, say by a log."
        )
    # Even knots may outnumber the distinct x, and yet miss some that are close together.
    return finer if np.bincount(locate(breaks[1:-1], finer[:-1])).max() > 1 else None


def finer_curve(x: Floats, breaks: Floats) -> tuple[tuple[Floats, ...], bool]:
    """`Term.finer_breaks`, for a term that is one curve in x."""
    finer = finer_breaks(x, breaks, MOST_KNOTS)
    return (breaks if finer is None else finer,), len(breaks) - 2 >= MOST_KNOTS


def mean_row(margin: Margin, x: Floats, weights: Floats) -> Floats:
    """The weighted mean of each B-spline."""
    first, values = margin.basis.rows(x)
    sums = (np.bincount(first + s, weights * values[:, s], margin.basis.count) for s in range(4))
    return np.asarray(sum(sums) / weights.sum())


def cubic_margin(breaks: Floats, order: int, periodic: bool, x: Floats | None = None) -> Margin:
    """With the penalty ∫(f⁽ᵒʳᵈᵉʳ⁾)².

    For a curve on its own, give its `x`; of order 2 it is then natural, with f″ = 0 at both ends.
    Otherwise the transform is orthonormal, so that a tensor product's penalties are both diagonal.
    """
    pieces = len(breaks) - 1
    if periodic:
        turns, place = np.divmod(np.arange(-3, pieces + 4), pieces)
        basis = BSplines(breaks[place] + turns * (breaks[-1] - breaks[0]), 3, "periodic")
    else:
        basis = BSplines.clamped(breaks, 3, "linear")
    # Lengths are measured from the knot nearest 0, so that a far origin costs no digits.
    t = (basis.t - breaks[np.abs(breaks).argmin()]) / basis.unit
    scaled = replace(basis, t=t, tails="polynomial")
    nodes, weights = _GAUSS[order - 1]
    half = np.diff(scaled.breaks)[:, None] / 2
    points = np.append(scaled.breaks[:-1, None] + half * (nodes + 1), scaled.breaks[[0, -1]])
    rows = scaled.matrix(points, order)
    root = rows[:-2] * np.sqrt(half * weights).reshape(-1, 1)
    if periodic:  # B-splines a whole period apart share one coefficient.
        frame = _completed(np.ones((pieces, 1)))[np.arange(pieces + 3) % pieces]
        null_space, range_space = frame[:, :1], frame[:, 1:]
    else:  # The coefficients of 1, x and x² are their blossoms at the knots.
        a, b, c = t[1:-3], t[2:-2], t[3:-1]
        powers = np.array([np.ones(len(a)), a + b + c, a * b + b * c + a * c][:order])
        natural, scales = x is not None and order == 2, np.ones(len(a))
        if x is not None and half.max() > _UNEVEN * half.min():
            scales = _sizes_seen(basis, x, root)
        ends = rows[-2:][: 2 * natural] / scales
        frame = _completed(np.column_stack([*(powers * scales), *ends])) / scales[:, None]
        null_space, range_space = frame[:, :order], frame[:, order + 2 * natural :]
    sizes, turn = np.zeros(0), np.zeros((0, 0))
    if range_space.size:
        _, sizes, turn = np.linalg.svd(root @ range_space, full_matrices=False)
        sizes = np.maximum(sizes, 1e-16 * sizes[0])
    transform = np.hstack([null_space, range_space @ turn[::-1].T])
    eigenvalues = np.concatenate([np.zeros(null_space.shape[1]), sizes[::-1] ** 2])
    return Margin(basis, transform, eigenvalues, (2 * order - 1) * math.log(basis.unit))


def _sizes_seen(basis: BSplines, x: Floats, root: Floats) -> Floats:
    """How large each B-spline is to the data or to the penalty, from nearly 0 to 1.

    Those that span a wide gap are small to both. Unless they are scaled up, they are lost to
    rounding when they are mixed with the rest.
    """
    first, values = basis.rows(x)
    seen, roughness = np.zeros(basis.count), np.linalg.norm(root, axis=0)
    for s in range(4):
        seen += np.bincount(first + s, values[:, s] ** 2, basis.count)
    return np.asarray(np.maximum(np.sqrt(seen), roughness / np.median(roughness)).clip(1e-100, 1))


def _completed(columns: Floats) -> Floats:
    """An orthonormal basis that starts by spanning `columns`."""
    return np.asarray(np.linalg.qr(columns, mode="complete")[0])
