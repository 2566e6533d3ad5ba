"""Figures of cubic pieces and the conditions that join them."""

from itertools import pairwise

import numpy as np

import splinelib as sl
from splinelib.arrays import Floats

from . import colours
from .live import Live, LiveFigure, Panel, Scene, frames

X_LIMITS = (-0.3, 10.3)
PIECE_COLOURS = colours.CYCLE[:5]  # Purple is kept for the knots.
DERIVATIVES = ("f", "f′", "f″", "f‴")
SWITCHES = {
    "value": "f matches",
    "slope": "f′ matches",
    "curvature": "f″ matches",
    "third": "f‴ matches",
    "natural": "f″ = 0 at both ends",
}


def interpolant_pieces() -> LiveFigure:
    """The cubic pieces of a natural interpolating spline of sin x, and their derivatives.

    The state is ``knots``, their number, and ``extend``, which continues each cubic.

    Examples
    --------
    >>> interpolant_pieces().state
    {'knots': 6, 'extend': False}
    """
    scene = Scene(
        "A natural cubic spline with each piece in its own colour, and its three derivatives. "
        "The pieces agree at each knot in value, slope and second derivative; the third jumps."
    )
    count = scene.slider("knots", range(3, 13), value=6, label="Knots n")
    extend = scene.toggle("extend", label="Continue each cubic past its knots")
    spline = frames(_interpolant, count)

    def piece(derivative: int, offsets: Live) -> Live:
        """Taylor's formula about each piece's left knot, which is exact for a cubic."""
        total = spline["f‴"]
        for order in range(2, derivative - 1, -1):
            total = spline[DERIVATIVES[order]] + total * offsets / (order - derivative + 1)
        return total

    gap, knots, values = 10 / (count - 1), spline["knots"], spline["values"]
    within, beyond = gap * np.linspace(0, 1, 41), gap * np.linspace(-0.8, 1.8, 81)
    main = scene.panel("", "f", x_limits=X_LIMITS, y_limits=(-1.6, 1.6), height=260)
    main.line(
        spline["left"] + beyond,
        piece(0, beyond),
        name="continued",
        colour=PIECE_COLOURS,
        width=1.3,
        dashed=True,
        visible=extend,
    )
    places = spline["left"] + within
    main.line(
        places, piece(0, within), label="cubic pieces", name="f", colour=PIECE_COLOURS, width=3.5
    )
    run = 0.55 / np.sqrt(1 + 2 * spline["slopes"] ** 2)  # About the same length at any slope.
    rise = run * spline["slopes"]
    main.segments(knots - run, values - rise, knots + run, values + rise, label="shared tangent")
    main.points(knots, values, label="knots", colour=colours.KNOT, size=5)
    for derivative in (1, 2, 3):
        panel = _derivative_panel(scene, derivative, knots, (-1.5, 1.5), width=1 / 3)
        curve = piece(derivative, within)
        panel.line(places, curve, name=DERIVATIVES[derivative], colour=PIECE_COLOURS)

    scene.readout("Pieces, n − 1", count - 1, decimals=0)
    scene.readout("Unknowns, 4(n − 1)", 4 * (count - 1), decimals=0)
    scene.readout("Joins, 3(n − 2)", 3 * (count - 2), decimals=0)
    scene.readout("Left free, n + 2", count + 2, decimals=0)
    return LiveFigure(scene)


def _interpolant(count: int) -> dict[str, Floats]:
    knots = np.linspace(0, 10, count)
    fit = sl.interpolating_spline(knots, np.sin(knots))
    left = knots[:-1]
    at_left = {name: fit(left, order)[:, None] for order, name in enumerate(DERIVATIVES)}
    at_knots = {"knots": knots, "values": fit(knots), "slopes": fit(knots, 1)}
    return {"left": left[:, None], **at_left, **at_knots}


