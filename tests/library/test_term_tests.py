"""An additive model's p-values, measures of fit and plots."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

import splinelib as sl

TERMS = [sl.smooth("x"), sl.smooth("line"), sl.smooth("null"), sl.factor("arm")]


def sample(rng, n=150, groups=10):
    x = rng.random(n)
    table = {"x": x, "line": rng.random(n), "null": (x + rng.random(n)) / 2}
    table |= {"arm": rng.choice(list("abc"), n), "id": np.arange(n) % groups}
    return table, np.sin(6 * x) + table["line"]


def assert_uniform(p_values):
    """Rejections at the 5% level are within the binomial range for a rate of 3% to 7%."""
    rejected, count = int(np.sum(np.array(p_values) < 0.05)), len(p_values)
    assert stats.binom.ppf(0.01, count, 0.03) <= rejected <= stats.binom.ppf(0.99, count, 0.07)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_null_terms_are_rejected_about_one_time_in_twenty(family):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        table, eta = sample(rng, int(rng.integers(60, 300)))
        y = rng.normal(eta, 0.5) if family == "gaussian" else rng.poisson(np.exp(eta))
        terms = sl.additive_model(table, y, terms=TERMS, family=family).terms
        found += [terms["null"].p_value, terms["line"].nonlinear_p_value, terms["arm"].p_value]
    assert_uniform(found)


@pytest.mark.parametrize("groups", [10, 75])
def test_null_random_effects(groups):
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        table, _ = sample(rng, groups=groups)
        terms = [sl.linear("x"), sl.random_effect("id")]
        found.append(
            sl.additive_model(table, rng.normal(size=150), terms=terms).terms["id"].p_value
        )
    assert_uniform(found)


@pytest.mark.parametrize("groups", [10, 75])
def test_a_balanced_random_effect_has_the_p_value_of_an_analysis_of_variance(groups):
    rng, ids = np.random.default_rng(1), np.arange(150) % groups
    y = rng.normal(rng.normal(0, 0.35, groups)[ids])
    fit = sl.additive_model({"id": ids}, y, terms=[sl.random_effect("id")], noise="classical")
    anova = stats.f_oneway(*(y[ids == g] for g in range(groups))).pvalue
    assert fit.terms["id"].p_value == pytest.approx(anova, abs=0.01)  # The null is simulated.


def test_real_effects_are_found():
    rng = np.random.default_rng(0)
    table, _ = sample(rng, 600)
    eta = np.sin(50 * table["x"]) + 8 * (table["line"] - 0.5) * (table["null"] - 0.5)
    terms = [sl.smooth("x"), sl.tensor("line", "null")]
    fit = sl.additive_model(table, rng.normal(eta), terms=terms)
    assert fit.terms["x"].nonlinear_p_value < 1e-6
    assert fit.terms["line:null"].p_value < 1e-6


def test_with_no_penalty_all_is_as_in_least_squares():
    rng = np.random.default_rng(0)
    table, eta = sample(rng)
    y = rng.normal(eta)
    fit = sl.additive_model(table, y, terms=[sl.linear("line"), sl.factor("arm")])
    X = np.column_stack([np.ones(150), table["line"], table["arm"] == "b", table["arm"] == "c"])
    beta, (rss,), *_ = np.linalg.lstsq(X, y, rcond=None)
    errors = np.sqrt(np.diag(np.linalg.inv(X.T @ X)) * rss / 146)
    for k, name in enumerate(["line", "arm=b", "arm=c"], 1):
        expected = beta[k], errors[k], 2 * stats.t.sf(abs(beta[k]) / errors[k], 146)
        assert fit.coefficients[name] == pytest.approx(expected)
    gain = np.linalg.lstsq(X[:, :2], y, rcond=None)[1][0] - rss
    assert fit.terms["arm"].p_value == pytest.approx(stats.f.sf(gain / 2 / (rss / 146), 2, 146))
    assert fit.deviance_explained == pytest.approx(1 - rss / np.var(y) / 150)
    assert fit.aic == pytest.approx(150 * (np.log(2 * np.pi * rss / 150) + 1) + 2 * 5)


def test_poisson_measures_of_fit():
    rng = np.random.default_rng(0)
    (table, eta), exposure = sample(rng), rng.uniform(1, 5, 150)
    y = rng.poisson(np.exp(eta) * exposure)
    fit = sl.additive_model(table, y, terms=TERMS, family="poisson", exposure=exposure)
    means = y, fit.fitted, exposure * y.sum() / exposure.sum()
    best, ours, constant = (stats.poisson.logpmf(y, mean).sum() for mean in means)
    assert fit.log_likelihood == pytest.approx(ours)
    assert fit.aic == pytest.approx(2 * (fit.df + fit._lam_df) - 2 * ours)
    assert fit.deviance_explained == pytest.approx((ours - constant) / (best - constant))


def test_concurvity_is_the_share_that_other_terms_can_fit():
    rng = np.random.default_rng(0)
    table, eta = sample(rng)
    terms = [sl.smooth("x"), sl.smooth("null", knots=[0.3, 0.6])]
    term = sl.additive_model(table, rng.normal(eta, 0.2), terms=terms).terms["x"]
    others = sl.ns(table["null"], knots=[0.3, 0.6], intercept=True)
    missed = np.linalg.lstsq(others, term.fitted, rcond=None)[1][0]
    assert term.concurvity == pytest.approx(1 - missed / np.sum(term.fitted**2))


def test_every_kind_of_term_is_printed_and_drawn():
    rng = np.random.default_rng(0)
    table, eta = sample(rng)
    table["arm"] = np.char.add("$", np.char.add(table["arm"], "^$"))
    terms = [sl.smooth("x", by="arm"), sl.tensor("line", "null"), sl.random_effect("id")]
    fit = sl.additive_model(table, rng.normal(eta), terms=terms)
    assert all(f"\n  {name} " in str(fit) for name in [*fit.terms, *fit.coefficients])
    axes = fit.plot()
    assert len(axes) == len(fit.terms) == 6
    assert all(ax.has_data() for ax in axes)
    axes[0].figure.canvas.draw()  # Read as mathematics, these labels would fail here.
    plt.close(axes[0].figure)


def test_a_model_through_every_row_prints():
    table = {"x": [0, 1, 2, 3], "z": [1, 0, 0, 2], "u": [0, 0, 1, 5], "id": list("aabb")}
    terms = [*map(sl.linear, "xzu"), sl.random_effect("id")]
    assert "s.d. nan" in str(sl.additive_model(table, [1, 3, 2, 7], terms=terms))
