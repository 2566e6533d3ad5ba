"""Default bands cover as they claim, on designs drawn at random."""

import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import splinelib as sl
from splinelib.inference.neighbours import sd_from_differences
from tests.library.noise_designs import ar1, holds, positions, slow_signal

GRID = np.linspace(0, 1, 50)
FITS = {
    "smoothing": sl.smoothing_spline,
    "penalized": partial(sl.penalized_spline, knots=20),
    "regression": partial(sl.regression_spline, knots=4),
}
every_fit = pytest.mark.parametrize("fit_to", FITS.values(), ids=FITS)


def correlated(rng, design):
    rows, rho = rng.integers(100, 250), rng.uniform(0.3, 0.8)
    x = np.linspace(0, 1, rows) if design in ("even", "ties") else np.sort(rng.random(rows))
    noise = ar1(rng, rho ** (np.diff(x) * rows if design == "by distance" else np.ones(rows - 1)))
    if design == "ties":
        x, noise = x.repeat(2), noise.repeat(2) + rng.uniform(0, 1) * rng.normal(size=2 * rows)
    return x, noise


@pytest.mark.parametrize(
    ("kind", "design", "options"),
    [
        ("smoothing", "even", {}),
        ("smoothing", "by distance", {}),
        ("smoothing", "by reading", {}),
        ("smoothing", "ties", {}),
        ("smoothing", "even", {"df": 6}),
        ("smoothing", "even", {"lam": 1e-4}),
        ("smoothing", "by reading", {"noise": "ar1"}),
        ("penalized", "even", {}),
        ("regression", "ties", {}),
    ],
)
def test_bands_for_a_curve_and_its_slope_hold_under_correlated_noise(kind, design, options):
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        (x, noise), signal = correlated(rng, design), slow_signal(rng)
        fit, at = FITS[kind](x, signal(x) + noise, **options), np.quantile(x, GRID)
        found.append([holds(fit.interval(at, derivative=k), signal(at, k)).mean() for k in (0, 1)])
    assert (np.mean(found, axis=0) > 0.88).all()


def test_a_given_df_counts_smooth_noise_as_noise():
    rng, x, found = np.random.default_rng(0), np.linspace(0, 1, 300), []
    for _ in range(20):
        signal, kernel = slow_signal(rng), np.hanning(rng.integers(5, 15))
        noise = np.convolve(rng.normal(size=299 + len(kernel)), kernel, "valid")
        fit = sl.smoothing_spline(x, signal(x) + noise, df=8)
        found.append(holds(fit.interval(GRID), signal(GRID)).mean())
    assert np.mean(found) > 0.88


def drifting(rng, rows):
    """Slow AR(1) noise, beneath independent errors of measurement."""
    drift = ar1(rng, np.full(rows - 1, rng.uniform(0.8, 0.93)))
    return drift + rng.uniform(0.5, 1) * rng.normal(size=rows)


@pytest.mark.parametrize(
    "fit_to",
    [
        *FITS.values(),
        partial(sl.penalized_spline, quantile=0.5),
        lambda x, y: sl.additive_model({"x": x}, y),
    ],
    ids=[*FITS, "quantile", "additive"],
)
def test_bands_hold_under_drift_beneath_errors(fit_to):
    rng, found = np.random.default_rng(0), []
    for _ in range(10):
        x, signal = np.linspace(0, 1, rng.integers(500, 900)), slow_signal(rng)
        fit = fit_to(x, signal(x) + drifting(rng, len(x)))
        found.append(holds(fit.interval(GRID), signal(GRID)).mean())
    assert np.mean(found) > 0.88


