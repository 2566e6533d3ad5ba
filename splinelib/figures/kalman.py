"""The Kalman filter passing over the data, beside the smoother."""

import numpy as np

import splinelib as sl

from . import colours
from .live import LiveFigure, Scene, frames

_AHEAD = np.linspace(0, 1.5, 7)
_NOISE_SD = 0.4
"""That of *Hill*. The first few readings could not estimate it."""


def filter_explorer() -> LiveFigure:
    """Filter *Hill* up to a chosen reading, and forecast from there.

    The state is ``seen``, the number of readings so far, and ``lam``.

    Examples
    --------
    >>> filter_explorer().state
    {'seen': 14, 'lam': 0.3}
    """
    hill = sl.datasets.hill()
    x, y = hill["x"], hill["y"]
    scene = Scene(
        "A Kalman filter moves along noisy points. Behind it is its jagged track, and ahead a "
        "straight forecast in a widening band. A dashed curve shows the smoothing spline."
    )
    seen = scene.slider("seen", range(2, len(x) + 1), value=14, label="Readings seen")
    lam = scene.choice("lam", [0.01, 0.3, 10.0], value=0.3, label="λ")

    # The filter's state is the end of the smoothing spline of the readings so far.
    fits = {
        (count, price): sl.smoothing_spline(x[:count], y[:count], lam=price, noise="classical")
        for count in range(2, len(x) + 1)
        for price in (0.01, 0.3, 10.0)
    }

    def view(seen: int, lam: float) -> tuple[np.ndarray | float, ...]:
        fit, ahead = fits[seen, lam], x[seen - 1] + _AHEAD
        track = np.full(len(x), np.nan)
        track[:seen] = [y[0], *(fits[i + 1, lam](x[i]) for i in range(1, seen))]
        reach = 1.96 * _NOISE_SD * np.sqrt(fit._posterior.variance(ahead))
        gain = fit.leverage[-1]
        return track, ahead, fit(ahead), fit(ahead) - reach, fit(ahead) + reach, gain

    track, ahead, forecast, low, high, gain = frames(view, seen, lam)
    known = frames(lambda seen: np.where(np.arange(len(x)) < seen, y, np.nan), seen)
    smoother = frames(lambda lam: fits[len(x), lam](x), lam)
    panel = scene.panel("x", "y", x_limits=(0, 11.5), y_limits=(0, 10), height=320)
    panel.band(ahead, low, high, name="band", colour=colours.RIVAL)
    panel.points(x, y, name="all readings", opacity=0.2)
    panel.points(x, known, label="seen")
    panel.line(x, smoother, label="smoother", dashed=True, width=1.8)
    panel.line(x, track, label="filter", colour=colours.REGRESSION)
    panel.line(ahead, forecast, label="forecast", colour=colours.RIVAL)
    scene.readout("Gain of the last reading", gain, decimals=2, colour=colours.REGRESSION)
    return LiveFigure(scene)


def backward_pass() -> LiveFigure:
    """Go back over the filter's results on *Hill*, and correct each with hindsight.

    The state is ``reached``, the number of the reading that the backward pass has come to.

    Examples
    --------
    >>> backward_pass().state
    {'reached': 12}
    """
    hill = sl.datasets.hill()
    x, y = hill["x"], hill["y"]
    scene = Scene(
        "The filter's jagged track runs through noisy points in a wide band. From the last point "
        "backwards, it is replaced by the smoother's curve, in a narrower band."
    )
    reached = scene.slider("reached", range(1, len(x) + 1), value=12, label="Back to reading")

    # In units of σ², the variance of a height is the leverage of its reading.
    fits = [sl.smoothing_spline(x[:count], y[:count], lam=3) for count in range(2, len(x) + 1)]
    filtered = np.array([y[0], *(fit.fitted[-1] for fit in fits)])
    filter_error = _NOISE_SD * np.sqrt([1, *(fit.leverage[-1] for fit in fits)])
    smoother_error = _NOISE_SD * np.sqrt(fits[-1].leverage)

    def view(reached: int) -> tuple[np.ndarray | float, ...]:
        done = np.maximum(np.arange(len(x)), reached - 1)  # Earlier points wait at this one.
        errors = filter_error[reached - 1], smoother_error[reached - 1]
        return x[done], filtered[done], fits[-1].fitted[done], smoother_error[done], *errors

    at, before, after, error, now_filter, now_smoother = frames(view, reached)
    panel = scene.panel("x", "y", y_limits=(0.5, 7.5), height=320)
    low, high = filtered - 1.96 * filter_error, filtered + 1.96 * filter_error
    panel.band(x, low, high, name="filter band", colour=colours.REGRESSION, opacity=0.15)
    panel.band(at, after - 1.96 * error, after + 1.96 * error, name="smoother band", opacity=0.25)
    panel.points(x, y, name="readings", opacity=0.4)
    panel.line(x, filtered, label="filter", colour=colours.REGRESSION, width=1.8)
    panel.segments(at, before, at, after, label="correction", colour=colours.RIVAL, width=2)
    panel.line(at, after, label="smoother")
    scene.readout("Filter's standard error", now_filter, decimals=2, colour=colours.REGRESSION)
    scene.readout("Smoother's", now_smoother, decimals=2, colour=colours.FIT)
    return LiveFigure(scene)
