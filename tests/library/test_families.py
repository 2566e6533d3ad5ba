"""Overdispersion, separation, the default basis and prediction, for one x and for several."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

import splinelib as sl
from splinelib.families import Binomial, NegativeBinomial, Poisson
from splinelib.families.base import NewRows
from splinelib.selection import laplace

pytestmark = pytest.mark.filterwarnings("error")
fitters = pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])


def clumped(rng, mean, theta):
    return rng.negative_binomial(theta, theta / (theta + mean))


def simulate(fitter, family, curve, draw, n=200, samples=50, **options):
    """For each sample, the true means and the fit."""
    for seed in range(samples):
        rng = np.random.default_rng(seed)
        x = rng.random(n)
        mean = (expit if family == "binomial" else np.exp)(curve(x))
        yield x, mean, fitter(x, draw(rng, mean), family=family, **options)


def coverage(fits):
    bands = [(fit.interval(x), mean) for x, mean, fit in fits]
    return np.mean([(low < mean) & (mean < high) for (low, high), mean in bands])


def wave(x):
    return np.sin(7 * x)


@fitters
@pytest.mark.parametrize(
    ("family", "curve", "draw", "options"),
    [
        ("poisson", lambda x: 5.3 + wave(x) / 2, lambda rng, mean: clumped(rng, mean, 10), {}),
        ("poisson", lambda x: wave(x) - 0.5, lambda rng, mean: clumped(rng, mean, 0.5), {}),
        (
            "binomial",
            wave,
            lambda rng, p: rng.binomial(50, rng.beta(10 * p, 10 - 10 * p)) / 50,
            {"weights": np.full(200, 50)},
        ),
    ],
    ids=["large counts", "small counts", "shares"],
)
def test_lambda_and_the_band_allow_for_overdispersion(fitter, family, curve, draw, options):
    fits = list(simulate(fitter, family, curve, draw, **options))
    assert 0.9 < coverage(fits) < 0.98
    assert np.mean([fit.df for *_, fit in fits]) < 11
    assert "variance; λ and the band allow for it" in str(fits[0][2])


@fitters
def test_bands_hold_at_a_peak_where_the_dispersion_is_greatest(fitter):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 250)
    mean = 2 + 400 * np.exp(-(((x - 0.5) / 0.15) ** 2))
    at, truth, held = x[mean > 250], mean[mean > 250], []
    for _ in range(40):
        fit, new = fitter(x, clumped(rng, mean, 10), family="poisson"), clumped(rng, truth, 10)
        (low, high), (least, most) = fit.interval(at), fit.interval(at, kind="prediction")
        held.append([(low < truth) & (truth < high), (least <= new) & (new <= most)])
    # One dispersion for all the rows gives about 0.81 and 0.76.
    assert_allclose(np.mean(held, axis=(0, 2)), 0.95, atol=0.035)
    assert "dispersion changes with the mean" in str(fit)


@fitters
def test_a_fast_signal_is_not_taken_for_overdispersion(fitter):
    x = np.linspace(0, 1, 30)
    mean = np.exp(6 + np.sin(25 * x))
    fit = fitter(x, np.random.default_rng(0).poisson(mean), family="poisson")
    assert_allclose(fit.fitted, mean, rtol=0.2)


@fitters
@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_ten_overdispersed_counts_get_a_fair_band(fitter, family):
    curve, draw = lambda x: 5 + 0.4 * np.sin(5 * x), lambda rng, mean: clumped(rng, mean, 10)
    assert coverage(simulate(fitter, family, curve, draw, n=10)) > 0.88


@fitters
def test_clean_counts_keep_their_band(fitter):
    auto, classical = (
        list(
            simulate(
                fitter, "poisson", lambda x: 1 + wave(x), np.random.Generator.poisson, noise=noise
            )
        )
        for noise in ("auto", "classical")
    )
    widths = [
        np.mean([np.ptp(fit.interval(x), axis=0) for x, _, fit in fits])
        for fits in (auto, classical)
    ]
    assert 0.93 < coverage(auto) < 0.98
    assert widths[0] < 1.05 * widths[1]


@fitters
def test_a_simultaneous_band_has_room_for_a_bend_that_reml_shrinks_away(fitter):
    def share_held(**options):
        held = []
        for x, mean, fit in simulate(*faint, **options):
            low, high = fit.interval(x[::5], kind="simultaneous")
            held.append(((low < mean[::5]) & (mean[::5] < high)).all())
        return np.mean(held)

    faint = fitter, "poisson", lambda x: 1 + 0.15 * np.sin(6 * x), np.random.Generator.poisson
    assert share_held(noise="classical") < 0.9 < share_held()


@fitters
@pytest.mark.parametrize("family", ["poisson", "binomial"])
def test_weights_that_count_equal_rows_are_no_overdispersion(fitter, family):
    rng = np.random.default_rng(0)
    x = rng.integers(12, size=3000)
    y = rng.poisson(np.exp(wave(x / 12))) if family == "poisson" else rng.random(3000) < x / 15
    (distinct_x, distinct_y), repeats = np.unique([x, y], axis=1, return_counts=True)
    fit = fitter(distinct_x, distinct_y, weights=repeats, family=family, lam=2)
    assert fit._dispersion == 1
    assert_allclose(fit(x), fitter(x, y, family=family, lam=2).fitted, rtol=1e-6)


@fitters
def test_theta_is_recovered_and_poisson_counts_are_its_limit(fitter):
    rng = np.random.default_rng(0)
    x, exposure = rng.random(2000), rng.uniform(1, 9, 2000)
    mean, options = exposure * np.exp(wave(x)), {"exposure": exposure, "knots": 10}
    fit = fitter(x, clumped(rng, mean, 3), family="negative_binomial", **options)
    assert fit.theta == pytest.approx(3, rel=0.15)
    even = rng.binomial(60, mean / 60)  # These vary less than Poisson counts.
    limit, poisson = (
        fitter(x, even, family=f, noise="classical", **options)
        for f in ("negative_binomial", "poisson")
    )
    assert limit.theta > 1e5
    assert_allclose(limit.fitted, poisson.fitted, rtol=1e-4)


@pytest.mark.parametrize("theta", [0.05, 0.6, 3, 40])
def test_theta_is_found_from_any_distance(theta):
    rng = np.random.default_rng(0)
    table = {"x": rng.random(30_000), "id": rng.integers(300, size=30_000)}
    y = clumped(rng, np.exp(2 + wave(table["x"]) + rng.normal(0, 0.7, 300)[table["id"]]), theta)
    terms = [sl.smooth("x"), sl.random_effect("id")]
    fit = sl.additive_model(table, y, terms=terms, family="negative_binomial")
    assert fit.theta == pytest.approx(theta, rel=0.1)


@pytest.mark.parametrize("options", [{"df": 5}, {"shape": "convex"}, {"period": 0.9}], ids=str)
def test_negative_binomial_df_is_the_sum_of_the_leverages(options):
    rng = np.random.default_rng(0)
    x = rng.random(300)
    y = clumped(rng, np.exp(1 + wave(x)), 3)
    fit = sl.penalized_spline(x, y, family="negative_binomial", **options)
    assert_allclose([fit.leverage.sum(), options.get("df", fit.df)], fit.df, rtol=1e-5)


@fitters
@pytest.mark.parametrize("n", [500, 5000])
def test_two_distant_clusters_are_not_separated(fitter, n):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        u = rng.random(n)
        x, mean = u + 100 * (rng.random(n) < 0.5), 20 * np.exp(np.sin(6 * u))
        y = rng.poisson(mean)
        assert np.std(fitter(x, y, family="poisson").fitted / mean) < 0.06
    df = fitter(x, y, family="poisson", df=6).df
    assert df == pytest.approx(6 + (fitter is sl.additive_model), abs=1e-4)


@fitters
def test_separation_is_refused_at_every_size(fitter):
    for n in [*range(4, 70, 2), 51, 200, 3000, 30_000]:
        x = np.linspace(0, 1, n)
        with pytest.raises(ValueError, match="separates the 0s from the 1s.*No λ"):
            fitter(x, x > 0.5, family="binomial")


def test_outcomes_that_only_bends_separate_are_fitted_alike_in_any_row_order():
    columns = "442340542422123", "323323141412213", "443333332211232", "524322233253332"
    X, y = np.array([list(column) for column in columns], float).T, np.zeros(15)
    y[[1, 5, 6, 11, 14]] = 1
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(15)
        fit = sl.additive_model(X[order], y[order], family="binomial")
        assert_allclose(fit(X), y, atol=1e-3)


@pytest.mark.parametrize("seed", [209, 785, 1077, 1613, 1991, 2071])
def test_a_wild_step_close_to_separation_is_taken_back_without_a_warning(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(12, 22)
    X, y = rng.normal(size=(n, 4)).round(), rng.permutation(np.arange(n) % 3 == 0)
    fit = sl.additive_model(X, y, family="binomial")
    low, high = fit.interval(X)
    assert (low <= fit(X)).all() and (fit(X) <= high).all()
    assert 1 <= fit.df <= n and "Binomial additive model" in str(fit)


@pytest.mark.parametrize("family", ["poisson", "binomial", "negative_binomial"])
def test_a_level_without_events_is_named_and_fits_as_a_random_effect(family):
    rng = np.random.default_rng(0)
    table = {"x": rng.random(200), "site": rng.choice(list("abcde"), 200)}
    y = (rng.random(200) < 0.4) & (table["site"] != "c")
    with pytest.raises(ValueError, match=r"converge: X\['site'\] separates.*random_effect"):
        sl.additive_model(table, y, family=family)
    fit = sl.additive_model(table, y, family=family, terms=[sl.random_effect("site")])
    assert 0 < fit({"site": "c"}) < 0.15


@pytest.mark.parametrize("cycles", [10, 40])
def test_the_default_basis_does_not_decide_the_answer(cycles):
    rng = np.random.default_rng(0)
    x, other = rng.random((2, 2000))
    truth = np.sin(2 * np.pi * cycles * x)
    y = rng.normal(truth, 0.3)
    best = np.std(sl.smoothing_spline(x, y).fitted - truth)
    assert np.std(sl.additive_model({"x": x, "other": other}, y).fitted - truth) < 1.5 * best
    y = rng.poisson(np.exp(2 + truth))
    best = np.std(np.log(sl.penalized_spline(x, y, 300, family="poisson").fitted) - truth)
    for fitter in sl.penalized_spline, sl.additive_model:
        assert np.std(np.log(fitter(x, y, family="poisson").fitted) - truth) < 1.5 * best


@fitters
def test_the_summary_says_when_the_cap_on_knots_is_met(fitter):
    x = np.linspace(0, 1, 5000)
    y = np.random.default_rng(0).poisson(np.exp(2 + np.sin(2 * np.pi * 400 * x)))
    assert "the cap on default knots was met" in str(fitter(x, y, family="poisson"))


@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial"])
def test_the_shortcuts_for_many_rows_barely_move_the_fit(monkeypatch, family):
    rng = np.random.default_rng(0)
    X = rng.random((30_000, 2))
    eta = wave(X[:, 0]) + X[:, 1] ** 2
    y = rng.random(30_000) < expit(eta) if family == "binomial" else clumped(rng, np.exp(eta), 5)
    fit = sl.additive_model(X, y, family=family)
    monkeypatch.setattr(laplace, "MANY_ROWS", np.inf)
    full = sl.additive_model(X, y, family=family)
    assert (np.abs(fit(X[:99]) - full(X[:99])) < 0.02 * full.standard_error(X[:99])).all()


@pytest.mark.parametrize("mean", [0.01, 3, 70, 900, 1e5])
def test_prediction_limits_are_the_familys_quantiles_if_the_mean_is_known(mean):
    eta, none, one, tails = np.log([mean]), np.zeros(1), np.ones(1), [0.05, 0.95]
    for family, size, eta_, expected in [
        (Poisson(), one, eta, stats.poisson(mean).ppf(tails)),
        (NegativeBinomial(4), one, eta, stats.nbinom(4, 4 / (4 + mean)).ppf(tails)),
        (
            Binomial(),
            np.ceil([4 * mean]),
            -one,
            stats.binom(np.ceil(4 * mean), expit(-1)).ppf(tails),
        ),
    ]:
        limits = np.ravel(family.prediction_limits(NewRows(eta_, none, size), 0.9)) * size
        # Counts too large to sum over are approximated.
        assert_allclose(limits, expected, rtol=1e-12 if mean < 1000 else 5e-3)


@fitters
@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("poisson", lambda rng, mean: rng.poisson(20 * mean)),
        ("poisson", lambda rng, mean: clumped(rng, 20 * mean, 8)),
        ("negative_binomial", lambda rng, mean: clumped(rng, 20 * mean, 8)),
        ("binomial", lambda rng, p: rng.binomial(20, rng.beta(20 * p, 20 - 20 * p)) / 20),
    ],
)
def test_prediction_intervals_cover(fitter, family, draw):
    sizes, rng, covered = np.full(100, 20), np.random.default_rng(99), []
    options = {"weights" if family == "binomial" else "exposure": sizes}
    for x, mean, fit in simulate(fitter, family, wave, draw, 100, 20, **options):
        (low, high), new = fit.prediction_interval(x, size=20), draw(rng, mean)
        covered.append((low <= new) & (new <= high))
    assert 0.92 < np.mean(covered) < 0.98


def test_deviance_likelihood_and_refit_follow_their_definitions():
    rng = np.random.default_rng(0)
    x, trials = rng.random(80), rng.integers(1, 9, 80)
    y = clumped(rng, 5 * np.exp(wave(x)), 3)
    fit = sl.additive_model(x, y, family="negative_binomial")
    expected = stats.nbinom.logpmf(y, fit.theta, fit.theta / (fit.theta + fit.fitted)).sum()
    assert fit.log_likelihood == pytest.approx(expected)
    y = rng.binomial(trials, expit(wave(x)))
    fit = sl.additive_model(x, y / trials, weights=trials, family="binomial", lam=0.1)
    assert fit.log_likelihood == pytest.approx(stats.binom.logpmf(y, trials, fit.fitted).sum())
    saturated = stats.binom.logpmf(y, trials, y / trials).sum()
    assert fit._deviance == pytest.approx(2 * (saturated - fit.log_likelihood))


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_on_clean_data_room_for_faint_bends_costs_under_a_quarter(family):
    rng, ratios = np.random.default_rng(0), []
    for _ in range(20):
        X = rng.random((300, 3))
        eta = np.sin(6 * X[:, 0]) + X[:, 1]
        y = rng.normal(eta) if family == "gaussian" else rng.poisson(np.exp(eta))
        fits = (sl.additive_model(X, y, family=family, noise=n) for n in ("auto", "classical"))
        default, classical = (np.diff(fit.interval(X), axis=0).mean() for fit in fits)
        ratios.append(default / classical)
    assert np.mean(ratios) < 1.25


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_sparse_groups_get_neither_spikes_nor_boundless_bands(family):
    held = []
    for seed in 2, 32, 88, 108, 352, 386:  # In each, a group's few events follow a run of zeros.
        rng = np.random.default_rng(seed)
        table = {"x": rng.random(45), "g": np.repeat(list("abc"), 15)}
        mean = np.exp(4 * table["x"] - 3)
        y = rng.poisson(mean)
        fit = sl.additive_model(table, y, terms=[sl.smooth("x", by="g")], family=family)
        low, high = fit.interval(table)
        assert fit.lam.min() > 1e-6
        top, theta = high[y == 0].max(), fit.theta or 1e8
        assert stats.nbinom.pmf(0, theta, theta / (theta + top)) > 1e-4  # That zero was possible.
        held.append((low < mean) & (mean < high))
    assert np.mean(held) > 0.9


@fitters
@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_a_run_of_zeros_bounds_the_band_as_one_zero_would(fitter, family):
    x = np.linspace(0, 1, 100)
    y = clumped(np.random.default_rng(0), 50 * np.exp(-300 * (x - 0.4) ** 2), 20)
    fit = fitter(x, y, family=family, noise="classical")
    top, theta = fit.interval(1.0)[1], fit.theta or 1e8
    deviance = -2 * stats.nbinom.logpmf(0, theta, theta / (theta + top))
    assert deviance == pytest.approx(stats.chi2.ppf(0.95, 1), rel=0.01)