@pytest.mark.parametrize(
    "signal",
    [
        lambda x: 4 * np.sin(250 * x),
        lambda x: 5 * np.sin(30 * x + 80 * x * x),
        lambda x: 3 * np.sin(110 * x) + 2 * np.sin(220 * x + 1) + np.sin(47 * x),
        lambda x: 20 * np.exp(-(((x - 0.3) / 0.02) ** 2)),
    ],
    ids=["wave", "chirp", "three waves", "spike"],
)
def test_a_wiggly_signal_is_not_taken_for_smooth_noise(signal):
    rng = np.random.default_rng(0)
    for _ in range(5):
        x = rng.random(rng.integers(800, 2000))
        fit = sl.smoothing_spline(x, rng.normal(signal(x)))
        assert fit.df > 40
        assert "correlated" not in str(fit)


@pytest.mark.parametrize("knots", [[0.002, 0.5], [0.5, 0.502, 0.504, 0.506, 0.508, 0.51], 60])
def test_cells_never_leave_a_regression_spline_undetermined(knots):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 2000)
    y = drifting(rng, 2000)
    default, classical = (
        sl.regression_spline(x, y, knots, noise=noise).standard_error(GRID)
        for noise in ("auto", "classical")
    )
    # Even the mean of such noise has under (1 + ρ)/(1 - ρ) = 28 times the classical variance.
    assert (default < 2 * 28**0.5 * classical).all()


def test_a_trendless_series_seldom_has_a_trend():
    rng, x, slopes, terms = np.random.default_rng(0), np.linspace(0, 1, 200), [], []
    for _ in range(30):
        y = ar1(rng, np.full(199, 0.8))
        slopes.append(holds(sl.smoothing_spline(x, y).interval(x, derivative=1), 0).all())
        terms.append(sl.additive_model({"x": x}, y, knots=20).terms["x"].p_value > 0.05)
    # At a true rate of 5%, more than four in thirty have a chance of 2%.
    assert min(sum(slopes), sum(terms)) >= 26


@every_fit
def test_bands_and_predictions_follow_a_changing_variance(fit_to):
    rng, curves, readings = np.random.default_rng(0), [], []
    for _ in range(120):
        x, signal, power = (
            positions(rng, rng.integers(100, 400)),
            slow_signal(rng),
            rng.uniform(1, 2),
        )
        sd, at = 0.1 + 0.9 * (x / x[-1]) ** power, np.quantile(x, GRID)
        fit = fit_to(x, signal(x) / 3 + sd * rng.normal(size=len(x)))
        new = signal(at) / 3 + np.interp(at, x, sd) * rng.normal(size=50)
        curves.append(holds(fit.interval(at), signal(at) / 3))
        readings.append(holds(fit.interval(at, kind="prediction"), new))
    assert np.reshape(curves, (-1, 5, 10)).mean(axis=(0, 2)).min() > 0.9
    assert_allclose(np.reshape(readings, (-1, 5, 10)).mean(axis=(0, 2)), 0.95, atol=0.03)


@pytest.mark.parametrize("fit_to", [sl.smoothing_spline, sl.penalized_spline])
def test_six_to_fifteen_rows(fit_to):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        x, signal, height = positions(rng, rng.integers(6, 16)), slow_signal(rng), rng.uniform(0, 4)
        fit, at = fit_to(x, height * signal(x) + rng.normal(size=len(x))), np.quantile(x, GRID)
        found.append(holds(fit.interval(at), height * signal(at)).mean())
    assert 0.88 < np.mean(found) < 0.99


@pytest.mark.parametrize("fit_to", [sl.smoothing_spline, sl.penalized_spline])
def test_precise_readings_that_reml_all_but_interpolates(fit_to):
    rng, found = np.random.default_rng(0), []
    while len(found) < 40:
        x, signal = np.linspace(0, 1, rng.integers(25, 100)), slow_signal(rng)
        truth = 10 ** rng.uniform(1, 3) * signal(rng.uniform(1, 4) * x)
        fit = fit_to(x, rng.normal(truth))
        if fit.df > 0.75 * len(x):
            found.append(holds(fit.interval(x), truth).mean())
    assert np.mean(found) > 0.93


