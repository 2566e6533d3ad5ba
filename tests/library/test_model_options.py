"""Every combination of penalized_spline's options, and the rules of input for each kind of fit."""

import itertools
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import splinelib as sl

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(3)
X = RNG.permutation(np.arange(120.0) // 2)
Y = RNG.binomial(9, 0.25 + 0.15 * np.sin(X / 6) + X / 200) / 10 + RNG.uniform(0, 0.1, 120)
KINDS = {
    "periodic": partial(sl.penalized_spline, period=37.7),
    "monotone": partial(sl.penalized_spline, shape="increasing"),
    "quantile": partial(sl.penalized_spline, quantile=0.71),
    "poisson": partial(sl.penalized_spline, family="poisson"),
    "binomial": partial(sl.penalized_spline, family="binomial"),
    "percentiles": partial(sl.percentile_curves, quantiles=[0.21, 0.79]),
}
every_kind = pytest.mark.parametrize("kind", KINDS)
SMOOTHNESS = [{}, {"lam": 2.0}, {"lam": np.inf}, {"df": 6}]
SMOOTHNESS += [{"criterion": name} for name in ("gcv", "loocv", "blocked")]


def clashes(options):
    """The pairs of options that are to be refused."""
    used = {name for name, value in options.items() if value not in (None, "gaussian")}
    pairs = [("shape", "period"), ("quantile", "family")]
    pairs += [("criterion", "quantile"), ("criterion", "family")]
    return [pair for pair in pairs if used.issuperset(pair)]


@pytest.mark.parametrize("period", [None, 37.7])
@pytest.mark.parametrize("shape", [None, "increasing", "decreasing"])
@pytest.mark.parametrize("quantile", [None, 0.71])
@pytest.mark.parametrize("family", ["gaussian", "poisson", "binomial"])
def test_each_combination_works_or_is_refused_by_name(period, shape, quantile, family):
    grid = np.linspace(-10, 70, 50)
    for penalty, smoothness in itertools.product(["difference", "curvature", "ridge"], SMOOTHNESS):
        options = {"period": period, "shape": shape, "quantile": quantile, "family": family}
        options |= {"penalty": penalty, **smoothness}
        if clashes(options):
            with pytest.raises(ValueError) as refusal:
                sl.penalized_spline(X, Y, 12, **options)
            assert any(
                a in str(refusal.value) and b in str(refusal.value) for a, b in clashes(options)
            )
            continue
        fit = sl.penalized_spline(X, Y, 12, **options)
        low, high = fit.interval(grid)
        assert (low <= fit(grid)).all() and (fit(grid) <= high).all()
        assert_allclose(fit.fitted + fit.residuals, Y)
        if quantile:
            assert np.mean(fit.residuals < -1e-7) <= quantile <= np.mean(fit.residuals < 1e-7)
        else:
            assert fit.residuals.sum() == pytest.approx(0, abs=1e-8)
            assert fit.leverage.sum() == pytest.approx(fit.df)
        if period:
            assert_allclose(fit(grid + period), fit(grid))
        if shape:
            assert (fit(grid, 1) * (1 if shape == "increasing" else -1) > -1e-16).all()  # rounding
        elif "df" in options:
            assert fit.df == pytest.approx(6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exposure": X}, 'exposure is only for the families "poisson"'),
        ({"exposure": X, "family": "binomial"}, "exposure is only for"),
        ({"shape": "wavy"}, "shape must be one of"),
        ({"quantile": 90}, "quantile must lie strictly between"),
        ({"quantile": [0.1, 0.9]}, "quantile must be one number"),
        ({"period": 0}, "period must be one positive"),
        ({"period": 1e-20}, "period.*rounding"),
        ({"period": np.timedelta64(1, "D")}, "period must be one positive length in the units"),
        *[
            (option | {"knots": 301}, "limit is 300 knots")
            for option in ({"quantile": 0.5}, {"family": "poisson"}, {"shape": "increasing"})
        ],
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sl.penalized_spline(X, Y, **options)


@pytest.mark.parametrize(
    ("kind", "expression"),
    [
        *itertools.product(["monotone", "quantile", "poisson"], ["score", "smoother_matrix"]),
        *itertools.product(["quantile", "binomial"], ["sigma"]),
        ("quantile", "leverage"),
    ],
)
def test_a_fit_lacks_what_is_not_defined_for_it(kind, expression):
    assert not hasattr(KINDS[kind](X, Y), expression)


def test_a_mean_is_no_piecewise_polynomial():
    with pytest.raises(ValueError, match="to_scipy.* is not defined"):
        KINDS["poisson"](X, Y).to_scipy()


@every_kind
def test_fit_prints_plots_pickles_and_owns_its_data(kind):
    x, y = X.copy(), Y.copy()
    fit = KINDS[kind](x, y)
    expected, x[:], y[:] = fit(X), 0, 0
    assert_array_equal(pickle.loads(pickle.dumps(fit))(X), expected)
    assert "120" in str(fit) and "nan" not in str(fit)
    assert_array_equal(fit.plot(Figure().subplots()).lines[0].get_ydata(), Y)
    with pytest.raises(AttributeError):
        fit.df = 3


@every_kind
def test_containers_and_dropped_rows_give_the_same_fit(kind):
    make = partial(KINDS[kind], df=5)
    expected = make(X, Y)(X)
    for fit in [
        make(X.astype(np.int8).tolist(), Y[:, None]),
        make(pd.Series(X.astype(np.float32)), pl.Series(Y)),
        make([*X, 99], [*Y, None], missing="drop"),
        make([*X, 99], [*Y, 1], weights=[1] * 120 + [0]),
    ]:
        assert_allclose(fit(X), expected, atol=1e-9)


@every_kind
def test_time_stamps_count_in_days(kind):
    times = pd.Timestamp("2020-03-01", tz="Europe/Paris") + pd.to_timedelta(X, "D")
    fit = KINDS[kind](pd.Series(times), Y, df=5)
    assert_allclose(fit(times.tz_convert("UTC"), 1), KINDS[kind](X, Y, df=5)(X, 1), atol=1e-9)


@every_kind
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.integers(-30, 30), st.integers(-30, 30), st.floats(-1e3, 1e3), st.integers(0, 99))
def test_order_and_units_do_not_matter(kind, x_power, y_power, shift, seed):
    order, x_unit = np.random.default_rng(seed).permutation(120), 10.0**x_power
    counts = kind in ("poisson", "binomial")
    y_unit, y_shift = (1, 0) if counts else (10.0**y_power, shift)
    make = partial(KINDS[kind], weights=np.full(120, 10))
    expected = make(X, Y)(X)
    if kind == "periodic":
        make = partial(make, period=37.7 * x_unit)
    fit = make((X[order] + shift) * x_unit, (Y[order] + y_shift) * y_unit)
    # A search for λ stops within about the square root of the rounding error.
    assert_allclose(fit((X + shift) * x_unit) / y_unit - y_shift, expected, atol=1e-6)


@every_kind
def test_a_doubled_weight_is_a_repeated_row(kind):
    repeated = KINDS[kind]([*X, *X[:30]], [*Y, *Y[:30]], lam=3)
    weighted = KINDS[kind](X, Y, weights=1 + (np.arange(120) < 30), lam=3)
    assert_allclose(weighted(X), repeated(X), atol=1e-8)


@every_kind
@pytest.mark.parametrize(
    "x", [[0, 1], [0, 1, 3], [0, 0, 1, 1], [0] * 50 + [1, 1 + 1e-13, 2], X], ids=len
)
def test_constant_y_on_few_or_crowded_x(kind, x):
    fit = KINDS[kind](x, np.full(len(x), 0.25))
    assert_allclose(fit([-1, 0.5, 4]), 0.25, atol=1e-9)
    assert "nan" not in str(fit)


@pytest.mark.parametrize("kind", ["monotone", "quantile", "percentiles"])
@pytest.mark.parametrize("power", [1, 2])
def test_noise_free_y_is_reproduced(kind, power):
    assert_allclose(KINDS[kind](X, (X / 60) ** power)(30.5), (30.5 / 60) ** power, atol=1e-6)


@every_kind
@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, 2, 3], [0, np.nan, 1], {}, 'y has 1 missing value, at position 1.*missing="drop"'),
        ([1, np.inf, 3], [0, 1, 0], {}, "x has 1 infinite"),
        ([1, 2, 3], ["1,5", "2", "3"], {}, "y holds text"),
        ([1, 2, 3], [0, 1], {}, "lengths differ"),
        ([1, 1, 1], [0, 1, 0], {}, "one distinct"),
        (X, Y, {"weights": -X}, "weights has .* negative"),
        (X, Y, {"lam": 1, "df": 3}, "Both lam and df"),
        (X, Y, {"df": 99}, "df must be from"),
    ],
)
def test_bad_input_is_named(kind, x, y, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        KINDS[kind](x, y, **options)