def continuity_switches() -> LiveFigure:
    """Four cubics fitted to the *Hill* data, with a switch for each condition that joins them.

    The state is ``value``, ``slope``, ``curvature`` and ``third``, which make f, f′, f″ and f‴
    match at the three interior knots, and ``natural``, which makes f″ zero at both ends.

    Examples
    --------
    >>> continuity_switches()
    <Live figure: value, slope, curvature, third, natural>
    """
    hill = sl.datasets.hill()
    x, y, knots = hill["x"], hill["y"], np.linspace(0, 10, 5)
    gap, pieces = knots[1], len(knots) - 1
    within = np.linspace(0, gap, 31)
    owner = np.minimum(x // gap, pieces - 1)
    design = np.hstack([_cubic(x - knots[i]) * (owner == i)[:, None] for i in range(pieces)])

    units = np.eye(pieces)
    start, end = ([_cubic([place], order) for order in range(4)] for place in (0, gap))
    rows_of_switch = [
        [
            np.kron(left, end[order]) - np.kron(right, start[order])
            for left, right in pairwise(units)
        ]
        for order in range(4)
    ] + [[np.kron(units[0], start[2]), np.kron(units[-1], end[2])]]

    def fit_under(*switched_on: bool) -> tuple[Floats, int, int, float]:
        rows = [
            row for on, own in zip(switched_on, rows_of_switch, strict=True) if on for row in own
        ]
        # The row of zeros constrains nothing, and gives the matrix a shape when all are off.
        conditions = np.vstack([np.zeros(4 * pieces), *rows])
        free = np.linalg.svd(conditions).Vh[np.linalg.matrix_rank(conditions) :].T  # the null space
        coefficients = free @ np.linalg.lstsq(design @ free, y, rcond=None)[0]
        residuals = y - design @ coefficients
        return coefficients.reshape(pieces, 4), len(rows), free.shape[1], residuals @ residuals

    scene = Scene(
        "Four cubic pieces fitted to data. Each condition that is switched on joins them more "
        "smoothly, and takes away free parameters."
    )
    switches = [scene.toggle(name, label=label) for name, label in SWITCHES.items()]
    coefficients, conditions, free, rss = frames(fit_under, *switches)
    main = scene.panel("", "f", x_limits=X_LIMITS, y_limits=(0.5, 7.5), height=260)
    main.vertical_lines(knots, colour=colours.KNOT, opacity=0.6, label="knots")
    main.points(x, y, label="data", opacity=0.7)
    places = knots[:-1, None] + within
    curve = coefficients @ _cubic(within).T
    main.line(places, curve, label="cubic pieces", name="f", colour=PIECE_COLOURS, width=3)
    for derivative in (1, 2):
        panel = _derivative_panel(scene, derivative, knots, None, width=0.5)
        curve = coefficients @ _cubic(within, derivative).T
        panel.line(places, curve, name=DERIVATIVES[derivative], colour=PIECE_COLOURS)

    scene.readout("Unknowns", 4 * pieces, decimals=0)
    scene.readout("Conditions", conditions, decimals=0)
    scene.readout("Free parameters", free, decimals=0, colour=colours.FIT)
    scene.readout("RSS", rss, decimals=2)
    return LiveFigure(scene)


def _cubic(offsets: Floats | list[float], derivative: int = 0) -> Floats:
    """The columns 1, u, u², u³, or their derivatives."""
    return sl.truncated_power_basis(offsets, [], 3, derivative=derivative)


def _derivative_panel(
    scene: Scene,
    derivative: int,
    knots: Live | Floats,
    y_limits: tuple[float, float] | None,
    width: float,
) -> Panel:
    panel = scene.panel(
        "x",
        DERIVATIVES[derivative],
        x_limits=X_LIMITS,
        y_limits=y_limits,
        follow=y_limits is None,
        height=150,
        width=width,
        beside=True,
    )
    panel.vertical_lines(knots, colour=colours.KNOT, opacity=0.45)
    panel.horizontal_lines([-1, 1], opacity=0)  # Stops the axis magnifying rounding errors.
    return panel
