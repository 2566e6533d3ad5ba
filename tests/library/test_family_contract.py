"""What every `Family` promises, and that the engine asks for nothing more."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.genmod import families as statsmodels_families
from statsmodels.genmod.generalized_linear_model import GLM

import splinelib as sl
from splinelib.families import FAMILIES, family_named
from splinelib.families.base import NewRows
from splinelib.families.response import Response
from splinelib.inputs.data import check_data
from splinelib.sklearn import AdditiveRegressor
from tests.library.toy_family import InverseGaussian, PowerVariance, Tweedie, inverse_gaussian

pytestmark = pytest.mark.filterwarnings("error")

TOY = InverseGaussian()
# For each family, SciPy's distribution of y for a weight of 1, from μ, φ and θ.
REFERENCES = {
    "gaussian": lambda mean, phi, theta: stats.norm(mean, np.sqrt(phi)),
    "poisson": lambda mean, phi, theta: stats.poisson(mean),
    "binomial": lambda mean, phi, theta: stats.bernoulli(mean),
    "negative_binomial": lambda mean, phi, theta: stats.nbinom(theta, theta / (theta + mean)),
    "gamma": lambda mean, phi, theta: stats.gamma(1 / phi, scale=mean * phi),
    "tweedie": Tweedie,
    "beta": lambda mean, phi, theta: stats.beta(theta * mean, theta * (1 - mean)),
    TOY.name: lambda mean, phi, theta: inverse_gaussian(mean, phi),
}
INTEGRATED = ("gamma", "tweedie", "beta")  # Their quantiles come from `families/densities.py`.
ETA, ONES, STEP = np.linspace(-1.5, 2, 40), np.ones(40), 1e-5
WEIGHTS = np.linspace(0.5, 3, 40)


@pytest.fixture(params=[*FAMILIES.values(), TOY], ids=lambda family: family.name)
def family(request):
    return request.param if request.param.theta is None else request.param.with_theta(1.6)


def phi_of(family):
    return 0.3 if family.has_scale else 1.0


def reference(family, eta, phi=None):
    return REFERENCES[family.name](family.mean(eta), phi or phi_of(family), family.theta)


def draw(family, eta, seed=0):
    return 1.0 * reference(family, eta).rvs(random_state=seed)


def slope(function, eta):
    """By central differences, which are good to about 1e-9."""
    return (function(eta + STEP) - function(eta - STEP)) / (2 * STEP)


def log_density(distribution, y):
    return (getattr(distribution, "logpmf", None) or distribution.logpdf)(y)


def test_the_mean_and_variance_are_the_distributions(family):
    assert_allclose(family.mean(ETA), reference(family, ETA).mean())
    assert_allclose(phi_of(family) * family.variance(ETA), reference(family, ETA).var())
    assert_allclose(family.mean_slope(ETA), slope(family.mean, ETA), rtol=1e-7)


def test_the_deviance_is_twice_the_loss_in_log_likelihood(family):
    y = draw(family, ETA)
    here, there = (log_density(reference(family, eta), y) for eta in (ETA, ETA + 1))
    rise = family.deviances(ETA + 1, y) - family.deviances(ETA, y)
    assert_allclose(rise / phi_of(family), 2 * (here - there), atol=1e-10)
    # The deviance is 0 where the score is, which is where the working residual is.
    best = np.log(y / (1 - y)) if family.name == "beta" else ETA
    matched = y if family.name == "beta" else family.mean(ETA)
    for _ in range(200):
        best = best + family.working(best, matched, ONES)[0].clip(-1, 1)
    assert_allclose(family.deviances(best, matched), 0, atol=1e-12)
    residuals = family.deviance_residuals(ETA, y, WEIGHTS)
    assert_allclose(residuals**2, WEIGHTS * family.deviances(ETA, y))
    assert (residuals * family.working(ETA, y, ONES)[0] >= 0).all()


def test_the_log_likelihood_has_all_its_constants(family):
    y = draw(family, ETA)
    phi = family.deviances(ETA, y).mean() if family.has_scale else 1.0
    expected = log_density(reference(family, ETA, phi), y).sum()
    assert family.log_likelihood(ETA, y, ONES, phi) == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_the_expansion_is_that_of_the_deviance(family, weights):
    y, w = draw(family, ETA), ONES if weights is None else weights
    here, there = family.expand(ETA, y, weights), family.expand(ETA + 1, y, weights)
    rise = w @ (family.deviances(ETA + 1, y) - family.deviances(ETA, y))
    assert there.value - here.value == pytest.approx(rise)
    assert_allclose(-2 * here.scores, w * slope(lambda e: family.deviances(e, y), ETA), atol=1e-6)
    observed = -slope(lambda eta: family.expand(eta, y, weights).scores, ETA)
    is_fishers = np.allclose(here.information, w * family.expected_information(ETA))
    assert is_fishers or (not family.is_canonical and np.allclose(here.information, observed))
    assert (here.information > 0).all()
    expected = slope(lambda eta: np.log(family.expand(eta, y, weights).information), ETA)
    assert_allclose(family.information_slope(ETA, y), expected, atol=1e-7)


def test_working_residuals_and_weights_give_the_scores(family):
    y = draw(family, ETA)
    residuals, weights = family.working(ETA, y, WEIGHTS)
    assert_allclose(weights, WEIGHTS * family.expected_information(ETA))
    if family.name != "beta":  # Its score is not linear in y.
        assert_allclose(weights, WEIGHTS * family.mean_slope(ETA) ** 2 / family.variance(ETA))
    assert_allclose(residuals * weights, family.expand(ETA, y, WEIGHTS).scores)


def test_the_null_model_is_the_best_constant(family):
    y = draw(family, ETA)
    response = Response(y, WEIGHTS, ETA / 3 if family.takes_exposure else None)
    start = family.null_eta(response)
    assert WEIGHTS @ family.mean(response.at(start)) == pytest.approx(WEIGHTS @ y)
    grid = start + np.linspace(-0.5, 0.5, 501)
    least = min(WEIGHTS @ family.deviances(response.at(eta), y) for eta in grid)
    assert least - 1e-3 < family.null_deviance(response) <= least + 1e-10


def test_the_normalizer_completes_the_likelihood_of_theta(family):
    y, phi, gaps = draw(family, ETA), phi_of(family), []
    for other in (
        [family]
        if family.theta is None
        else map(family.with_theta, np.clip([0.1, 1.4, 4, 1e3], *family.theta_range))
    ):
        score = other.expand(ETA, y, None).value / phi + other.normalizer(Response(y), phi)
        gaps.append(score + 2 * other.log_likelihood(ETA, y, ONES, phi))
    # The Tweedie's normalizer pools nearly equal y. The others are exact.
    assert_allclose(gaps, gaps[0], atol=0.01 * (family.name == "tweedie"))
    assert family.theta in (None, 1.6)  # `with_theta` made copies.


def test_the_dispersion_is_recovered(family):
    eta = np.linspace(-1, 1, 20_000)
    found = family.dispersion(Response(draw(family, eta)), eta, 0.0)
    assert found.factor == pytest.approx(phi_of(family), rel=0.05)


@pytest.mark.parametrize("family", [f for f in FAMILIES.values() if f.tallies(Response(ONES))])
def test_tallies_have_the_likelihood_of_the_rows(family):
    y = draw(family, ETA)
    response = Response(y, np.rint(2 * WEIGHTS))
    tallies = family.tallies(response)
    value = sum(family.expand(ETA, y * ONES, weights).value for y, weights in tallies.outcomes)
    value -= 0 if tallies.events is None else 2 * tallies.events @ ETA
    assert value == pytest.approx(family.expand(ETA, y, response.weights).value)


def test_prediction_limits_are_quantiles_that_widen_with_the_error(family):
    known, uncertain = (
        family.prediction_limits(NewRows(ETA, error * ONES, ONES, phi_of(family)), 0.9)
        for error in (0, 0.5)
    )
    rtol = 1e-4 if family.name in INTEGRATED else 1e-7
    assert_allclose(known, reference(family, ETA).ppf([[0.05], [0.95]]), rtol)
    assert (np.diff(uncertain, axis=0) >= np.diff(known, axis=0)).all()


@pytest.mark.parametrize("family", FAMILIES.values(), indirect=True, ids=FAMILIES)
def test_the_probabilities_are_the_distributions(family):
    y, law = draw(family, ETA), reference(family, ETA)
    expected = law.cdf(np.nextafter(y, -np.inf)) * (y != 0), law.cdf(y)
    assert_allclose(family.probabilities(ETA, y, ONES, phi_of(family)), expected, atol=1e-6)


def test_the_support_is_the_distributions(family):
    y = draw(family, ETA)
    family.check_support(check_data(ETA, y, None, "raise"))
    low, high = reference(family, ETA[:1]).support()
    for outside in filter(np.isfinite, np.ravel([low - 1, high + 1])):
        with pytest.raises(ValueError, match="y has 1 .* at position 40"):
            family.check_support(check_data(range(41), [*y, outside], None, "raise"))


@pytest.mark.parametrize("name", FAMILIES)
def test_a_name_and_a_theta_restore_a_family(name):
    theta = FAMILIES[name].theta and 7.0
    assert (family_named(name, theta).name, family_named(name, theta).theta) == (name, theta)


def test_the_engine_never_asks_which_family_it_holds():
    names = "|".join(FAMILIES)
    classes = "|".join(type(family).__name__ for family in FAMILIES.values())
    asks = re.compile(rf'(==|!=| in) \(?"({names})"|isinstance\(.*\b({classes})\b| is (not )?LOG')
    files = Path(sl.__file__).parent.rglob("*.py")
    assert [path.name for path in files if asks.search(path.read_text("utf-8"))] == []


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(FAMILIES, TOY.name, TOY)
    return TOY.name


def amounts(seed, n=300):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    mean = np.exp(np.sin(6 * x) / 2)
    return x, mean, inverse_gaussian(mean, 0.1).rvs(random_state=rng)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.DomainWarning")
def test_a_family_from_outside_agrees_with_statsmodels(toy):
    x, _, y = amounts(0)
    weights = 1 + x
    fit = sl.additive_model(x, y, terms=[sl.linear(0)], family=toy, weights=weights)
    theirs = statsmodels_families.InverseGaussian(statsmodels_families.links.Log())
    glm = GLM(y, np.column_stack([x**0, x]), theirs, var_weights=weights).fit(tol=1e-12)
    assert_allclose(fit.fitted, glm.fittedvalues, rtol=1e-6)
    assert fit.dispersion == pytest.approx(glm.scale, rel=1e-6)
    assert fit.deviance_explained == pytest.approx(1 - glm.deviance / glm.null_deviance)
    likeliest = theirs.loglike(y, glm.fittedvalues, weights, scale=glm.deviance / len(y))
    assert fit.aic == pytest.approx(-2 * likeliest + 2 * 3)  # two coefficients, and φ


@pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])
@pytest.mark.parametrize("noise", ["auto", "classical"])
def test_a_family_from_outside_gets_bands_and_predictions(toy, fitter, noise):
    held = []
    for seed in range(20):
        x, mean, y = amounts(seed)
        fit = fitter(x, y, family=toy, noise=noise)
        new = inverse_gaussian(mean, 0.1).rvs(random_state=1000 + seed)
        (low, high), (least, most) = fit.interval(x), fit.interval(x, kind="prediction")
        held.append([(low < mean) & (mean < high), (least < new) & (new < most)])
    assert_allclose(np.mean(held, axis=(0, 2)), 0.95, atol=0.035)


@pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])
def test_whole_amounts_of_a_family_from_outside_are_not_taken_for_counts(toy, fitter):
    x, _, y = amounts(0)
    y, weights = np.ceil(1000 * y), np.rint(1 + 3 * x)
    whole, small = (fitter(x, y / unit, family=toy, weights=weights) for unit in (1, 1000))
    for kind in "pointwise", "prediction":
        limits = np.divide(whole.interval(x, kind=kind), 1000)
        assert_allclose(limits, small.interval(x, kind=kind), rtol=1e-4)


@pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])
def test_a_power_of_the_variance_is_found_in_any_unit(monkeypatch, fitter):
    monkeypatch.setitem(FAMILIES, PowerVariance.name, PowerVariance())
    x, _, y = amounts(0, 2000)
    fit = fitter(x, y, family=PowerVariance.name)
    assert fit.theta == pytest.approx(3, abs=0.25)  # Its standard error is about 0.08.
    for unit in 1e-9, 1e9:
        other = fitter(x, y * unit, family=PowerVariance.name)
        assert_allclose([other.theta, other.df], [fit.theta, fit.df], rtol=1e-4)
        assert_allclose(np.divide(other.interval(x), unit), fit.interval(x), rtol=1e-4)


def test_a_family_from_outside_is_tested_summarized_checked_and_stored(toy):
    x, _, y = amounts(0)
    table = {"x": x, "idle": np.random.default_rng(1).random(300)}
    fit = sl.additive_model(table, y, family=toy)
    assert fit.terms["x"].p_value < 0.001 < 0.05 < fit.terms["idle"].p_value
    assert "Inverse Gaussian additive model" in str(fit)
    assert "the family's dispersion is estimated" in str(fit.check())
    assert_allclose(pickle.loads(pickle.dumps(fit)).interval(table), fit.interval(table))
    X = np.column_stack(list(table.values()))
    assert_allclose(AdditiveRegressor(family=toy).fit(X, y).predict(X), fit.fitted)
    with pytest.raises(ValueError, match="takes positive amounts"):
        sl.additive_model(table, -y, family=toy)
