"""Poisson and binomial fits against dense Newton steps, a brute-force REML and a known truth."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.special import expit

import splinelib as sl

MEANS = {"poisson": np.exp, "binomial": expit}
families = pytest.mark.parametrize("family", MEANS)


def sample(family, n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    mean = MEANS[family](1.5 * np.sin(7 * x))
    return x, rng.poisson(mean) if family == "poisson" else rng.binomial(1, mean), mean


def dense_newton(fit, lam):
    """Coefficients, XᵀWX and -2 log restricted likelihood, by the textbook formulas."""
    design, penalty, y = fit.design_matrix(), lam * fit.penalty_matrix(), fit.y
    beta, poisson = np.zeros(design.shape[1]), fit.family == "poisson"
    for _ in range(12):
        eta = design @ beta
        mean = MEANS[fit.family](eta)
        information = design.T * (mean if poisson else mean * (1 - mean)) @ design
        beta = beta + np.linalg.solve(information + penalty, (y - mean) @ design - penalty @ beta)
    deviance = 2 * np.sum((mean if poisson else np.logaddexp(0, eta)) - y * eta)
    volume = np.linalg.slogdet(information + penalty)[1] - (len(beta) - 2) * np.log(lam)
    return beta, information, deviance + beta @ penalty @ beta + volume


@families
@pytest.mark.parametrize("n", [200, 3000])  # The second goes through the quadrature rule.
@pytest.mark.parametrize(
    "options",
    [{}, {"period": 0.9}, {"penalty": "curvature"}, {"degree": 1}, {"degree": 5}],
    ids=str,
)
def test_fit_is_dense_newton(family, n, options):
    x, y, _ = sample(family, n)
    fit = sl.penalized_spline(x, y, 15, family=family, df=7, **options)
    beta, information, _ = dense_newton(fit, fit.lam)
    covariance = np.linalg.inv(information + fit.lam * fit.penalty_matrix())
    assert_allclose(fit.coefficients, beta, atol=1e-10)
    assert fit.df == pytest.approx(np.trace(covariance @ information), rel=1e-7)
    assert fit.df == pytest.approx(fit.leverage.sum())
    assert fit.df == pytest.approx(7, rel=1e-4)  # λ was found on the quadrature rule.
    # The delta method, with the gradient of the mean and of its slope taken numerically.
    at, step = np.array([-0.1, 0.31, 0.8]), 1e-5
    gradients = []
    for points in at - step, at, at + step:
        design = fit.design_matrix(points)
        mean = MEANS[family](design @ beta)
        gradients.append(design * (mean if family == "poisson" else mean * (1 - mean))[:, None])
    for order, rows in enumerate([gradients[1], (gradients[2] - gradients[0]) / (2 * step)]):
        expected = np.sqrt(np.diag(rows @ covariance @ rows.T))
        assert_allclose(fit.standard_error(at, order), expected, rtol=1e-6)


@families
@pytest.mark.parametrize("n", [200, 3000])
def test_lambda_minimizes_the_dense_laplace_score(family, n):
    fit = sl.penalized_spline(*sample(family, n)[:2], 15, family=family)
    best = minimize_scalar(lambda log_lam: dense_newton(fit, np.exp(log_lam))[2], bounds=(-8, 12))
    assert fit.lam == pytest.approx(np.exp(best.x), rel=1e-3)


@families
def test_derivatives_are_those_of_the_mean(family):
    fit = sl.penalized_spline(*sample(family, 300)[:2], family=family)
    at = np.array([-0.2, 0.123, 0.456, 0.789, 1.3])
    for order in 1, 2, 3:
        slope = (fit(at + 1e-6, order - 1) - fit(at - 1e-6, order - 1)) / 2e-6
        assert_allclose(fit(at, order), slope, rtol=1e-6)
    assert_allclose(fit(at), MEANS[family](fit.to_scipy(link=True)(at)))
    assert_allclose(fit(at), MEANS[family](fit.linear_predictor(at)))


@families
def test_bands_cover(family):
    covered = []
    for seed in range(80):
        x, y, mean = sample(family, 400, seed)
        low, high = sl.penalized_spline(x, y, family=family).interval(x)
        covered.append((low < mean) & (mean < high))
    assert 0.93 < np.mean(covered) < 0.98


@families
def test_monotone_fit_meets_the_optimality_conditions(family):
    x, y, _ = sample(family, 1500)
    fit = sl.penalized_spline(x, y, family=family, shape="decreasing", lam=1)
    gradient = fit.residuals @ fit.design_matrix() - fit.penalty_matrix() @ fit.coefficients
    pressure, steps = gradient[::-1].cumsum()[::-1], np.diff(fit.coefficients)
    assert (steps <= 0).all() and (steps == 0).any()
    assert pressure.min() > -1e-8
    assert_allclose(pressure[np.append(True, steps < 0)], 0, atol=1e-8)


def test_exposure_scales_the_rate_and_the_plot():
    x, y, _ = sample("poisson", 200)
    plain = sl.penalized_spline(x, y, family="poisson")
    fit = sl.penalized_spline([*x, 9], [*y, 0], family="poisson", exposure=[1e6] * 200 + [0])
    assert_allclose(fit(x) * 1e6, plain(x), rtol=1e-5)
    assert_allclose(fit.fitted, [*plain.fitted, 0], rtol=1e-5)
    assert fit.dispersion == pytest.approx(plain.dispersion, rel=1e-5)
    assert_allclose(fit.plot(Figure().subplots()).lines[0].get_ydata()[:200], y / 1e6)


def test_proportions_with_trials_equal_the_single_trials():
    x, y, _ = sample("binomial", 500)
    doses, group, trials = np.unique(x.round(1), return_inverse=True, return_counts=True)
    single = sl.penalized_spline(x.round(1), y, family="binomial")
    grouped = sl.penalized_spline(
        doses, np.bincount(group, y) / trials, weights=trials, family="binomial"
    )
    assert_allclose(grouped(doses), single(doses), rtol=1e-5)


@pytest.mark.parametrize("n", [200, 2000])
@pytest.mark.parametrize("height", [5, 1e5])
def test_an_outbreak_between_long_runs_of_zeros(n, height):
    x = np.linspace(0, 1, n)
    mean = height * np.exp(-300 * (x - 0.4) ** 2)
    fit = sl.penalized_spline(x, np.random.default_rng(0).poisson(mean), family="poisson")
    assert (np.abs(fit.fitted - mean) < 4 * fit.standard_error(x) + 1e-3).all()
    assert fit.standard_error(x).max() < np.sqrt(height)  # better than one count alone
    assert fit.fitted[x > 0.8].max() < 1e-3


@pytest.mark.parametrize(("n", "row"), [(10, 3), (300, 100), (3000, 1), (3000, 1000)])
@pytest.mark.parametrize("count", [50, 1e6])
@pytest.mark.parametrize("lam", [None, 1e-8])
@pytest.mark.parametrize("noise", ["auto", "classical"])
def test_a_lone_count_among_zeros(n, row, count, lam, noise):
    x = np.arange(n)
    fit = sl.penalized_spline(x, count * (x == row), family="poisson", lam=lam, noise=noise)
    # A line is free of penalty, so the fit keeps the total and its centre.
    assert fit.fitted.sum() == pytest.approx(count, rel=1e-6)
    # Beside an end row, the spike takes coefficients so large that rounding blurs the centre.
    assert fit.fitted @ x == pytest.approx(count * row, rel=1e-4 if row == 1 else 1e-6)
    # A zero count rules out a mean of more than a few.
    if noise == "classical":  # Otherwise the count may be taken for overdispersion.
        assert fit.interval(x)[1][fit.fitted < 1e-3].max() < 2.1


@pytest.mark.parametrize("lam", [1e-6, 1e-9, 1e-12])
def test_any_positive_lambda_prevents_separation_by_a_bend(lam):
    x = np.random.default_rng(0).random(100)
    inside = np.abs(x - 0.5) < 0.2
    fit = sl.penalized_spline(x, inside, family="binomial", lam=lam)
    assert_allclose(fit.fitted, inside, atol=0.01)


@families
@pytest.mark.parametrize("n", [100, 5000])
@pytest.mark.parametrize("events", [1, 2, 5])
def test_rare_events_are_not_fitted_by_spikes(family, n, events):
    x = np.linspace(0, 1, n)
    for seed in range(5):
        y = np.isin(np.arange(n), np.random.default_rng(seed).choice(n - 2, events, False) + 1)
        fit = sl.penalized_spline(x, y, family=family)
        assert fit.fitted.sum() == pytest.approx(events)
        assert fit.df < 3 + events


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([0] * 8, {"family": "poisson"}, "y is 0 in every row"),
        ([1] * 8, {"family": "binomial"}, "y is 1 in every row"),
        ([0, 0, 0, 0, 1, 1, 1, 1], {"family": "binomial"}, "separates.*No λ"),
        ([0, 0, 0, 0, 0, 0, 0, 4], {"family": "poisson"}, "separates.*No λ"),
        ([0, 1, 0, 0, 1, 1, 0, 1], {"family": "binomial", "lam": 0}, "separat.*larger lam"),
        ([2, 1, 0, 3, 1, 1, 0, 1], {"family": "poisson", "lam": 0}, "separat.*larger lam"),
        ([2, 1, 0, 0, 1, 1, 0, 1], {"family": "binomial"}, "y has 1 out-of-range.*weights"),
        ([np.nan, -1] + [1] * 6, {"family": "poisson", "missing": "drop"}, "negative.*position 1"),
        ([1] * 8, {"family": "poisson", "exposure": range(8)}, "exposure has 1 zero"),
        ([1] * 8, {"family": "poisson", "exposure": [-1] * 8}, "exposure has 8 negative"),
        ([1] * 8, {"family": "poisson", "exposure": [1] * 7}, "exposure has 7"),
        ([1] * 8, {"family": "poisson", "exposure": [np.nan] * 8}, "exposure has 8 missing"),
        ([1] * 7 + [9.97e36], {"family": "poisson"}, "y has 1 huge value, at position 7"),
        ([1] * 8, {"family": "cauchy"}, "family must be one of"),
    ],
)
def test_errors_say_why(y, options, message):
    with pytest.raises(ValueError, match=message):
        sl.penalized_spline(range(8), y, **options)
