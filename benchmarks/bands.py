"""What a default band costs beside the classical one, which assumes that all is well."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.signal import lfilter

import splinelib as sl
from benchmarks.harness import best_time
from splinelib.arrays import Floats

GOALS = {"independent": 3, "changing variance": 15, "correlated": 15}
NOISES = tuple(GOALS)
GRID = np.linspace(0, 1, 200)
Model = Callable[[Floats, Floats, Floats, str], tuple[Any, Any]]


def curve(fit: Callable[..., Any], **options: Any) -> Model:
    return lambda x, u, y, noise: (fit(x, y, noise=noise, **options), GRID)


def of_two(fit: Callable[..., Any]) -> Model:
    return lambda x, u, y, noise: (fit({"x": x, "u": u}, y, noise=noise), {"x": GRID, "u": 0.5})


def counts(x: Floats, u: Floats, y: Floats, noise: str) -> tuple[Any, Any]:
    drawn = np.random.default_rng(0).poisson(np.exp(1 + y))
    return sl.penalized_spline(x, drawn, family="poisson", noise=noise), GRID


MODELS: dict[str, tuple[Model, tuple[int, ...]]] = {
    "Smoothing spline": (curve(sl.smoothing_spline), (200, 20_000)),
    "Regression spline": (curve(sl.regression_spline, knots=10), (200, 20_000)),
    "P-spline": (curve(sl.penalized_spline), (200, 20_000)),
    "Poisson P-spline": (counts, (200, 20_000)),
    "Quantile P-spline": (curve(sl.penalized_spline, quantile=0.5), (200, 20_000)),
    "Additive model": (of_two(sl.additive_model), (200, 20_000)),
    "Thin-plate spline": (of_two(sl.thin_plate_spline), (200,)),
}


def sample(n: int, noise: str) -> tuple[Floats, Floats, Floats]:
    rng, x = np.random.default_rng(n), np.linspace(0, 1, n)
    errors = rng.normal(0, 0.3, n)
    if noise == "changing variance":
        errors *= 0.2 + 2 * x
    if noise == "correlated":
        errors = lfilter([0.8], [1, -0.6], errors)
    return x, rng.random(n), np.sin(6 * x) + errors


def measure(wanted: Callable[[str], bool], largest: int) -> dict[str, list[dict[str, Any]]]:
    """Seconds for a fit, and for its first interval at 200 points, with each `noise=`."""
    rows: dict[str, list[dict[str, Any]]] = {}
    for name in filter(wanted, MODELS):
        model, sizes = MODELS[name]
        for n, noise in ((n, noise) for n in sizes if n <= largest for noise in NOISES):
            row: dict[str, Any] = {"n": n, "noise": noise}
            for option in ("classical", "auto"):
                row[option] = _fit_and_band(partial(model, *sample(n, noise), option))
            print(f"{name}, seconds for the fit and its band: {row}", flush=True)
            rows.setdefault(name, []).append(row)
    return rows


def _fit_and_band(model: Callable[[], tuple[Any, Any]]) -> list[float]:
    times = []

    def call() -> None:
        start = time.process_time()
        fit, points = model()
        middle = time.process_time()
        fit.interval(points)
        times.append((middle - start, time.process_time() - middle))

    best_time(call, 0.05)
    return [float(f"{seconds:.3g}") for seconds in np.min(times, axis=0)]
