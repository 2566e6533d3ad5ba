"""What every `Posterior` promises, and that intervals, contrasts and draws all come from one."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import splinelib as sl
from splinelib.inference.features import Features, Shape
from splinelib.inference.mixture import Sum

ROWS = 140
RNG = np.random.default_rng(0)
X, V, WEIGHTS = np.sort(RNG.uniform(0, 6, ROWS)), RNG.random(ROWS), RNG.uniform(0.5, 2, ROWS)
GROUP = np.arange(ROWS) % 70  # enough levels to be solved as a block
NOISE = RNG.normal(size=ROWS)
Y = np.sin(X) + V + 0.3 * RNG.normal(size=70)[GROUP] + 0.2 * NOISE
TABLE = {"x": X, "v": V}
CLASSICAL = {"weights": WEIGHTS, "noise": "classical"}

LEAST_SQUARES = {
    "Kalman": lambda: sl.smoothing_spline(X, Y, **CLASSICAL),
    "Kalman, order 3": lambda: sl.smoothing_spline(X, Y, order=3, **CLASSICAL),
    "penalized basis": lambda: sl.penalized_spline(X, Y, **CLASSICAL),
    "plain basis": lambda: sl.regression_spline(X, Y, knots=4, **CLASSICAL),
    "surface": lambda: sl.thin_plate_spline(TABLE, Y, **CLASSICAL),
    "model": lambda: sl.additive_model(TABLE, Y, **CLASSICAL),
    "model with a block": lambda: sl.additive_model(
        {"x": X, "g": GROUP}, Y, terms=[sl.smooth("x"), sl.random_effect("g")], **CLASSICAL
    ),
}
OF_CURVES = ["Kalman", "Kalman, order 3", "penalized basis", "plain basis", "features", "sum"]
POSTERIORS = list(dict.fromkeys([*LEAST_SQUARES, *OF_CURVES]))


@cache
def fit_of(name):
    return LEAST_SQUARES[name]()


def posterior_at(name, rows):
    """A posterior, and those rows of the data as its points."""
    if name in LEAST_SQUARES:
        fit = fit_of(name)
        points = X[rows] if name in OF_CURVES else [x[rows] for x in fit._table.x]
        return fit._posterior, points
    root = np.random.default_rng(1).normal(size=(3, 3))
    features = Features((Shape("cycle", 1.0, 2.0),), np.zeros(3), np.ones(3), root)
    if name == "features":
        return features, X[rows]
    return Sum(fit_of("Kalman")._posterior, features, 0.5), X[rows]


def covariance(name, rows):
    posterior, points = posterior_at(name, rows)
    factor = posterior.factor(points)
    return factor @ factor.T


@pytest.mark.parametrize("name", POSTERIORS)
def test_the_variance_is_the_diagonal_of_the_covariance(name):
    rows = np.arange(0, ROWS, 7)
    posterior, points = posterior_at(name, rows)
    assert_allclose(posterior.variance(points), covariance(name, rows).diagonal(), rtol=1e-7)


@pytest.mark.parametrize("name", POSTERIORS)
def test_the_covariance_does_not_depend_on_the_other_points_or_their_order(name):
    whole, some = covariance(name, np.arange(ROWS)), np.array([90, 3, 73, 3, 41])
    assert_allclose(covariance(name, some), whole[np.ix_(some, some)], atol=1e-7 * whole.max())


@pytest.mark.parametrize("name", LEAST_SQUARES)
def test_the_covariance_times_the_weights_is_the_smoother(name):
    """Theorem 8.1, which ties the posterior's covariance to its mean."""
    fit, smoother = fit_of(name), covariance(name, np.arange(ROWS)) * WEIGHTS
    assert_allclose(smoother @ Y, fit.fitted, atol=1e-6)
    assert_allclose(np.trace(smoother), fit.df, rtol=1e-6)


@pytest.mark.parametrize("name", OF_CURVES)
def test_the_variance_of_a_slope_is_that_of_a_short_difference(name):
    (posterior, x), step = posterior_at(name, np.arange(5, ROWS, 30)), 1e-4
    ahead, behind = np.split(posterior.factor(np.concatenate([x + step, x - step])), 2)
    expected = (((ahead - behind) / (2 * step)) ** 2).sum(axis=1)
    # A cubic smoothing spline's slope is Brownian, so the difference is off by the order of `step`.
    assert_allclose(posterior.variance(x, 1), expected, rtol=2e-3)
    assert_allclose((posterior.factor(x, 1) ** 2).sum(axis=1), expected, rtol=2e-3)


SPREADING = np.sin(X) + 0.05 * (1 + X) ** 1.5 * NOISE
AT = {"x": np.array([1.0, 4.0]), "v": np.array([0.3, 0.6])}
BANDS = {
    "classical": lambda: (fit_of("Kalman"), AT["x"]),
    "mixture, of a curve": lambda: (sl.smoothing_spline(X, SPREADING), AT["x"]),
    "mixture, of a model": lambda: (sl.additive_model(TABLE, SPREADING), AT),
    "mixture, of a term": lambda: (sl.additive_model(TABLE, SPREADING).terms["x"], AT["x"]),
    "mixture, of a surface": lambda: (sl.thin_plate_spline(TABLE, SPREADING), AT),
}


@pytest.mark.parametrize("name", BANDS)
def test_intervals_contrasts_and_draws_come_from_one_posterior(name):
    fit, at = BANDS[name]()
    band = fit._band
    assert type(band).__name__.lower().startswith(name.split(",")[0])
    factor, t = band.factor(fit._read(at)[0]), stats.t.ppf(0.975, min(band.dof, 1e12))
    assert_allclose(fit.standard_error(at), np.linalg.norm(factor, axis=1), rtol=1e-7)
    assert_allclose(fit.interval(at)[1] - fit(at), t * fit.standard_error(at), rtol=1e-7)

    a, b = ({key: x[j] for key, x in at.items()} if at is AT else at[j] for j in (0, 1))
    estimate, _, high = fit.contrast(a, b)
    assert_allclose(high - estimate, t * np.linalg.norm(factor[0] - factor[1]), rtol=1e-7)
    drawn = fit.draws(at, 20_000)
    # The share has a standard error of 0.001.
    assert np.mean(drawn[:, 0] - drawn[:, 1] < high) == pytest.approx(0.975, abs=0.005)