def test_differences_give_the_noise_at_any_x_and_weights():
    rng = np.random.default_rng(0)
    x, weights = np.sort(rng.random(5000)), rng.uniform(0.1, 10, 5000)
    y = 1e6 * np.sin(9 * x) + rng.normal(0, 3 / np.sqrt(weights))
    assert sd_from_differences(x, y, weights) == pytest.approx(3, rel=0.08)


def test_an_additive_model_on_few_rows():
    rng, found = np.random.default_rng(0), []
    for _ in range(60):
        rows, signal = rng.integers(6, 16), slow_signal(rng)
        X = np.column_stack([positions(rng, rows), rng.random(rows)])
        truth = 3 * signal(X[:, 0]) + rng.normal() * X[:, 1]
        found.append(holds(sl.additive_model(X, rng.normal(truth)).interval(X), truth).mean())
    assert np.mean(found) > 0.88


def test_constant_y_through_every_point_has_a_band_of_no_width():
    assert sl.smoothing_spline(GRID, np.ones(50), lam=0, order=1).interval(GRID[3]) == (1, 1)


def test_a_curve_through_every_point_still_has_a_band():
    x = np.linspace(0, 5, 8)
    fit = sl.smoothing_spline(x, [0.04, 0.62, 1.18, 0.87, 0.12, -0.31, -0.52, -0.67])
    low, high = fit.interval(x)
    assert fit.lam == 0
    assert (high - low > 0.1).all()
    assert "doubt about lambda" in str(fit)


@every_fit
def test_clean_noise_costs_little(fit_to):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        x, signal = positions(rng, rng.integers(60, 400)), slow_signal(rng)
        y, at = signal(x) + rng.normal(size=len(x)), np.quantile(x, GRID)
        fit, classical = fit_to(x, y), fit_to(x, y, noise="classical")
        assert (fit.lam, fit(0.3)) == (classical.lam, classical(0.3))
        band, textbook = fit.interval(at), classical.interval(at)
        width = np.mean(band[1] - band[0]) / np.mean(textbook[1] - textbook[0])
        found.append([holds(band, signal(at)).mean(), width, fit.df])
    coverages, widths, dfs = np.transpose(found)
    assert 0.93 < coverages.mean() < 0.98
    assert widths[dfs >= 5].mean() < 1.05
    assert widths.mean() < 1.25  # A nearly straight fit leaves room for a faint bend.


def test_a_full_basis_is_not_taken_for_correlated_noise():
    x = np.random.default_rng(0).random(2000)
    y = np.random.default_rng(1).normal(np.sin(94 * np.pi * x), 0.2)
    assert "correlated" not in str(sl.penalized_spline(x, y, 120))


def test_additive_terms_allow_for_both_faults():
    rng, found = np.random.default_rng(0), []
    for _ in range(25):
        (t, noise), first, second = correlated(rng, "even"), slow_signal(rng), slow_signal(rng)
        u = rng.random(len(t))
        y = first(t) + second(u) + noise * (0.3 + t)
        terms = sl.additive_model({"t": t, "u": u}, y, knots=12).terms
        pairs = (("t", first(GRID) - first(t).mean()), ("u", second(GRID) - second(u).mean()))
        found.append([holds(terms[name].interval(GRID), truth).mean() for name, truth in pairs])
    assert (np.mean(found, axis=0) > 0.88).all()


def test_counts_allow_for_correlation():
    rng, found = np.random.default_rng(0), []
    for _ in range(150):  # One sample's coverage has a standard deviation of 0.13.
        (x, noise), signal = correlated(rng, "even"), slow_signal(rng)
        y = rng.poisson(50 * np.exp(signal(x) / 4 + 0.3 * noise - 0.3**2 / 2))
        fit = sl.penalized_spline(x, y, 20, family="poisson")
        found.append(holds(fit.interval(GRID), 50 * np.exp(signal(GRID) / 4)).mean())
    assert np.mean(found) > 0.88


