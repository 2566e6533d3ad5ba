"""The default band finds the signal, is stable and coherent, and is what its page says."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import splinelib as sl
from splinelib.noise.whitener import Whitener
from tests.library.default_band_reference import default_band, wiener
from tests.library.noise_designs import ar1, holds, positions, slow_signal

GRID = np.linspace(0, 1, 50)
X, LONG = np.linspace(0, 1, 70), np.linspace(0, 1, 120)


def correlated(rng, rows=70, rho=0.7):
    return ar1(rng, np.full(rows - 1, rho))


def peak(x, centre=0.45):
    return np.exp(-(((x - centre) / 0.04) ** 2))


def model(x, y, **options):
    return sl.additive_model({"x": x}, y, **options)


PAGE = {
    "clean": (X, lambda rng, x: rng.normal(4 * np.sin(7 * x)), []),
    "nearly straight": (X, lambda rng, x: rng.normal(3 * x * x), [3]),
    "few rows": (X[::6], lambda rng, x: rng.normal(2 * np.sin(5 * x)), [3]),
    "fanning": (X, lambda rng, x: rng.normal(3 * np.sin(7 * x), 0.1 + 2 * x * x), [1, 3]),
    "AR(1)": (X, lambda rng, x: 2 * np.sin(6 * x) + correlated(rng), [2]),
    "uneven x": (X**1.5, lambda rng, x: 2 * np.sin(6 * x) + correlated(rng), [2]),
    "drift": (
        LONG,
        lambda rng, x: rng.normal(correlated(rng, 120, 0.9), 0.5),
        [2],
    ),
    "a peak in AR(1)": (LONG, lambda rng, x: 12 * peak(x) + correlated(rng, 120), [2]),
    "a cycle in AR(1)": (X, lambda rng, x: 3 * np.sin(44 * x) + correlated(rng), [2]),
    "a cycle": (X, lambda rng, x: rng.normal(4 * np.sin(38 * x)), []),
    "a missed cycle": (X, lambda rng, x: rng.normal(2 * np.sin(110 * x)), [2]),
}


@pytest.mark.parametrize("name", PAGE)
def test_the_page_reproduces_the_band(name):
    x, draw, expected_steps = PAGE[name]
    y = draw(np.random.default_rng(1), x)
    fit = sl.smoothing_spline(x, y)
    reach, steps = default_band(x, y, min(fit.lam, 1e9))
    assert steps == expected_steps
    # The reference integrates over λ finely. In step 3, sixteen values of λ stand for that.
    assert_allclose(fit.interval(x)[1] - fit(x), reach, 0.06 if 3 in steps else 0.01)


def test_the_filter_whitens_as_the_dense_covariance_does():
    rng = np.random.default_rng(0)
    for share, q in rng.random((5, 2)):
        x, w, y = (
            np.append(0, rng.random(39).cumsum()),
            rng.uniform(0.5, 2, 40),
            rng.normal(size=40),
        )
        noise = share * 0.6 ** np.abs(x - x[:, None]) + (1 - share) * np.eye(40)
        covariance, gaps = noise / np.sqrt(np.outer(w, w)) + q * wiener(x), np.diff(x, prepend=0)
        A = Whitener(gaps, np.sqrt(w), np.append(0, 0.6 ** gaps[1:]), share, q)
        assert_allclose(A.transpose_times(A.times(y)), np.linalg.solve(covariance, y), atol=1e-9)
        assert A.log_det == pytest.approx(np.linalg.slogdet(covariance)[1] + np.log(w).sum())


SIGNALS = {
    "two cycles": lambda rng: (
        t := np.arange(rng.integers(24, 31)),
        3 * np.cos(4 * np.pi * t / len(t)),
    ),
    "seasons": lambda rng: (t := np.arange(12 * rng.integers(4, 11)), 3 * np.cos(np.pi * t / 6)),
    "peak": lambda rng: (x := positions(rng, 120), rng.uniform(8, 30) * peak(x, 0.3)),
    "bumps": lambda rng: (
        x := np.linspace(0, 1, 150),
        10 * peak(x[:, None], np.array([0.2, 0.5, 0.75])).sum(1),
    ),
    "step": lambda rng: (x := positions(rng, 120), rng.uniform(4, 12) * (x > 0.4)),
    "chirp": lambda rng: (x := positions(rng, 600), 5 * np.sin(30 * x + 60 * x * x)),
}


@pytest.mark.parametrize("design", SIGNALS)
def test_ordinary_signals_are_not_taken_for_noise(design):
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        x, truth = SIGNALS[design](rng)
        y = rng.normal(truth)
        bands = [
            sl.smoothing_spline(x, y, noise=noise).interval(x) for noise in ("auto", "classical")
        ]
        found.append([holds(bands[0], truth).mean(), *(np.mean(high - low) for low, high in bands)])
    coverage, ours, classical = np.mean(found, axis=0)
    assert coverage > 0.9
    assert ours / classical < (1.5 if design in ("peak", "bumps", "step") else 1.25)


@pytest.mark.parametrize("criterion", ["reml", "gcv", "loocv"])
def test_the_crash_is_not_taken_for_noise(criterion):
    crash = sl.datasets.motorcycle()
    fit = sl.smoothing_spline(crash["time_ms"], crash["accel_g"], criterion=criterion)
    assert "correlated" not in str(fit)
    assert fit.interval(21)[1] < fit(21) / 2 < 0  # The band leaves no doubt of the impact.


def test_winter_is_told_from_summer():
    t = np.arange(72)
    y = np.cos(2 * np.pi * t / 12) + 0.3 * np.random.default_rng(0).normal(size=72)
    assert sl.smoothing_spline(t, y).contrast(24, 30) == pytest.approx((2.18, 1.77, 2.6), abs=0.03)


def test_a_model_keeps_a_peak_and_a_dose_response():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 100)
    assert max(model(x, rng.normal(2 * peak(x), 0.1)).terms["x"].p_value for _ in range(20)) < 1e-4
    dose = np.repeat([0, 1, 2, 4, 8, 16, 32], 6)
    fit = model(dose, 10 * dose / (dose + 2) + np.random.default_rng(8).normal(size=42))
    assert fit.terms["x"].nonlinear_p_value < 1e-12


@pytest.mark.parametrize("fit_to", [sl.smoothing_spline, sl.penalized_spline, model])
@pytest.mark.parametrize("signal", [lambda x: 10 * peak(x), lambda x: 3 * np.sin(50 * x)])
def test_features_in_correlated_noise_are_held(fit_to, signal):
    rng, x, found = np.random.default_rng(0), np.linspace(0, 1, 200), []
    for _ in range(15):
        fit = fit_to(x, signal(x) + correlated(rng, 200, 0.6))
        low, high = fit.interval({"x": x} if fit_to is model else x)
        found.append([holds((low, high), signal(x)).mean(), np.mean(high - low)])
    coverage, width = np.mean(found, axis=0)
    assert coverage > 0.85
    assert width < 2 * 1.96  # which is as wide as the noise itself


def test_rounding_in_a_tied_x_hardly_moves_the_band():
    women, rng = sl.datasets.pima(), np.random.default_rng(0)
    x = np.repeat(np.arange(80.0), 3)
    serial = x, correlated(rng, 80).repeat(3) + rng.normal(0, 0.5, 240)
    for x, y in (women["age_years"], women["glucose"]), serial:
        at, nudged = np.quantile(x, GRID), x + 1e-12 * (np.arange(len(x)) == 100)
        before, after = (sl.smoothing_spline(u, y).standard_error(at) for u in (x, nudged))
        assert_allclose(after, before, 0.05)  # The grid of λ moves, and 16 points stand for it.


@pytest.mark.parametrize("fit_to", [sl.smoothing_spline, sl.penalized_spline])
@pytest.mark.parametrize("seed", range(8))
def test_negating_x_mirrors_the_band_and_the_knots(fit_to, seed):
    rng = np.random.default_rng(seed)
    x = positions(rng, rng.integers(60, 1500)).round(rng.integers(2, 6))
    noise = correlated(rng, len(x), rng.choice([0, 0.7])) * (1 + rng.choice([0, 4]) * x)
    y, at = 3 * np.sin(rng.choice([5, 60]) * x) + noise, np.quantile(x, GRID)
    fit, mirrored = fit_to(x, y), fit_to(-x, y)
    assert len(fit.knots) == len(mirrored.knots)
    assert_allclose(mirrored.standard_error(-at), fit.standard_error(at), 1e-3)


@pytest.mark.parametrize("rho", [0, 0.8])
@pytest.mark.parametrize(
    "options", [{}, {"shape": "convex"}, {"quantile": 0.5}, {"family": "poisson"}]
)
def test_draws_contrasts_and_intervals_agree(rho, options):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 200)
    y = 2 + x * x + correlated(rng, 200, rho) / 2
    link = np.log if "family" in options else np.asarray
    fit = sl.penalized_spline(x, rng.poisson(np.exp(y)) if "family" in options else y, **options)
    drawn, (low, high) = fit.draws(GRID, 8000), fit.interval(GRID)
    assert_allclose(holds((low, high), drawn).mean(axis=0), 0.95, atol=0.012)
    change = link(drawn[:, 40]) - link(drawn[:, 5])
    assert holds(fit.contrast(GRID[40], GRID[5])[1:], change).mean() == pytest.approx(
        0.95, abs=0.012
    )
    lower, higher = fit.interval(GRID, kind="simultaneous")
    assert (lower <= low).all() and (high <= higher).all()


def test_a_model_picks_no_cluster_for_itself_but_its_check_suggests_one():
    rng, town = np.random.default_rng(0), np.arange(60).repeat(8)
    table = {"air": rng.random(60)[town], "rooms": rng.random(480)}
    y = 3 * np.sin(5 * table["air"]) + rng.normal(0, 0.7, 60)[town] + rng.normal(size=480)
    order = rng.permutation(480)
    fit = sl.additive_model({name: x[order] for name, x in table.items()}, y[order], knots=8)
    assert "no correlation" in str(fit)
    assert "equal air" in (finding := fit.check()["correlation"].finding)
    assert "random_effect" in finding


def test_default_knots_do_not_chase_correlated_noise():
    rng, t, errors = np.random.default_rng(0), np.arange(3650), []
    terms = [sl.smooth("day", period=365), sl.smooth("t")]
    for _ in range(4):
        y = 12 * np.cos(2 * np.pi * t / 365) + 4 * correlated(rng, 3650)
        fit = sl.additive_model({"day": t[:-365] % 365, "t": t[:-365]}, y[:-365], terms=terms)
        assert [len(term.knots) for term in fit.terms.values()] == [18, 18]
        assert "basis" not in fit.check().look
        errors.append(np.mean((fit({"day": t[-365:] % 365, "t": t[-365:]}) - y[-365:]) ** 2))
    assert np.sqrt(np.mean(errors)) < 1.5 * 4  # No forecast can beat the noise's s.d. of 4.


def test_a_long_series_without_a_trend_seldom_has_one():
    rng, t, found = np.random.default_rng(0), np.arange(3000), []
    for _ in range(20):
        u = rng.random(3000)
        fit = sl.additive_model({"t": t, "u": u}, np.sin(5 * u) + correlated(rng, 3000))
        trend, other = fit.terms.values()
        truth = np.sin(5 * GRID) - np.sin(5 * u).mean()
        held = holds(trend.interval(t), 0).mean(), holds(other.interval(GRID), truth).mean()
        found.append([trend.p_value > 0.05, *held])
    # At a true rate of 5%, more than three in twenty have a chance of 2%.
    assert (np.mean(found, axis=0) >= [0.85, 0.9, 0.9]).all()


def test_the_band_allows_for_what_too_few_knots_leave():
    jobless = sl.datasets.unemployment()["unemployed_thousands"]
    fit = sl.penalized_spline(np.arange(len(jobless)), jobless, 36)
    assert "correlated" in str(fit)
    assert "correlation" in fit.check().look


@pytest.mark.parametrize("power", [1, 2], ids=["wave", "chirp"])
def test_a_signal_too_fast_for_the_first_knots_is_not_taken_for_noise(power):
    rng = np.random.default_rng(0)
    for _ in range(15):
        x = rng.random(rng.integers(500, 2000))
        truth = np.sin(rng.uniform(50, 130) * x**power)
        assert np.std(model(x, rng.normal(truth, 0.3)).fitted - truth) < 0.2


def test_knots_still_grow_for_a_cycle_in_correlated_noise():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 3000)
    fit = sl.penalized_spline(x, 4 * np.sin(200 * x) + correlated(rng, 3000))
    assert np.std(fit(x) - 4 * np.sin(200 * x)) < 1


def test_the_summary_and_the_plot_give_both_readings():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 300)
    truth = slow_signal(rng)(x)
    fit = sl.smoothing_spline(x, y := truth + correlated(rng, 300, 0.8))
    assert f'signal, df {fit.df:.1f}: noise="classical"' in str(fit)
    assert "slow_reading" in str(fit) and 'noise="ar1"' in str(fit)
    slow = fit.slow_reading(x)
    assert np.std(slow - sl.smoothing_spline(x, y, noise="ar1")(x)) < 0.2 * np.std(slow - fit(x))
    plt = pytest.importorskip("matplotlib.pyplot")
    plt.switch_backend("agg")
    at, drawn = fit.plot().lines[-1].get_data()
    plt.close("all")
    assert_allclose(drawn, fit.slow_reading(at))


def test_ar1_is_the_same_for_a_curve_and_a_model():
    rng = np.random.default_rng(0)
    for _ in range(8):
        x = rng.random(60)
        y = np.sin(5 * x) + correlated(rng, 60, 0.4)[x.argsort().argsort()]
        curve, whole = (fit_to(x, y, noise="ar1") for fit_to in (sl.penalized_spline, model))
        assert (whole.time, whole.rho) == ("x", pytest.approx(curve.rho, abs=0.03))


@pytest.mark.parametrize("fit_to", [sl.smoothing_spline, model])
def test_ar1_through_every_point_still_has_a_band_and_says_so(fit_to):
    y = np.convolve(np.random.default_rng(0).normal(size=68), np.hanning(9), "valid").cumsum()
    fit = fit_to(x := np.arange(60.0), y, noise="ar1")
    assert fit.df > 59
    assert "rho is not determined" in str(fit)
    assert fit.standard_error({"x": x} if fit_to is model else x).min() > 1e-3 * np.diff(y, 2).std()


def test_a_table_sorted_by_its_outcome_shows_no_correlation():
    rng = np.random.default_rng(0)
    u, v = rng.random((2, 200))
    y = rng.normal(u)
    for order in y.argsort(), np.roll(y.argsort(), 60):
        checks = sl.additive_model({"u": u[order], "v": v[order]}, y[order]).check()
        assert "correlation" not in checks.look


def test_checks_advise_only_what_the_fit_can_take_and_repeat_its_figures():
    rng, group = np.random.default_rng(0), np.arange(300) % 5
    table, noise = {"u": rng.random(300), "group": group}, correlated(rng, 300)
    terms = [sl.smooth("u"), sl.random_effect("group")]
    counts = sl.additive_model(
        table, rng.poisson(np.exp(3 + noise / 3)), terms=terms, family="poisson"
    )
    finding = counts.check()["correlation"].finding
    assert "the row order" in finding and "ar1" not in finding and "random_effect" not in finding
    fit = sl.additive_model(
        {"u": table["u"], "v": rng.random(300)}, rng.normal(0, 0.1 + table["u"])
    )
    assert fit.check()["spread"].finding.split("s.d. ")[1].split(";")[0] in str(fit)
