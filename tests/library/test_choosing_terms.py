"""Varying coefficients, interactions of factors, select=True, and comparing models."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.regression.linear_model import OLS

import splinelib as sl
from splinelib.sklearn import AdditiveClassifier, AdditiveRegressor

pytestmark = pytest.mark.filterwarnings("error")


def sample(seed=0, n=200):
    rng = np.random.default_rng(seed)
    table = {"x": rng.random(n), "idle": rng.random(n), "z": rng.normal(1, 1, n)}
    table |= {"g": rng.choice(list("pqr"), n), "h": rng.choice(list("uv"), n)}
    return table, rng.normal(0, 0.5, n)


def is_about_five_percent(found):
    return stats.binomtest(int(sum(found)), len(found), 0.05).pvalue > 0.01


def test_a_varying_coefficient_is_covered_and_a_constant_one_is_not_found_to_vary():
    held, found, grid = [], [], np.linspace(0.05, 0.95, 20)
    for seed in range(150):
        table, noise = sample(seed)
        y = table["z"] * (1 + np.sin(5 * table["x"])) + table["z"] / 2 + noise
        terms = [sl.smooth("x", slope="z"), sl.smooth("idle", slope="x")]
        fit = sl.additive_model(table, y + table["x"], terms=terms)
        low, high = fit.terms["x:z"].interval(grid)
        held.append((low < 1.5 + np.sin(5 * grid)) & (1.5 + np.sin(5 * grid) < high))
        found.append(fit.terms["idle:x"].nonlinear_p_value < 0.05)
    assert 0.93 < np.mean(held) < 0.99 and is_about_five_percent(found)


@pytest.mark.parametrize("other", [sl.linear("z"), sl.smooth("z", lam=np.inf)])
def test_beside_a_slope_in_z_the_coefficient_is_centred_and_the_fit_the_same(other):
    table, noise = sample()
    y, varying = table["z"] * np.sin(5 * table["x"]) + noise, sl.smooth("x", slope="z")
    alone, both = (sl.additive_model(table, y, terms=[varying, *more]) for more in ([], [other]))
    assert_allclose(both.fitted, alone.fitted, atol=1e-4)
    assert both.terms["x:z"](table["x"]).mean() == pytest.approx(0, abs=1e-9)


def test_a_varying_coefficient_gets_more_knots_and_ignores_the_unit_of_z():
    table, noise = sample(n=2000)
    y, terms = table["z"] * np.sin(80 * table["x"]) + noise, [sl.smooth("x", slope="z")]
    fit = sl.additive_model(table, y, terms=terms)
    assert np.std(fit.terms["x:z"](table["x"]) - np.sin(80 * table["x"])) < 0.1
    scaled = sl.additive_model(table | {"z": 1e8 * table["z"]}, y, terms=terms)
    assert_allclose(scaled.fitted, fit.fitted, atol=1e-5)


def test_a_continuous_by_points_to_slope():
    table, y = sample()
    for z in table["z"], table["z"].round(3):  # with no ties, and with a few
        with pytest.raises(ValueError, match=r"smooth\('?x'?, slope='z'\)"):
            sl.additive_model(table | {"z": z}, y, terms=[sl.smooth("x", by="z")])
    with pytest.raises(ValueError, match="cannot be combined with by"):
        sl.smooth("x", by="g", slope="z")


def test_an_interaction_is_the_two_way_analysis_of_variance():
    table, y = sample()
    fit = sl.additive_model(table, y, terms=[sl.factor("g", by="h")], noise="auto")
    g, h = table["g"][:, None] == ["q", "r"], (table["h"] == "v")[:, None]
    theirs, ours = (
        OLS(y, 1.0 * np.hstack([h | True, g, h, g & h])).fit(),
        fit.coefficient_table(0.9),
    )
    assert ours["coefficient"].tolist() == ["intercept", "g=q", "g=r", "h=v", "g=q:h=v", "g=r:h=v"]
    assert_allclose(np.transpose([ours["lower"], ours["upper"]])[1:], theirs.conf_int(0.1)[1:])
    assert_allclose(ours["p_value"][1:], theirs.pvalues[1:])
    assert fit.terms["g:h"].p_value == pytest.approx(theirs.f_test(np.eye(6)[4:]).pvalue)
    assert fit.terms["g:h"].levels.tolist() == ["p:u", "p:v", "q:u", "q:v", "r:u", "r:v"]
    assert fit.log_likelihood == pytest.approx(theirs.llf) and fit.aic == pytest.approx(
        theirs.aic + 2
    )


@pytest.mark.parametrize("empty", ["pu", "pv", "qv"])
def test_an_empty_cell_costs_one_coefficient_and_cannot_be_predicted(empty):
    table, y = sample()
    rows = pd.DataFrame(table | {"y": y}).query("g + h != @empty", engine="python")
    fit = sl.additive_model(rows, "y", terms=[sl.factor("g", by="h")])
    assert_allclose(fit.fitted, rows.groupby(["g", "h"])["y"].transform("mean"))
    assert fit.df == pytest.approx(5)
    with pytest.raises(ValueError, match="No fitted row had the pair"):
        fit({"g": empty[0], "h": empty[1]})


def test_select_removes_idle_terms_keeps_real_ones_and_holds_the_level_of_tests():
    dfs, found, terms = [], [], [sl.smooth("x"), sl.smooth("z"), sl.smooth("idle")]
    for seed in range(150):
        table, noise = sample(seed)
        y = np.sin(6 * table["x"]) + table["z"] / 4 + noise
        fit = sl.additive_model(table, y, terms=terms, select=True)
        dfs.append(fit.table()["df"])
        found.append(fit.terms["idle"].p_value < 0.05)
    # Each of its two variances is estimated as 0 about two times in three.
    assert np.mean(np.array(dfs)[:, 2] < 0.01) > 1 / 3 and np.min(dfs, axis=0)[1] > 0.9
    assert is_about_five_percent(found)
    again = sl.additive_model(table, y, terms=terms, select=True, lam=list(fit.lam))
    assert len(fit.lam) == 6
    assert_allclose(again.fitted, fit.fitted, atol=1e-9)


def test_select_serves_tensors_groups_and_estimators():
    table, noise = sample(3)
    terms = [sl.tensor("x", "idle"), sl.smooth("z", by="h"), sl.linear("x")]
    plain, selected = (
        sl.additive_model(table, noise, terms=terms, select=s) for s in (False, True)
    )
    assert selected.df < plain.df - 2
    assert selected.terms["x"].df == pytest.approx(1)  # A linear term has no penalty.
    X = np.column_stack([table["x"], table["idle"]])
    assert len(AdditiveRegressor(select=True).fit(X, noise).model_.lam) == 4
    assert len(AdditiveClassifier(select=True).fit(X, noise > 0).models_[0].lam) == 4
    with pytest.raises(TypeError, match="True or False"):
        sl.additive_model(X, noise, select="yes")


def test_aic_seldom_prefers_a_needless_curve_and_finds_a_real_one():
    wins = []
    for seed in range(200):
        table, noise = sample(seed)
        for y in table["x"] + noise, np.sin(4 * table["x"]) + noise:
            line, curve = (
                sl.additive_model(table, y, terms=[t("x")]) for t in (sl.linear, sl.smooth)
            )
            wins.append(curve.aic < line.aic - 0.01)
    needless, real = np.reshape(wins, (-1, 2)).mean(axis=0)
    assert needless < stats.chi2.sf(2, 1) and real == 1  # AIC's rate for one needless parameter


@pytest.mark.parametrize("seed", range(5))
def test_a_curve_and_a_model_with_one_term_have_one_aic(seed):
    table, noise = sample(seed, 18)
    x, y = table["x"], np.sin(6 * table["x"]) + noise / 2
    found = sl.compare(sl.smoothing_spline(x, y), sl.additive_model(x, y))
    # The two work out the allowance for λ by different routes: differences, and matrices.
    assert_allclose([found[name][0] - found[name][1] for name in ("df", "aic")], 0, atol=0.01)


def test_compare_gives_a_row_for_each_model():
    table, noise = sample()
    table["y"] = np.exp(np.sin(6 * table["x"]) + noise)
    normal, gamma = (
        sl.additive_model(table, "y", terms=[sl.smooth("x")], family=f)
        for f in ("gaussian", "gamma")
    )
    found = pd.DataFrame(sl.compare(normal, gamma, again=gamma))
    assert found["model"].tolist() == ["smooth(x)", "gamma: smooth(x)", "again"]
    assert_allclose(found["aic"], 2 * (found["df"] - found["log_likelihood"]))
    assert found["delta_aic"].tolist() == [normal.aic - gamma.aic, 0, 0]
    assert gamma.df + 1 < found["df"][1] < gamma.df + 2.5


def test_compare_refuses_fits_to_different_rows():
    table, noise = sample()
    y, x = np.exp(noise), table["x"]
    fit, gap = sl.additive_model(x, y), np.where(np.arange(200) == 5, np.nan, x)
    for other, message in [
        (sl.additive_model(gap, y, missing="drop"), r"different rows \(200 and 199\)"),
        (sl.additive_model(x, y, weights=x > 0.1), "different rows"),
        (sl.additive_model(x, noise), "different y"),
        (sl.additive_model(x, y, family="poisson"), "no likelihood"),
    ]:
        with pytest.raises(ValueError, match=message):
            sl.compare(fit, other)
    with pytest.raises(TypeError, match="fits to the mean"):
        sl.compare(fit, fit.terms[0])
