"""The chapter on additive models: its advice holds, also on data that it was not written for."""

import numpy as np
import pytest

import splinelib as sl
from tests.notebooks.test_quoted_results import assert_quoted


def mixed(share, rng, n=300):
    """Two columns, of which the second takes this share from the first."""
    x = rng.random(n)
    return x, share * x + (1 - share) * rng.random(n)


def bivariate_normal(rng, n=300):
    x, other = rng.normal(size=(2, n))
    return x, 0.85 * x + 0.53 * other


def chapters_truth(x, v):
    return np.sin(6 * x) + 4 * (v - 0.5) ** 2


def measured(truth, sd):
    return lambda x, v, rng: truth(x, v) + sd * rng.normal(size=len(x))


def rejections(columns, outcome, studies, **options):
    """How often each test finds an interaction: with REML's main effects, and as advised."""
    rng, found = np.random.default_rng(0), []
    for _ in range(studies):
        x, v = columns(rng)
        table, y = {"x": x, "v": v}, outcome(x, v, rng)
        additive = sl.additive_model(table, y, **options).terms
        free = [sl.smooth(name, lam=0, knots=round(2 * additive[name].df)) for name in table]
        fits = [
            sl.additive_model(table, y, terms=[*main, sl.tensor("x", "v")], **options)
            for main in ([sl.smooth(name) for name in table], free)
        ]
        found.append([fit.terms["x:v"].p_value < 0.05 for fit in fits])
    return np.mean(found, axis=0)


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 0.3, 0.5, 2 / 3])
def test_the_table_of_false_and_true_interactions(share):
    def columns(rng):
        return mixed(share, rng)

    def interacting(x, v):
        return chapters_truth(x, v) + 4 * (x - 0.5) * (v - 0.5)

    plain, advised = rejections(columns, measured(chapters_truth, 0.3), 200, noise="classical")
    _, power = rejections(columns, measured(interacting, 0.3), 100, noise="classical")
    correlation = share / np.hypot(share, 1 - share)
    assert_quoted(17, f"| {correlation:.1f} | {plain:.0%} | {advised:.0%} | {power:.0%} |")


OTHER_DATA = {
    "normal columns": (
        bivariate_normal,
        measured(lambda x, v: np.tanh(2 * x) + np.exp(v / 2), 0.5),
        "gaussian",
    ),
    "counts": (
        lambda rng: mixed(0.7, rng, 400),
        lambda x, v, rng: rng.poisson(np.exp(1 + np.cos(5 * x) + np.sin(4 * v))),
        "poisson",
    ),
    "yes or no": (
        lambda rng: mixed(2 / 3, rng, 500),
        lambda x, v, rng: rng.logistic(size=len(x)) < 2 * chapters_truth(x, v) - 0.5,
        "binomial",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OTHER_DATA)
def test_unpenalized_main_effects_stop_false_interactions_in_other_data(name):
    columns, outcome, family = OTHER_DATA[name]
    plain, advised = rejections(columns, outcome, 100, family=family, noise="classical")
    most = 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / 100)  # what chance allows a 5% test
    assert advised < most < plain


@pytest.mark.slow
def test_a_sharp_peak_leaves_some_false_interactions():
    def truth(x, v):
        return 2 * np.exp(-((x - 0.5) ** 2) / 0.003) + 4 * (v - 0.5) ** 2

    outcome = measured(truth, 0.3)
    plain, advised = rejections(lambda rng: mixed(2 / 3, rng), outcome, 100, noise="classical")
    assert plain > 0.5
    assert round(advised, 1) == 0.1
    assert_quoted(17, "about one study in ten")


def test_spread_and_correlation_each_widen_the_chicks_interval():
    """The sandwich variance, by rows and then by chicks, needs no model of either."""
    chicks = sl.datasets.chick_weight()
    variances = []
    for diet in 1, 3:
        day, weight, chick = (
            chicks[name][chicks["diet"] == diet] for name in ("time_days", "weight_g", "chick")
        )
        fit = sl.smoothing_spline(day, weight)
        errors = fit.smoother_matrix()[day.argmax()] * fit.residuals
        variances.append([np.sum(errors**2), np.sum(np.bincount(chick, errors) ** 2)])
    spread_alone, both = 1.96 * np.sqrt(np.sum(variances, axis=0))
    assert (round(spread_alone, -1), round(both, -1)) == (30, 50)
    assert_quoted(17, "about 30 g", "about 50 g", "three fifths")


@pytest.mark.slow
def test_only_random_slopes_cover_when_other_subjects_fan_out():
    rng = np.random.default_rng(0)
    subject, time = np.repeat(np.arange(30), 8), np.tile(np.arange(8.0), 30)
    table = {"subject": subject, "time": time, "arm": subject % 2}
    own = [sl.random_effect("subject"), sl.random_effect("subject", slope="time")]
    held = []
    for _ in range(100):
        height, slope = rng.normal(size=(2, 30))[:, subject]
        y = 4 * np.sqrt(time) + height + slope * time / 2 + rng.normal(size=240) / 2
        terms = [[sl.smooth("time", by="arm"), *own[:count]] for count in range(3)]
        fits = [sl.additive_model(table, y, terms=t, noise="classical") for t in terms]
        leads = [fit.contrast({"time": 7, "arm": 1}, {"time": 7, "arm": 0}) for fit in fits]
        held.append([low < 0 < high for _, low, high in leads])
    none, intercepts, slopes = np.mean(held, axis=0)
    assert max(none, intercepts) < 0.85 < slopes
