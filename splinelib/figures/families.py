"""Quantile residuals of one model for ozone, under three families."""

from statistics import NormalDist

import numpy as np

import splinelib as sl
from splinelib.arrays import Floats

from . import colours
from .live import LiveFigure, Scene, frames

FAMILIES = ("Gaussian", "gamma", "Tweedie")


def family_explorer() -> LiveFigure:
    """Chapter 22's quantile residuals, against the fitted mean and against normal quantiles.

    The state is ``family``.

    Examples
    --------
    >>> family_explorer().state
    {'family': 'Gaussian'}
    """
    days = sl.datasets.ozone()
    terms = [sl.smooth(name) for name in ("solar_ly", "wind_mph", "temp_f")]
    fits = {
        name: sl.additive_model(days, "ozone_ppb", terms=terms, family=name.lower(), missing="drop")
        for name in FAMILIES
    }
    count = len(fits["gamma"].y)
    normal = np.array([NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)])

    def residuals(name: str) -> Floats:
        return fits[name].quantile_residuals()

    def spreads(name: str) -> str:
        thirds = np.array_split(residuals(name)[np.argsort(fits[name].fitted)], 3)
        return ", ".join(f"{third.std():.1f}" for third in thirds)

    scene = Scene(
        "Quantile residuals of the model for ozone. The Gaussian family's fan out as the fitted "
        "mean grows, the gamma's close in, and the Tweedie's keep an even spread."
    )
    family = scene.choice("family", FAMILIES, label="Family")
    limits = (-4.8, 4.8)
    top = scene.panel("Fitted mean (ppb)", "Residual", y_limits=limits, height=220)
    top.horizontal_lines([-1.96, 1.96], name="95% limits", colour=colours.RIVAL)
    means = frames(lambda name: fits[name].fitted, family)
    top.points(means, frames(residuals, family), name="days")
    bottom = scene.panel("Normal quantile", "Sorted residual", y_limits=limits, height=220)
    bottom.line([-3, 3], [-3, 3], name="standard normal", colour=colours.RIVAL, width=1.5)
    bottom.points(normal, frames(lambda name: np.sort(residuals(name)), family), name="sorted")
    scene.readout("S.d. in each third", frames(spreads, family))
    return LiveFigure(scene)
