"""The gamma, Tweedie and beta families, offsets, and residuals."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import splinelib as sl
from splinelib.families import family_named
from splinelib.families.response import Response
from splinelib.families.special import log_gamma, polygammas
from splinelib.sklearn import AdditiveRegressor
from tests.library.toy_family import Tweedie

pytestmark = pytest.mark.filterwarnings("error")

DRAWS = {
    "gaussian": lambda rng, eta: rng.normal(eta, 0.5),
    "poisson": lambda rng, eta: rng.poisson(np.exp(eta)),
    "binomial": lambda rng, eta: rng.binomial(1, special.expit(eta)),
    "negative_binomial": lambda rng, eta: rng.negative_binomial(3, 3 / (3 + np.exp(eta))),
    "gamma": lambda rng, eta: rng.gamma(2, np.exp(eta) / 2),
    "tweedie": lambda rng, eta: Tweedie(np.exp(eta), 1.5, 1.4).rvs(random_state=rng),
    "beta": lambda rng, eta: rng.beta(12 * special.expit(eta), 12 * special.expit(-eta)),
}
new_families = pytest.mark.parametrize("family", ["gamma", "tweedie", "beta"])
fitters = pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])


def sample(family, seed=0, n=200, offset=0.0):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    return x, np.sin(6 * x), DRAWS[family](rng, np.sin(6 * x) + offset)


def test_the_special_functions_are_scipys():
    x = np.append(np.geomspace(1e-30, 1e12, 400), [1, 2])
    assert_allclose(log_gamma(x), special.gammaln(x), rtol=1e-13, atol=1e-13)
    assert_allclose(polygammas(x), special.polygamma([[0], [1]], x), rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("power", [1.1, 1.5, 1.95])
@pytest.mark.parametrize("dispersion", [0.01, 1, 10])
def test_the_tweedie_density_is_the_sum_over_its_amounts(power, dispersion):
    mean = np.geomspace(0.1, 10, 30)
    law, family = Tweedie(mean, dispersion, power), family_named("tweedie", power)
    y, ones = law.rvs(random_state=1), np.ones(30)
    found = family.log_likelihood(np.log(mean), y, ones, dispersion)
    assert found == pytest.approx(law.logpdf(y).sum(), rel=1e-9)
    assert_allclose(
        family.probabilities(np.log(mean), y, ones, dispersion)[1], law.cdf(y), atol=1e-4
    )


@pytest.mark.parametrize("name", ["gamma", "tweedie"])
@pytest.mark.parametrize("weights", [None, np.linspace(0.2, 5, 200)], ids=["plain", "weighted"])
def test_the_likeliest_dispersion_is_a_maximum(name, weights):
    family, (_, eta, y) = family_named(name), sample(name)
    best = family.likeliest_dispersion(
        Response(y, weights), family.expand(eta, y, weights).value, 9
    )
    w = np.ones(200) if weights is None else weights
    heights = [family.log_likelihood(eta, y, w, best * factor) for factor in (0.995, 1, 1.005)]
    assert np.argmax(heights) == 1


@pytest.mark.slow
@new_families
def test_bands_and_predictions_cover_and_idle_terms_are_rarely_found(family):
    held, found = [], []
    for seed in range(400):
        (x, eta, y), rng = sample(family, seed, 120), np.random.default_rng([seed, 1])
        table = np.column_stack([x, rng.random(120)])
        fit, new = sl.additive_model(table, y, family=family), DRAWS[family](rng, eta[:10])
        (low, high), mean = fit.interval(table), fit._mean(eta)
        least, most = fit.interval(table[:10], kind="prediction")
        held.append(
            [np.mean((low < mean) & (mean < high)), np.mean((least <= new) & (new <= most))]
        )
        found.append(fit.terms[1].p_value < 0.05)
    assert_allclose(np.mean(held, axis=0), 0.955, atol=0.03)
    assert stats.binomtest(sum(found), len(found), 0.05).pvalue > 0.01


@fitters
@pytest.mark.parametrize("family", ["gamma", "tweedie"])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_a_fit_does_not_depend_on_the_unit_of_an_amount(fitter, family, unit):
    x, _, y = sample(family)
    fit, other = fitter(x, y, family=family), fitter(x, y * unit, family=family)
    assert_allclose([other.df, other.theta or 0], [fit.df, fit.theta or 0], rtol=1e-4)
    for kind in "pointwise", "prediction":
        assert_allclose(
            np.divide(other.interval(x, kind=kind), unit), fit.interval(x, kind=kind), 1e-4
        )


@fitters
@new_families
def test_a_fit_does_not_depend_on_the_scale_of_its_weights(fitter, family):
    x, _, y = sample(family)
    fit, other = (fitter(x, y, family=family, weights=unit * (0.5 + x)) for unit in (1, 1e4))
    assert_allclose(other.interval(x), fit.interval(x), rtol=1e-3)


@fitters
@pytest.mark.parametrize("seed", range(12))
def test_precise_amounts_get_a_close_fit_in_any_unit(fitter, seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.random(25))
    mean = np.exp(4 * np.sin(6 * x)) * 10.0 ** rng.integers(-9, 9)
    fit = fitter(x, rng.gamma(3e4, mean / 3e4), family="gamma")
    assert_allclose(fit.fitted, mean, rtol=0.03)  # five times the noise


@fitters
@pytest.mark.parametrize(
    ("family", "value", "advice"),
    [
        ("gamma", 0, 'position 3.*family="tweedie"'),
        ("gamma", -1, 'position 3.*family="gaussian"'),
        ("tweedie", -1, 'position 3.*family="gaussian"'),
        ("beta", 1, 'position 3.*family="binomial"'),
        ("beta", 35, "position 3.*divide percentages by 100"),
    ],
)
def test_a_y_outside_the_support_is_refused_with_a_family_that_suits(fitter, family, value, advice):
    x, _, y = sample(family)
    y[3] = value
    with pytest.raises(ValueError, match=advice):
        fitter(x, y, family=family)


@new_families
def test_a_family_is_summarized_checked_stored_and_an_estimator(family, tmp_path):
    x, _, y = sample(family)
    fit = sl.additive_model(x, y, family=family)
    assert {"gamma": "dispersion", "tweedie": "power", "beta": "precision"}[family] in str(fit)
    assert fit.check()["pattern"].verdict == fit.check()["spread"].verdict == "ok"
    fit.save(tmp_path / "fit")
    assert_allclose(sl.load(tmp_path / "fit").interval(x), fit.interval(x))
    assert_allclose(
        AdditiveRegressor(family=family).fit(x[:, None], y).predict(x[:, None]), fit.fitted
    )


def test_the_checks_see_a_spread_that_the_family_gets_wrong():
    x, eta, _ = sample("gamma", n=400)
    y = np.random.default_rng(1).normal(10 * np.exp(eta), 1)
    assert sl.additive_model(x, y, family="gamma").check()["spread"].verdict == "look"


def test_zeros_do_not_pass_for_a_changing_dispersion():
    x = np.linspace(0, 1, 300)
    law = Tweedie(np.exp(np.sin(6 * x) - 0.5), 3, 1.2)
    fits = [
        sl.additive_model(x, law.rvs(random_state=seed), family="tweedie") for seed in range(20)
    ]
    assert sum(fit.check()["spread"].verdict == "look" for fit in fits) <= 2


@pytest.mark.parametrize("family", DRAWS)
def test_quantile_residuals_are_normal_and_deviance_residuals_add_up(family):
    x, _, y = sample(family, n=2000)
    fit = sl.additive_model(x, y, family=family)
    assert stats.kstest(fit.quantile_residuals(), "norm").pvalue > 0.05
    deviance = (1 - fit.deviance_explained) * fit._family.null_deviance(Response(1.0 * y))
    assert fit.deviance_residuals @ fit.deviance_residuals == pytest.approx(deviance)


def test_quantile_residuals_show_the_wrong_family():
    x, _, y = sample("gamma", n=1000)
    assert stats.kstest(sl.additive_model(x, y).quantile_residuals(), "norm").pvalue < 1e-4
    with pytest.raises(ValueError, match="holds no counts"):
        sl.additive_model(x, y, family="poisson").quantile_residuals()


@pytest.mark.parametrize("family", DRAWS)
def test_a_constant_offset_moves_only_the_intercept(family):
    x, _, y = sample(family)
    for fitter in [sl.additive_model] + [sl.penalized_spline] * (family != "gaussian"):
        plain, moved = fitter(x, y, family=family), fitter(x, y, family=family, offset=0 * x + 40)
        assert_allclose(moved.linear_predictor(x), plain.linear_predictor(x) - 40, atol=1e-4)
        assert_allclose(moved.fitted, plain.fitted, atol=1e-4)
        assert_allclose(moved(x, offset=40), moved.fitted)
        assert_allclose(moved.standard_error(x, offset=40), plain.standard_error(x), rtol=1e-3)
        assert moved.aic == pytest.approx(plain.aic, abs=0.01)
        for kind in "pointwise", "simultaneous", "prediction":
            expected = plain.interval(x, kind=kind)
            assert_allclose(moved.interval(x, kind=kind, offset=40), expected, 1e-3, 1e-3)


@pytest.mark.parametrize("family", DRAWS)
def test_a_varying_offset_is_taken_out_of_the_curve(family):
    offset = np.random.default_rng(1).normal(size=3000)
    x, eta, y = sample(family, n=3000, offset=offset)
    fit = sl.additive_model({"x": x, "known": offset}, y, family=family, offset="known")
    assert np.sqrt(np.mean((fit.linear_predictor(x) - eta) ** 2)) < 0.15
    assert_allclose(fit({"x": x, "known": offset}, offset="known"), fit.fitted)
    if family != "gaussian":
        curve = sl.penalized_spline(x, y, family=family, offset=offset)
        assert np.std(curve.linear_predictor(x) - fit.linear_predictor(x)) < 0.02


@fitters
@pytest.mark.parametrize("family", ["poisson", "gamma", "tweedie"])
def test_a_prediction_takes_its_own_exposure(fitter, family):
    exposure = np.random.default_rng(1).uniform(1, 9, 200)
    x, _, y = sample(family, offset=np.log(exposure))
    fit = fitter(x, y, family=family, exposure=exposure)
    assert_allclose(fitter(x, y, family=family, offset=np.log(exposure)).fitted, fit.fitted)
    assert_allclose(fit(x, exposure=exposure), fit.fitted)
    assert_allclose(fit.interval(x, exposure=3), np.multiply(3, fit.interval(x)))
    assert_allclose(
        fit.interval(x, kind="prediction", exposure=3), fit.prediction_interval(x, size=3)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, y: sl.penalized_spline(x, y, offset=x), "subtract it from y"),
        (
            lambda x, y: sl.additive_model(x, y, family="gamma", offset=1e3 + x),
            "give its logarithm",
        ),
        (lambda x, y: sl.additive_model(x, y)(x, exposure=2), "exposure is only for"),
        (lambda x, y: sl.additive_model(x, y)(x, offset=[1, 2]), "one for each point"),
        (lambda x, y: sl.additive_model(x, y)(x, offset="t"), "no such column"),
        (lambda x, y: sl.additive_model(x, y, family="gamma")(x, exposure=0), "non-positive"),
        (lambda x, y: sl.penalized_spline(x, y, family="gamma")(x, 1, offset=1), "give neither"),
    ],
)
def test_a_bad_offset_or_exposure_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(*sample("gamma")[::2])
