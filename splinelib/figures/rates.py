"""Bias and variance of the periodic smoothing spline, as the sample grows."""

import numpy as np

from splinelib.arrays import Floats
from splinelib.selection.root import find_root

from . import colours
from .live import LiveFigure, Scene, frames

SIZES = (32, 64, 128, 256, 512, 1024, 2048)
DFS = np.arange(2, 31)
SIGMA = 0.2


def humps(x: Floats) -> Floats:
    """Chapter 21's truth, of period 1, whose roughness is only just finite."""
    return np.abs(np.sin(2 * np.pi * x)) ** 1.6


def _gains(n: int, df: float) -> Floats:
    """The factor by which the spline with this df multiplies each Fourier wave."""
    cosine = np.cos(2 * np.pi * np.arange(n) / n)
    d = 12 * float(n) ** 3 * (1 - cosine) ** 2 / (2 + cosine)
    log_lam = find_root(lambda t: np.sum(1 / (1 + np.exp(t) * d)) - df, -30, 10, 1e-10)
    assert log_lam is not None
    return 1 / (1 + np.exp(log_lam) * d)


def _bias_and_variance(n: int) -> tuple[Floats, Floats]:
    """The squared bias and the variance at each of DFS."""
    gains = np.array([_gains(n, df) for df in DFS.tolist()])
    power = np.abs(np.fft.fft(humps(np.arange(n) / n)) / n) ** 2
    return (1 - gains) ** 2 @ power, SIGMA**2 * np.mean(gains**2, axis=1)


def risk_explorer() -> LiveFigure:
    """One sample and its periodic smoothing spline, above the exact risk at every df.

    The state is ``n`` and ``df``.

    Examples
    --------
    >>> risk_explorer().state["n"]
    64
    """
    scene = Scene(
        "A spline through noisy readings of two humps, and its squared bias, variance and risk "
        "against df. More readings lower the variance, so that the best df slowly grows."
    )
    n = scene.slider("n", SIZES, value=64, label="Readings n", width=0.5)
    df = scene.slider("df", DFS, value=5, width=0.5)
    most = SIZES[-1]
    x = np.arange(most) / most
    y = humps(x) + np.random.default_rng(21).normal(0, SIGMA, most)
    grid = np.linspace(0, 1, 129)

    def curve(n: int, df: int) -> Floats:
        # The periodic cubic spline through the fitted values, as a sum of shifted B-splines.
        response = (2 + np.cos(2 * np.pi * np.arange(n) / n)) / 3
        coefficients = np.fft.ifft(_gains(n, df) * np.fft.fft(y[:: most // n]) / response).real
        near = np.floor(n * grid).astype(int)[:, None] + np.arange(-1, 3)
        away = np.abs(n * grid[:, None] - near)
        weights = ((2 - away) ** 3 - 4 * np.maximum(1 - away, 0) ** 3) / 6
        return np.sum(weights * coefficients[near % n], axis=1)

    def sample(n: int) -> Floats:
        return np.where(np.arange(most) % (most // n) == 0, y, np.nan)

    def risks(n: int) -> tuple[Floats | float, ...]:
        bias, variance = _bias_and_variance(n)
        risk = bias + variance
        return bias, variance, risk, risk.min(), DFS[risk.argmin()]

    bias, variance, risk, least, best_df = frames(risks, n)
    panel = scene.panel("x", "y", y_limits=(-0.7, 1.7), height=210)
    panel.points(x, frames(sample, n), name="data", size=2.5, opacity=0.6)
    panel.line(grid, humps(grid), label="truth", colour=colours.TRUTH, dashed=True)
    panel.line(grid, frames(curve, n, df), label="spline")

    panel = scene.panel("df", "Mean squared error", y_scale="log", y_limits=(5e-5, 0.1), height=210)
    panel.line(DFS, bias, label="bias²", colour=colours.RIVAL, dashed=True)
    panel.line(DFS, variance, label="variance", colour=colours.REGRESSION)
    panel.line(DFS, risk, label="risk", colour=colours.KNOT)
    panel.points(df, risk[df.index], name="chosen", colour=colours.KNOT, size=5)
    scene.readout("Risk", risk[df.index], decimals=5, colour=colours.KNOT)
    scene.readout("Least risk", least, decimals=5)
    scene.readout("Best df", best_df, decimals=0)
    return LiveFigure(scene)