def test_a_surface_follows_a_changing_variance():
    rng, found = np.random.default_rng(0), []
    for _ in range(15):
        points, signal = rng.random((220, 2)), slow_signal(rng)
        truth, sd = signal(points[:, 1]) / 3, 0.1 + 0.9 * points[:, 0]
        fit = sl.thin_plate_spline(points, truth + sd * rng.normal(size=220))
        inside = holds(fit.interval(points, kind="prediction"), truth + sd * rng.normal(size=220))
        found.append([inside[sd > 0.8].mean(), inside[sd < 0.3].mean()])
    assert_allclose(np.mean(found, axis=0), 0.95, atol=0.03)


@pytest.fixture(scope="module")
def troubled():
    rng = np.random.default_rng(0)
    x = np.sort(rng.integers(0, 150, 200)) / 150
    return x, np.sin(6 * x) + (0.1 + x) * ar1(rng, np.full(199, 0.7)), rng.uniform(1, 2, 200)


@every_fit
def test_the_band_does_not_depend_on_order_or_units(fit_to, troubled):
    x, y, w = troubled
    fit, order = fit_to(x, y, weights=w), np.random.default_rng(0).permutation(200)
    other = fit_to(3e5 * x[order] + 7, 1e-90 * y[order], weights=1e40 * w[order])
    assert "varies" in str(fit) and "correlated" in str(fit)
    assert_allclose(other.interval(3e5 * GRID + 7), 1e-90 * np.array(fit.interval(GRID)), 1e-4)


def test_the_study_waits_for_a_band_and_survives_a_pickle(troubled):
    fit = sl.smoothing_spline(*troubled[:2])
    assert np.isfinite([fit(0.5), fit.sigma, fit.df]).all()
    assert "_findings" not in vars(fit)
    assert_allclose(pickle.loads(pickle.dumps(fit)).interval(GRID), fit.interval(GRID))


@every_fit
def test_draws_and_wider_intervals_agree_with_the_standard_error(fit_to, troubled):
    fit = fit_to(*troubled[:2])
    errors = (fit.draws(GRID, 4000) - fit(GRID)) / fit.standard_error(GRID)
    assert_allclose(errors.std(axis=0), 1, atol=0.1)
    low, high = fit.interval(GRID)
    for kind in ("simultaneous", "prediction"):
        lower, higher = fit.interval(GRID, kind=kind)
        assert (lower < low).all() and (high < higher).all()


def dense_gls(X, y, covariance, penalty):
    """Coefficients, their covariance, the smoother matrix and -2 log restricted likelihood."""
    precision = np.linalg.inv(covariance)
    V = np.linalg.inv(X.T @ precision @ X + penalty)
    beta, free = V @ X.T @ precision @ y, X.shape[1] - np.linalg.matrix_rank(penalty)
    cost = (y - X @ beta) @ precision @ (y - X @ beta) + beta @ penalty @ beta
    log_dets = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(V)[1]
    return beta, V, X @ V @ X.T @ precision, (len(y) - free) * np.log(cost) + log_dets


@pytest.mark.parametrize(
    "fit_to",
    [
        partial(sl.penalized_spline, knots=12, lam=2.0),
        partial(sl.penalized_spline, knots=8, lam=2.0, period=0.3),
        partial(sl.regression_spline, knots=4, natural=True),
    ],
    ids=["penalized", "periodic", "natural"],
)
def test_ar1_on_a_basis_is_generalized_least_squares(fit_to):
    rng = np.random.default_rng(0)
    x, w = np.sort(rng.random(150)), rng.uniform(1, 3, 150)
    y = np.sin(20.9 * x) / 3 + ar1(rng, 0.7 ** (np.diff(x) * 150)) / np.sqrt(w)
    order = rng.permutation(150)
    x, y, w = x[order], y[order], w[order]
    fit = fit_to(x, y, weights=w, noise="ar1")
    lags, X = np.abs(x - x[:, None]) / np.median(np.diff(np.sort(x))), fit.design_matrix()

    def solve(rho):
        return dense_gls(X, y, rho**lags / np.sqrt(w * w[:, None]), fit.lam * fit.penalty_matrix())

    beta, V, S, deviance = solve(fit.rho)
    assert_allclose(fit.coefficients, beta, atol=1e-7)
    assert_allclose(fit.smoother_matrix(), S, atol=1e-7)
    assert_allclose(fit.leverage, np.diag(S), atol=1e-7)
    assert deviance < min(solve(fit.rho + step)[3] for step in (-0.005, 0.005))
    if fit.lam:
        assert_allclose(fit.standard_error(x), fit.sigma * np.sqrt(np.diag(X @ V @ X.T)), 1e-6)


