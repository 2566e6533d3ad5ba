"""Chapter 22's advice holds on data that it was not written for, and its table is true."""

import numpy as np
import pytest
from scipy import stats

import splinelib as sl
from tests.notebooks.chapter_code import cells_of, run_after

TEXT = "\n".join(cells_of(22, "markdown"))


def split_chicks(names, rng):
    return names["fed"] | {"sham": rng.permutation(20)[names["fed"]["chick"] - 1] % 2}


def simulated_study(rng, error):
    noise = rng.normal(size=(20, 30))
    for day in range(1, 30):
        noise[:, day] = 0.8 * noise[:, day - 1] + 0.6 * noise[:, day]
    subject, day = np.indices(noise.shape).reshape(2, -1)
    y = np.sin(day / 5) + rng.normal(size=20)[subject] + noise.ravel() + rng.normal(0, error, 600)
    return {"chick": subject, "day": day, "sham": subject % 2, "weight_g": y}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("has", "noise"),
    [
        ("a line", "classical"),
        ("a line", "AR(1)"),
        ("a line", "default"),
        ("a line and a curve", "classical"),
        ("a line and a curve", "default"),
    ],
)
def test_the_table_of_false_alarms(has, noise):
    names = run_after(22, "sham_p_value, fed, line, curve, serial")
    own = names["line"] + [names["curve"]] * ("curve" in has)
    option = {"classical": "classical", "AR(1)": names["serial"], "default": "auto"}[noise]
    row = f"| {has} | {noise} |"
    for error in None, 0, 0.7:
        rng = np.random.default_rng(22)
        studies = (
            split_chicks(names, rng) if error is None else simulated_study(rng, error)
            for _ in range(100)
        )
        row += f" {sum(names['sham_p_value'](study, own, option) < 0.05 for study in studies)}% |"
    assert row in TEXT.splitlines(), row


def test_the_charge_for_lambda_about_halves_the_wins_of_a_needless_curve():
    rng, gains = np.random.default_rng(0), []
    for _ in range(400):
        x = rng.random(100)
        y = x + rng.normal(size=100)
        line, curve = (
            sl.additive_model({"x": x}, y, terms=[term("x")], noise="classical")
            for term in (sl.linear, sl.smooth)
        )
        plain = 2 * (curve.log_likelihood - line.log_likelihood - curve.df + line.df)
        gains.append([line.aic - curve.aic, plain])
    charged, uncharged = np.mean(np.array(gains) > 0.01, axis=0)  # a straight curve ties
    assert 0.35 < charged / uncharged < 0.65


def test_selection_removes_about_half_of_useless_columns_and_no_useful_one():
    rng, df = np.random.default_rng(0), []
    for _ in range(100):
        table = {"x": rng.random(200), "dice": rng.random(200)}
        y = rng.gamma(4, np.exp(np.sin(5 * table["x"])))
        df.append(sl.additive_model(table, y, family="gamma", select=True).table()["df"])
    useful, useless = np.transpose(df)
    assert useful.min() > 2 and 0.35 < np.mean(useless < 0.1) < 0.65


@pytest.mark.parametrize("family", ["gamma", "tweedie"])
def test_residuals_and_aic_prefer_the_true_family_to_the_gaussian(family):
    rng = np.random.default_rng(0)
    x = rng.random(500)
    root = np.exp(np.sin(5 * x) / 2 + 1.5)
    y = rng.gamma(5, root**2) if family == "gamma" else rng.gamma(rng.poisson(3 * root), root)
    true, normal = (sl.additive_model({"x": x}, y, family=name) for name in (family, "gaussian"))

    def evenness(fit):
        thirds = np.array_split(fit.quantile_residuals()[np.argsort(fit.fitted)], 3)
        return stats.levene(*thirds).pvalue

    assert evenness(true) > 0.05 and evenness(normal) < 1e-6
    assert true.aic < normal.aic - 10


def test_the_binomial_takes_shares_with_zeros_and_estimates_their_dispersion():
    rng = np.random.default_rng(0)
    x = rng.random(400)
    y = rng.binomial(8, 1 / (1 + np.exp(2 - 4 * x))) / 8
    assert y.min() == 0 and y.max() == 1
    fit = sl.additive_model({"x": x}, y, family="binomial")
    assert fit.dispersion == pytest.approx(1 / 8, rel=0.2)  # three standard errors


def test_the_day_that_the_gamma_finds_strange_is_21_may():
    names = run_after(22, "gamma, tweedie, dates")
    worst = np.abs(names["gamma"].quantile_residuals()).argmax()
    assert names["dates"][worst] == np.datetime64("1973-05-21")
    assert abs(names["tweedie"].quantile_residuals()[worst]) < 2.5
