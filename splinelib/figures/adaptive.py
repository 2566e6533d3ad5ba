"""Signals that no single λ suits, smoothed by a spline and by trend filtering."""

import numpy as np

import splinelib as sl

from . import colours
from .banded import solve_banded
from .live import LiveFigure, Scene, frames

_STEPS = 10


def signals(x: np.ndarray) -> dict[str, np.ndarray]:
    """Five true curves on [0, 1], of about the same size.

    Examples
    --------
    >>> list(signals(np.linspace(0, 1, 9)))
    ['wave', 'growth', 'corner', 'jump', 'Doppler']
    """
    return {
        "wave": np.sin(10 * x),
        "growth": np.exp(3 * x) / 7 - 1.4,
        "corner": 1.2 - 4.5 * np.abs(x - 0.45),
        "jump": np.sin(4 * x) / 2 + 1.5 * (x > 0.6) - 0.9,
        "Doppler": 3 * np.sqrt(x * (1 - x)) * np.sin(2.3 * np.pi / (x + 0.15)),
    }


def _trend_filter(y: np.ndarray, lam: np.ndarray) -> np.ndarray:
    """Minimize RSS + 2λ Σ|second differences| along the last axis, as chapter 19 does."""
    f = y
    for _ in range(200):
        u = solve_banded(6 + np.abs(np.diff(f, 2)) / lam, [-4, 1], np.diff(y, 2))
        f = y - np.diff(np.diff(u, prepend=0, append=0), prepend=0, append=0)
    return f


def adaptivity_explorer() -> LiveFigure:
    """A smoothing spline above a trend filter, on one slider from rough to smooth.

    The state is ``signal`` and ``smoothing``.

    Examples
    --------
    >>> adaptivity_explorer().state
    {'signal': 'jump', 'smoothing': 5}
    """
    x = np.linspace(0, 1, 300)
    truths, noise = signals(x), np.random.RandomState(0).normal(0, 0.3, len(x))
    scene = Scene(
        "Noisy points around a curve with a jump, a corner or ever slower waves. A smoothing "
        "spline is either rough everywhere or blurs the sharp part. A trend filter bends only "
        "where it must."
    )
    names = ["corner", "jump", "Doppler"]
    signal = scene.choice("signal", names, value="jump", label="Truth")
    smoothing = scene.slider("smoothing", range(1, _STEPS + 1), value=5, label="Smoothing")
    lams = 10 ** (0.35 * np.arange(1, _STEPS + 1) - 1.3)
    trends = _trend_filter(np.array([[truths[name] + noise] for name in names]), lams[:, None])

    def view(signal: str, smoothing: int) -> tuple[np.ndarray | float, ...]:
        y = truths[signal] + noise
        spline = sl.smoothing_spline(x, y, lam=10 ** (0.7 * smoothing - 8.5)).fitted
        trend = trends[names.index(signal), smoothing - 1]
        errors = (np.sqrt(np.mean((fit - truths[signal]) ** 2)) for fit in (spline, trend))
        return spline, trend, *errors

    spline, trend, spline_error, trend_error = frames(view, signal, smoothing)
    truth = frames(lambda signal: truths[signal], signal)
    for name, curve, error, colour in [
        ("Smoothing spline", spline, spline_error, colours.FIT),
        ("Trend filter", trend, trend_error, colours.RIVAL),
    ]:
        panel = scene.panel("x", name, y_limits=(-2.3, 2.3), height=210)
        panel.points(x, truth + noise, name=f"{name} data", size=1.6, opacity=0.4)
        panel.line(x, truth, name=f"{name} truth", colour=colours.TRUTH, width=1.2)
        panel.line(x, curve, name=name, colour=colour, width=2)
        scene.readout(f"{name} RMSE", error, decimals=3, colour=colour)
    return LiveFigure(scene)
