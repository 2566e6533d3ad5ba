"""Time every public call, and each option that changes the algorithm, on four kinds of x."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import splinelib as sl
from benchmarks.harness import best_time
from splinelib.arrays import Array, Floats
from splinelib.sklearn import (
    AdditiveClassifier,
    AdditiveRegressor,
    NaturalSplineTransformer,
    SmoothingSplineRegressor,
)

KINDS = ("sorted", "shuffled", "tied", "time stamps")
SMALL, LARGE = 200, 100_000
_BUDGET_SECONDS = 0.01


class Sample:
    """A bump on a slope, at x that thin out to the right. Ties are 50 distinct x, and time stamps
    are whole seconds in a year; both come shuffled. `t` is x as a number from 0 to 1."""

    def __init__(self, n: int, kind: str) -> None:
        rng = np.random.default_rng(n)
        t = rng.beta(1.2, 2, n)
        self.t = t = {"sorted": np.sort(t), "tied": np.ceil(50 * t) / 50}.get(kind, t)
        seconds = (365 * 86400 * t).astype("m8[s]")
        is_time = kind == "time stamps"
        self.x: Array = np.datetime64("2020-01-01") + seconds if is_time else t
        self.lifetimes: Array = seconds if is_time else t
        self.half = 182.5 if is_time else 0.5
        self.u, self.group = rng.random(n), rng.integers(5, size=n)
        self.mean = mean = t + np.exp(-50 * (t - 0.4) ** 2)
        self.y, self.weights = rng.normal(mean, 0.4), rng.uniform(0.5, 2, n)
        self.cycles = rng.normal(np.sin(4 * np.pi * t), 0.4)
        self.counts = rng.poisson(np.exp(mean))
        self.spread_counts = rng.negative_binomial(3, 3 / (3 + np.exp(mean)))
        self.events = rng.random(n) < 1 / (1 + np.exp(2 - 3 * mean))
        self.amounts = rng.gamma(3, np.exp(mean) / 3)
        self.totals = rng.gamma(self.counts, 1.0)
        self.shares = rng.beta(5 * np.exp(mean), 5)
        self.table = {"x": self.x, "u": self.u, "group": self.group}
        self.table |= {"arm": np.arange(n) % 3, "subject": np.arange(n) // 20}
        self.pair, self.matrix = {"x": self.x, "u": self.u}, np.column_stack([t, self.u])
        ordered = np.unique(self.x)
        self.grid = ordered[np.linspace(0, len(ordered) - 1, 200).astype(int)]
        self.knots = ordered[np.arange(1, 11) * len(ordered) // 11]


@dataclass(frozen=True)
class Call:
    """`timed` gets the sample, and what `prepare` made of it, if anything; that is not timed."""

    timed: Callable[..., Any]
    large: int = LARGE
    prepare: Callable[[Sample], Any] | None = None


def curve(fit: Callable[..., Any], large: int = LARGE, y: str = "y", **options: Any) -> Call:
    return Call(lambda s: fit(s.x, getattr(s, y), **options), large)


def model(*terms: Any, y: str = "y", large: int = LARGE, **options: Any) -> Call:
    return Call(lambda s: sl.additive_model(s.table, getattr(s, y), terms=terms, **options), large)


def surface(fit: Callable[..., Any], large: int = 500, **options: Any) -> Call:
    return Call(lambda s: fit(s.pair, s.y, scale=True, **options), large)


def saved_and_loaded(sample: Sample, fit: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        fit.save(Path(folder, "fit"))
        return sl.load(Path(folder, "fit"))


def uses(name: str, fit: Callable[[Sample], Any], points: Callable[..., Any]) -> dict[str, Call]:
    """What any fit can do. A fit keeps its band, which `bands.py` times, and so these do not."""

    def at_grid(use: Callable[[Any, Any], Any]) -> Call:
        return Call(lambda s, f: use(f, points(s, s.grid)), prepare=fit)

    return {
        f"{name}: fit and `print`": Call(lambda s: str(fit(s))),
        f"{name}: fit and `check`": Call(lambda s: fit(s).check()),
        f"{name}: pointwise interval": at_grid(lambda f, at: f.interval(at)),
        f"{name}: simultaneous interval": at_grid(
            lambda f, at: f.interval(at, kind="simultaneous")
        ),
        f"{name}: prediction interval": at_grid(lambda f, at: f.interval(at, kind="prediction")),
        f"{name}: 100 `draws`": at_grid(lambda f, at: f.draws(at, 100)),
        f"{name}: `contrast`": Call(
            lambda s, f: f.contrast(points(s, s.knots[:1]), points(s, s.knots[-1:])), prepare=fit
        ),
        f"{name}: `save` and `load`": Call(saved_and_loaded, prepare=fit),
    }


def smoothed(sample: Sample) -> Any:
    return sl.smoothing_spline(sample.x, sample.y)


def interpolated(sample: Sample) -> Any:
    return sl.interpolating_spline(sample.x, sample.x.astype(float) % 0.3)


def predicted(estimator: Any, X: Floats, y: Array) -> Any:
    return estimator.fit(X, y).predict(X)


def regressor(y: str = "y", **options: Any) -> Call:
    return Call(lambda s: predicted(AdditiveRegressor(**options), s.matrix, getattr(s, y)))


smoothing, penalized = partial(curve, sl.smoothing_spline), partial(curve, sl.penalized_spline)
TWO_SMOOTHS = sl.smooth("x"), sl.smooth("u")
OUTCOMES = {"gamma": "amounts", "tweedie": "totals", "beta": "shares"}

CALLS: dict[str, Call] = {
    "`smoothing_spline`": smoothing(),
    "`smoothing_spline`, `lam`": smoothing(lam=0.01),
    "`smoothing_spline`, `df`": smoothing(df=12),
    "`smoothing_spline`, `weights`": Call(
        lambda s: sl.smoothing_spline(s.x, s.y, weights=s.weights)
    ),
    **{f"`smoothing_spline`, {c}": smoothing(criterion=c) for c in ("gcv", "loocv", "blocked")},
    **{f"`smoothing_spline`, order {k}": smoothing(order=k) for k in (1, 3)},
    "`smoothing_spline`, AR(1)": smoothing(10_000, noise="ar1"),
    "`interpolating_spline`": Call(interpolated),
    "`regression_spline`": curve(sl.regression_spline, knots=10),
    "`regression_spline`, natural": curve(sl.regression_spline, knots=10, natural=True),
    "`regression_spline`, AR(1)": curve(sl.regression_spline, 10_000, knots=10, noise="ar1"),
    "`choose_knot_count`": curve(sl.choose_knot_count),
    "`choose_knot_count`, blocked": curve(sl.choose_knot_count, blocked=True, natural=True),
    "`penalized_spline`": penalized(),
    "`penalized_spline`, `df`": penalized(df=12),
    **{f"`penalized_spline`, {c}": penalized(criterion=c) for c in ("gcv", "loocv", "blocked")},
    **{f"`penalized_spline`, {p}": penalized(penalty=p) for p in ("curvature", "ridge")},
    **{f"`penalized_spline`, order {k}": penalized(order=k) for k in (1, 3)},
    **{f"`penalized_spline`, {s}": penalized(shape=s) for s in ("increasing", "convex")},
    "`penalized_spline`, `period`": Call(
        lambda s: sl.penalized_spline(s.x, s.cycles, period=s.half)
    ),
    "`penalized_spline`, AR(1)": penalized(10_000, noise="ar1"),
    "`penalized_spline`, Poisson": penalized(y="counts", family="poisson"),
    "`penalized_spline`, binomial": penalized(y="events", family="binomial"),
    "`penalized_spline`, negative binomial": penalized(
        y="spread_counts", family="negative_binomial"
    ),
    **{f"`penalized_spline`, {f}": penalized(y=y, family=f) for f, y in OUTCOMES.items()},
    "`penalized_spline`, `quantile`": penalized(quantile=0.9),
    "`percentile_curves`": curve(sl.percentile_curves, 10_000),
    "`hazard_spline`": Call(lambda s: sl.hazard_spline(s.lifetimes, s.events)),
    "`nelson_aalen`": Call(lambda s: sl.nelson_aalen(s.lifetimes, s.events)),
    "`additive_model`, two smooths": model(*TWO_SMOOTHS),
    "`additive_model`, `df`": model(sl.smooth("x", df=8), sl.smooth("u", df=3)),
    "`additive_model`, `linear`, `factor`": model(
        sl.smooth("x"), sl.linear("u"), sl.factor("group")
    ),
    "`additive_model`, `by`": model(sl.smooth("x", by="group")),
    "`additive_model`, `tensor`": model(sl.tensor("x", "u")),
    "`additive_model`, `random_effect`": model(
        sl.smooth("x"), sl.random_effect("group", slope="u")
    ),
    "`additive_model`, binomial": model(*TWO_SMOOTHS, y="events", family="binomial"),
    "`additive_model`, AR(1)": model(sl.smooth("x"), sl.linear("u"), large=10_000, noise="ar1"),
    **{f"`additive_model`, {f}": model(*TWO_SMOOTHS, y=y, family=f) for f, y in OUTCOMES.items()},
    "`additive_model`, `select`": model(*TWO_SMOOTHS, select=True),
    "`additive_model`, `slope`": model(sl.smooth("x"), sl.smooth("x", slope="u")),
    "`additive_model`, interaction": model(sl.smooth("x"), sl.factor("group", by="arm")),
    "`additive_model`, `random_curve`": model(sl.smooth("x"), sl.random_curve("x", by="subject")),
    "`additive_model`, `ar1` by subject": model(*TWO_SMOOTHS, noise=sl.ar1("x", by="subject")),
    "`thin_plate_spline`": surface(sl.thin_plate_spline),
    "`thin_plate_spline`, `df`": surface(sl.thin_plate_spline, df=20),
    "`thin_plate_spline`, loocv": surface(sl.thin_plate_spline, criterion="loocv"),
    "`radial_basis_fit`": surface(sl.radial_basis_fit),
    "`smoother_eigenbasis`": Call(lambda s: sl.smoother_eigenbasis(s.x), 500),
    "`bspline_basis`": Call(lambda s: sl.bspline_basis(s.x, s.knots)),
    "`truncated_power_basis`": Call(lambda s: sl.truncated_power_basis(s.x, s.knots)),
    "`natural_basis`": Call(lambda s: sl.natural_basis(s.x, s.knots)),
    "`gaussian_basis`": Call(lambda s: sl.gaussian_basis(s.x, s.knots, s.half**-2)),
    "`bs`": Call(lambda s: sl.bs(s.x, 12)),
    "`ns`": Call(lambda s: sl.ns(s.x, 12)),
    **uses("Smoothing spline", smoothed, lambda s, x: x),
    "Smoothing spline: `roots`": Call(lambda s, f: f.roots(derivative=1), prepare=smoothed),
    "Smoothing spline: `integral`": Call(lambda s, f: f.integral(), prepare=smoothed),
    **uses("P-spline", penalized().timed, lambda s, x: x),
    **uses("Additive model", model(*TWO_SMOOTHS).timed, lambda s, x: {"x": x, "u": 0.5}),
    "Additive model: `slope`": Call(
        lambda s, f: f.slope({"x": s.grid, "u": 0.5}, "x"), prepare=model(*TWO_SMOOTHS).timed
    ),
    "Additive model: fit and `table`": Call(lambda s: model(*TWO_SMOOTHS).timed(s).table()),
    "Additive model: two fits and `compare`": Call(
        lambda s: sl.compare(model(*TWO_SMOOTHS).timed(s), model(sl.smooth("x")).timed(s))
    ),
    "Additive model: `quantile_residuals`, tweedie": Call(
        lambda s, f: f.quantile_residuals(),
        prepare=model(*TWO_SMOOTHS, y="totals", family="tweedie").timed,
    ),
    "`SmoothingSplineRegressor`": Call(
        lambda s: predicted(SmoothingSplineRegressor(), s.matrix[:, :1], s.y)
    ),
    "`AdditiveRegressor`": regressor(),
    **{f"`AdditiveRegressor`, {f}": regressor(y, family=f) for f, y in OUTCOMES.items()},
    "`AdditiveRegressor`, `select`": regressor(select=True),
    "`AdditiveRegressor`, `slope`": regressor(terms=[sl.smooth(0), sl.smooth(0, slope=1)]),
    "`AdditiveRegressor`, `random_curve`": Call(
        lambda s: predicted(
            AdditiveRegressor(terms=[sl.smooth(0), sl.random_curve(0, by=1)]),
            np.column_stack([s.t, s.table["subject"]]),
            s.y,
        )
    ),
    "`AdditiveClassifier`": Call(lambda s: predicted(AdditiveClassifier(), s.matrix, s.events)),
    "`NaturalSplineTransformer`": Call(
        lambda s: NaturalSplineTransformer().fit_transform(s.matrix)
    ),
}


def measure(wanted: Callable[[str], bool], largest: int) -> dict[str, dict[str, list[float]]]:
    """For each call and size, the seconds on each kind of x."""
    rows: dict[str, dict[str, list[float]]] = {}
    for name in filter(wanted, CALLS):
        call = CALLS[name]
        sizes = (n for n in (SMALL, call.large) if n <= largest)
        rows[name] = {str(n): [_seconds(call, Sample(n, kind)) for kind in KINDS] for n in sizes}
        shown = {n: [float(f"{1000 * s:.3g}") for s in row] for n, row in rows[name].items()}
        print(f"{name}, ms: {shown}", flush=True)
    return rows


def _seconds(call: Call, sample: Sample) -> float:
    prepared = [call.prepare(sample)] if call.prepare else []
    return float(f"{best_time(partial(call.timed, sample, *prepared), _BUDGET_SECONDS)[0]:.3g}")
