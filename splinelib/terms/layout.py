"""The options that lay out a penalized basis, and the basis that they give for some x."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats, extent
from splinelib.bases.bsplines import BSplines
from splinelib.bases.knots import quantile_breaks, read_knots, with_boundary
from splinelib.bases.penalties import PENALTIES, Penalty, differentiate, penalized_basis
from splinelib.bases.periodic import check_phases, periodic_basis
from splinelib.bases.piecewise import wrap
from splinelib.inputs.axis import Axis
from splinelib.inputs.options import check_choice, check_count, check_size

SHAPES = {"increasing": (1, 1), "decreasing": (-1, 1), "convex": (1, 2), "concave": (-1, 2)}
"""The sign that a derivative must have, and the order of that derivative."""

DEFAULT_KNOTS = 36
MAX_ITERATED_KNOTS = 300


@dataclass(frozen=True, eq=False)
class Layout:
    """A spline in one x as the options describe it: knots, penalty and shape."""

    breaks: Floats
    degree: int
    penalty_name: str
    order: int
    periodic: bool
    shape: str | None
    given_penalty: Penalty | None = None

    @cached_property
    def _parts(self) -> tuple[BSplines, Penalty]:
        build = periodic_basis if self.periodic else penalized_basis
        return build(self.breaks, self.degree, self.penalty_name, self.order)

    @property
    def basis(self) -> BSplines:
        return self._parts[0]

    @property
    def penalty(self) -> Penalty:
        return self.given_penalty or self._parts[1]

    @property
    def title(self) -> str:
        name = self.penalty_name
        kind = "P-spline" if name == "difference" else f"{name}-penalized spline"
        prefix = "periodic" if self.periodic else self.shape
        order = f" of order {self.order}" * (self.order != 2)
        return f"{prefix} {kind}{order}" if prefix else kind + order

    @property
    def direction(self) -> int:
        """1 if the curve must rise, -1 if it must fall, and otherwise 0."""
        sign, derivative = SHAPES.get(self.shape or "", (0, 0))
        return sign * (derivative == 1)

    @cached_property
    def constraints(self) -> Floats | None:
        """C, such that the curve has its shape everywhere if Cβ ≥ 0; None if it has none."""
        if self.shape is None:
            return None
        sign, derivative = SHAPES[self.shape]
        return sign * np.diff(differentiate(self.basis, derivative - 1), axis=0)

    def on(self, breaks: Floats) -> "Layout":
        """The same options on other knots."""
        return self if breaks is self.breaks else replace(self, breaks=breaks)

    def folded(self, x: Floats) -> Floats:
        """x, moved into the first period if there is one."""
        return wrap(x, self.breaks[0], self.breaks[-1]) if self.periodic else x

    def check_iterable(self) -> None:
        """Refuse a basis that is too large to be solved afresh at each of many steps."""
        check_size(
            len(self.breaks) - 2,
            MAX_ITERATED_KNOTS,
            "knots for a shaped, quantile, count or hazard fit",
            "Use fewer; it is the penalty that sets the smoothness.",
        )


def lay_out(
    x: Floats,
    axis: Axis,
    knots: ArrayLike | None,
    degree: int,
    penalty: str,
    period: object = None,
    shape: str | None = None,
    order: int = 2,
) -> Layout:
    """Check the options of `penalized_spline` that concern the basis."""
    check_choice(penalty, "penalty", PENALTIES)
    order = check_count(order, "order", 1, 3)
    if penalty == "ridge" and order != 2:
        raise ValueError(
            'order and penalty="ridge" cannot be combined: ridge penalizes the jumps in the '
            "highest derivative, so set degree."
        )
    least_degree = order if penalty == "curvature" else max(order - 1, 1)
    degree = check_count(degree, "degree", least_degree, 5)
    shape = None if shape is None else check_choice(shape, "shape", tuple(SHAPES))
    wanted = DEFAULT_KNOTS if knots is None else read_knots(knots, axis)
    low, high, _ = extent(x)
    if period is None:
        breaks = _breaks(x, low, high, wanted, penalty != "difference", axis)
        return Layout(breaks, degree, penalty, order, False, shape)
    if shape:
        raise ValueError(
            f"shape and period cannot be combined: a curve that is {shape} and repeats is a "
            "constant. Give only one."
        )
    length = axis.length(period, "period")
    check_phases(x, length, "x")
    high = low + length
    if not isinstance(wanted, int):
        wanted = _once_around(wanted, low, high)
    # Phases that should tie differ by rounding, which would crowd knots placed at quantiles.
    return Layout(_breaks(x, low, high, wanted, False, axis), degree, penalty, order, True, None)


def _breaks(
    x: Floats, low: float, high: float, wanted: int | Floats, at_quantiles: bool, axis: Axis
) -> Floats:
    if not isinstance(wanted, int):
        return with_boundary(wanted, low, high, axis)
    if at_quantiles:
        return quantile_breaks(x, wanted)
    # linspace and unique would take a twentieth of a small quantile fit's time.
    breaks = np.arange(wanted + 2.0) * ((high - low) / (wanted + 1)) + low
    breaks[-1] = high
    return np.unique(breaks) if np.count_nonzero(breaks[1:] <= breaks[:-1]) else breaks


def _once_around(knots: Floats, low: float, high: float) -> Floats:
    """Knots moved into one period, without those that land on its ends or on each other."""
    rounding = 8 * np.spacing(max(abs(low), abs(high), np.abs(knots).max(initial=0)))
    phases = np.sort(wrap(knots, low, high))
    return phases[(np.diff(phases, prepend=low) > rounding) & (phases < high - rounding)]
