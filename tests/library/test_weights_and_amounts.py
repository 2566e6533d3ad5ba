"""Sampling weights, amounts and shares: no unit or scale may decide a fit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

import splinelib as sl
from splinelib.sklearn import AdditiveClassifier

pytestmark = pytest.mark.filterwarnings("error")
fitters = pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])
GRID = np.linspace(0.05, 0.95, 10)


def outcomes(rng, family, eta):
    if family == "binomial":
        return rng.random(len(eta)) < expit(eta)
    return rng.poisson(np.exp(eta) * (1 if family == "poisson" else rng.gamma(3, 1 / 3, len(eta))))


@fitters
@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial"])
@pytest.mark.parametrize("decimals", [2, 9], ids=["tied x", "distinct x"])
def test_the_scale_of_survey_weights_changes_nothing(fitter, family, decimals):
    rng = np.random.default_rng(0)
    x, whole = rng.random(600).round(decimals), rng.integers(400, 1600, 600)
    y = outcomes(rng, family, np.sin(6 * x))
    first, *others = (fitter(x, y, weights=whole * c, family=family) for c in (1, 1.37e-3, 1e-9))
    assert first.df < 10
    assert first.weights.sum() == pytest.approx(whole.sum() ** 2 / (whole @ whole), rel=0.05)
    for fit in others:
        assert_allclose(fit.interval(GRID), first.interval(GRID), rtol=1e-4)


@fitters
@pytest.mark.parametrize("weight", [0.01, 2.5, 1000])
def test_equal_sampling_weights_are_as_none(fitter, weight):
    rng = np.random.default_rng(0)
    x = rng.random(300)
    y = outcomes(rng, "binomial", np.sin(6 * x))
    fit, plain = (fitter(x, y, weights=w, family="binomial") for w in (np.full(300, weight), None))
    assert_allclose(fit.interval(GRID), plain.interval(GRID), rtol=1e-5)


def test_a_table_of_counts_is_its_rows_even_if_the_model_fits_badly():
    # R's Titanic, by class, sex and age, without its empty cells. The model leaves out age.
    died = [35, 17, 118, 154, 387, 670, 4, 13, 89, 3]
    lived = [5, 11, 13, 1, 13, 14, 57, 14, 75, 192, 140, 80, 76, 20]
    table = {"class": list("cc" + "abcd" * 2 + "abc" * 2 + "abcd" * 2)}
    table["sex"] = list("mf" + "mmmmffff" + "mmmfff" + "mmmmffff")
    y, counts = np.repeat([0, 1], [len(died), len(lived)]), died + lived
    fit = sl.additive_model(table, y, weights=counts, family="binomial")
    rows = {name: np.repeat(column, counts) for name, column in table.items()}
    plain = sl.additive_model(rows, np.repeat(y, counts), family="binomial")
    assert_allclose(fit.interval(table), plain.interval(table), rtol=1e-6)


@pytest.mark.parametrize("design", ["survey", "case-control"])
def test_errors_under_sampling_weights_are_near_those_of_the_sandwich(design):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 2))
    y = outcomes(rng, "binomial", 1.5 * X[:, 0] - 3)
    chances = np.where(y, 0.5, 0.04) if design == "case-control" else rng.uniform(0.02, 0.2, len(y))
    taken = rng.random(len(y)) < chances
    X, y, weights = X[taken], y[taken], 1 / chances[taken]
    terms = [sl.linear(0), sl.linear(1)]
    fit = sl.additive_model(X, y, terms=terms, weights=weights, family="binomial")
    columns = np.c_[np.ones(len(y)), X]
    robust = GLM(1.0 * y, columns, families.Binomial(), var_weights=weights).fit(cov_type="HC0")
    idle = fit.coefficients["X[:, 1]"]
    assert idle.estimate == pytest.approx(robust.params[2], abs=1e-6)
    # One design effect serves all coefficients, and the sandwich has a noise of 5% itself.
    assert idle.standard_error == pytest.approx(robust.bse[2], rel=0.15)


@pytest.mark.parametrize("whole", [False, True])
def test_class_weights_do_not_cost_a_classifier_its_ranking(whole):
    rng = np.random.default_rng(0)
    X = rng.random((12_000, 3))
    y = outcomes(rng, "binomial", np.sin(6 * X[:, 0]) - 3.4)
    weights = np.where(y[:2000], 24, 1) if whole else compute_sample_weight("balanced", y[:2000])
    fits = [AdditiveClassifier().fit(X[:2000], y[:2000], w) for w in (None, weights)]
    plain, weighted = (roc_auc_score(y[2000:], fit.decision_function(X[2000:])) for fit in fits)
    assert fits[1].models_[0].df < 12
    assert weighted > plain - 0.02


@fitters
@pytest.mark.parametrize("zeros", [False, True])
def test_the_unit_of_amounts_changes_nothing(fitter, zeros):
    rng = np.random.default_rng(0)
    x = rng.random(200)
    mean = np.exp(np.sin(6 * x))
    y = rng.gamma(rng.poisson(mean) if zeros else 5 * mean)
    first = fitter(x, y, family="poisson")
    assert first.df > 4
    for unit in 1e-9, 0.01, 1e6:
        fit = fitter(x, y * unit, family="poisson")
        for kind in "pointwise", "prediction":
            found = np.divide(fit.interval(GRID, kind=kind), unit)
            assert_allclose(found, first.interval(GRID, kind=kind), rtol=1e-4)


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("poisson", lambda rng, p: rng.poisson(30 * p) / 100),
        ("poisson", lambda rng, p: rng.binomial(40, p)),
        ("negative_binomial", lambda rng, p: rng.poisson(30 * p) / 100),
        ("binomial", lambda rng, p: rng.beta(50 * p, 50 - 50 * p)),
    ],
    ids=["amounts", "underdispersed counts", "negative binomial amounts", "shares"],
)
def test_a_small_dispersion_counts(family, draw):
    rng = np.random.default_rng(0)
    x = rng.random(400)
    y = draw(rng, expit(1 + 0.4 * np.sin(6 * x)))
    fit = sl.additive_model(x, y, family=family)
    assert fit.terms[0].nonlinear_p_value < 1e-4
    assert fit.df > 4
    # Pearson's statistic is the textbook's estimate, and the band's is a steadier form of it.
    assert fit._dispersion == pytest.approx(fit.dispersion, rel=0.05)
    low, high = fit.interval(x, kind="prediction")
    assert np.mean((low <= y) & (y <= high)) > 0.92
    if (y % 1).any():
        assert np.mean(high - low) < 5 * fit.residuals.std()
        assert np.isnan(fit.aic)


@fitters
def test_amounts_with_no_noise_are_followed(fitter):
    x = np.random.default_rng(0).random(60)
    for y in np.exp(np.sin(6 * x)), np.full(60, 2.5):
        assert_allclose(fitter(x, y, family="poisson").fitted, y, rtol=1e-3)


@pytest.mark.parametrize("counted", [False, True])
def test_an_abundant_group_does_not_flatten_the_curve_of_a_rare_one(counted):
    rng = np.random.default_rng(0)
    table = {"day": rng.uniform(0, 365, 450), "taxon": np.arange(450) % 3}
    table["year"] = rng.integers(8, size=450)
    season = np.sin(2 * np.pi * table["day"] / 365 + table["taxon"])
    y = np.exp(1 + 3 * table["taxon"] + season) * rng.gamma(2, 0.5, 450)
    terms = [sl.smooth("day", by="taxon", period=365), sl.random_effect("year")]
    fit = sl.additive_model(table, rng.poisson(y) if counted else y, terms=terms, family="poisson")
    for taxon in range(3):
        rows = table["taxon"] == taxon
        # A flat curve would miss by 0.7.
        assert np.std(fit.terms[f"day:taxon={taxon}"](table["day"][rows]) - season[rows]) < 0.25


def weighted_sample(rng, design):
    """Only x matters. The weights depend on the outcome, or on the idle columns z and site."""
    x, z = rng.random(4000), rng.normal(size=4000)
    y = outcomes(rng, "binomial", 1.5 * np.sin(6 * x) - (0 if design == "strata" else 3.5))
    site = np.where(z > 0, rng.integers(1, 3, 4000), 0)
    chances = {"case-control": np.where(y, 0.9, 0.06), "strata": np.where(site, 0.03, 0.3)}
    taken = rng.random(4000) < chances.get(design, 0.3)
    y = y[taken]
    weights = (
        1 / chances[design][taken] if design in chances else compute_sample_weight("balanced", y)
    )
    return {"x": x[taken], "z": z[taken], "site": site[taken]}, y, weights


@pytest.mark.parametrize("design", ["balanced", "case-control", "strata"])
def test_idle_terms_stay_idle_under_weights_that_depend_on_the_data(design):
    rng, terms, p_values = (
        np.random.default_rng(0),
        [sl.smooth("x"), sl.smooth("z"), sl.factor("site")],
        [],
    )
    for _ in range(30):
        table, y, weights = weighted_sample(rng, design)
        fit = sl.additive_model(table, y, terms=terms, weights=weights, family="binomial")
        p_values.append([term.p_value for term in fit.terms.values()])
    found, *idle = np.sum(np.array(p_values) < 0.05, axis=0)
    assert found >= 27
    assert max(idle) <= 5  # At the 5% level, more has a chance of 0.003.
