"""Where knots go, from a count or from given positions (chapter 2)."""

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats, extent, writable
from splinelib.compiling import compiled
from splinelib.inputs.axis import Axis
from splinelib.inputs.columns import complete, is_time, listed
from splinelib.inputs.options import check_count, check_size

MAX_KNOTS = 2000
_CLOSEST = 1e-12
"""Default knots are at least this share of the range apart, so that the fit keeps its digits."""


def read_knots(knots: ArrayLike, axis: Axis) -> int | Floats:
    """A count of interior knots, or their positions in rising order."""
    if type(knots) is int and 0 <= knots <= MAX_KNOTS:
        return knots
    given = complete(knots, "knots")
    if given.ndim == 0 and not is_time(given):
        if isinstance(knots, bool) or given < 0 or given % 1:
            raise ValueError(
                f"knots must be a count (0, 1, 2, ...) or a list of positions; got {given}. "
                f"For one knot at that position, pass [{given}]."
            )
        result: int | Floats = check_count(given, "knots")
    else:
        result = _in_order(axis.encode(given, "knots"))
    check_size(
        result if isinstance(result, int) else len(result),
        MAX_KNOTS,
        "knots",
        "smoothing_spline has a knot at every x, and no limit.",
    )
    return result


def read_positions(knots: ArrayLike, axis: Axis) -> Floats:
    return _in_order(axis.read(knots, "knots"))


def _in_order(positions: Floats) -> Floats:
    if positions.ndim > 1:
        raise ValueError(f"knots has shape {positions.shape}; give one list of positions.")
    ordered = positions.flatten()
    ordered.sort()
    return ordered


def with_boundary(
    knots: Floats, low: float, high: float, axis: Axis, repeats: bool = False
) -> Floats:
    """The interior knots between the two boundary knots, once checked."""
    breaks = np.empty(len(knots) + 2)
    breaks[0], breaks[1:-1], breaks[-1] = low, knots, high
    if not np.count_nonzero(breaks[1:] <= breaks[:-1]):
        return breaks
    outside = knots[(knots <= low) | (knots >= high)]
    if len(outside):
        ends = axis.decode(np.array([low, high]))
        raise ValueError(
            f"knots at {listed(axis.decode(outside), 20)} are not strictly between the boundary "
            f"knots ({listed(ends)}), so no data determine them. Give interior knots only; "
            "beyond the data, penalized_spline goes on as a straight line."
        )
    repeated = knots[1:][knots[1:] == knots[:-1]]
    if len(repeated) and not repeats:
        raise ValueError(
            f"knots repeats {listed(axis.decode(np.unique(repeated)))}; give each position once."
        )
    return breaks


@compiled
def _fill_at_ranks(ordered: Floats, margin: float, breaks: Floats) -> None:
    """The two ends, and values at evenly spaced ranks, interpolated as R's `quantile` does."""
    last, pieces = len(ordered) - 1, len(breaks) - 1
    breaks[0], breaks[pieces] = ordered[0], ordered[last]
    for k in range(1, pieces):
        rank = margin + k * (last - 2 * margin) / pieces
        below = int(rank)
        step = ordered[min(below + 1, last)] - ordered[below]
        breaks[k] = ordered[below] + (rank - below) * step


def quantile_breaks(x: Floats, count: int) -> Floats:
    """The ends of x, and between them `count` distinct knots at its quantiles."""
    breaks = spread_breaks(x if extent(x)[2] else np.sort(x), count)
    has_ties = np.count_nonzero(breaks[1:] <= breaks[:-1])
    return spread_breaks(np.unique(x), count) if has_ties else breaks


def spread_breaks(distinct: Floats, count: int, margin: float = 0) -> Floats:
    """Like `quantile_breaks`, but each distinct x counts once.

    A `margin` of (degree - 1) / 2 ranks at each end centres every B-spline on data of its own.
    """
    breaks = np.empty(count + 2)
    _fill_at_ranks(writable(distinct), float(margin), breaks)
    return breaks


def adapted_breaks(x: Floats, low: float, high: float, count: int) -> Floats:
    """At most `count` interior knots: half follow the distinct x, and half are spread evenly.

    So neither a crowd nor a thin tail is left without. No gap between two x gets more than one.
    """
    distinct = np.union1d(x, [low, high])
    steps = np.rint((distinct - low) / (_CLOSEST * (high - low)))
    distinct = distinct[(np.diff(steps, prepend=-np.inf) > 0) & (steps < steps[-1] - 1)]
    distinct = np.append(distinct, high)
    if len(distinct) <= count + 2:
        return distinct
    shares = 1 / (len(distinct) - 1) + np.diff(distinct) / (high - low)
    for _ in range(4):  # What a wide gap gives up goes to the others, which may then fill too.
        shares = np.minimum(shares / shares.sum(), 1 / (count + 1))
    ranks = np.concatenate([[0], shares.cumsum()])
    return np.unique(np.interp(np.linspace(0, ranks[-1], count + 2), ranks, distinct))