@pytest.mark.parametrize("tied", [False, True])
def test_ar1_in_an_additive_model_is_generalized_least_squares(tied):
    rng = np.random.default_rng(0)
    t, u = np.arange(160) // (1 + tied), rng.random(160)
    y = u + t / 50 + ar1(rng, np.full(159, 0.7))[t] + 0.3 * tied * rng.normal(size=160)
    order = rng.permutation(160)
    t, u, y = t[order], u[order], y[order]
    terms = [sl.linear("t"), sl.linear("u")]
    fit = sl.additive_model({"t": t, "u": u}, y, terms=terms, noise="ar1")
    X, same = np.column_stack([np.ones(160), t, u]), (t == t[:, None]) / (1 + tied)

    def covariance(rho):
        return rho ** np.abs(t - t[:, None]) / (1 + tied) + fit._tie_ratio * (np.eye(160) - same)

    beta, _, S, deviance = dense_gls(X, y, covariance(fit.rho), np.zeros((3, 3)))
    assert fit.time == "t"
    assert_allclose(fit.fitted, X @ beta, atol=1e-8)
    assert_allclose(fit.leverage, np.diag(S), atol=1e-8)
    for rho in (fit.rho - 0.005, fit.rho + 0.005):
        assert deviance < dense_gls(X, y, covariance(rho), np.zeros((3, 3)))[3]
    rss = fit.residuals @ np.linalg.solve(covariance(fit.rho), fit.residuals)
    dense = 160 * np.log(2 * np.pi * np.e * rss / 160) + np.linalg.slogdet(covariance(fit.rho))[1]
    assert fit.aic == pytest.approx(dense + 2 * 5)


def test_ar1_finds_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    u, v = rng.random((2, 300))
    fit = sl.additive_model({"u": u, "v": v}, u * u + ar1(rng, np.full(299, 0.7)), noise="ar1")
    assert (fit.time, fit.rho) == ("the row order", pytest.approx(0.7, abs=0.1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: sl.penalized_spline(x, x, noise="robust"), "noise must be one of"),
        (lambda x: sl.regression_spline(x, x, 2, noise=None), "noise must be one of"),
        (lambda x: sl.penalized_spline(x, x, noise="ar1", quantile=0.5), "ar1"),
        (lambda x: sl.penalized_spline(x, x, noise="ar1", criterion="gcv"), "ar1"),
        (lambda x: sl.penalized_spline(x[:4], x[:4] ** 2, noise="ar1"), "at least 5 distinct"),
        (lambda x: sl.thin_plate_spline(np.c_[x, x * x], x, noise="ar1"), "order of time"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.arange(30.0))


@pytest.mark.parametrize("fitter", [sl.smoothing_spline, sl.penalized_spline])
def test_a_simultaneous_band_holds_a_faint_bend(fitter):
    rng, grid, held = np.random.default_rng(0), np.linspace(0.05, 0.95, 30), []
    for _ in range(80):
        x = rng.random(300)
        fit = fitter(x, rng.normal(x + np.sin(6 * x) / 4, 0.7))
        low, high = fit.interval(grid, kind="simultaneous")
        held.append(
            (np.abs(grid + np.sin(6 * grid) / 4 - (low + high) / 2) < (high - low) / 2).all()
        )
    assert np.mean(held) > 0.88  # The classical band holds about two in three.
