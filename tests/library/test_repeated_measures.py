"""Random curves, and noise that is correlated within subjects."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import splinelib as sl

pytestmark = pytest.mark.filterwarnings("error")

WITHIN = sl.ar1("t", by="id")
BY_GROUP = [sl.smooth("t"), sl.smooth("t", by="g"), sl.factor("g")]
CURVES = [sl.smooth("t"), sl.random_curve("t", by="id")]


def panel(subjects, times):
    ids = np.arange(subjects).repeat(times)
    return {"id": ids, "t": np.tile(np.arange(1.0 * times), subjects), "g": ids % 2}


def correlated(seed, subjects=20, times=50, rho=0.8, sd=0.0):
    rng, table = np.random.default_rng(seed), panel(subjects, times)
    noise = rng.normal(size=(subjects, times))
    for t in range(1, times):
        noise[:, t] = rho * noise[:, t - 1] + np.sqrt(1 - rho**2) * noise[:, t]
    heights = rng.normal(0, sd, subjects)[table["id"]]
    return table | {"y": np.sin(6 * table["t"] / times) + heights + noise.ravel()}


def peak(t):
    return np.exp(-((t - 3) ** 2))


def peaks(seed, subjects=12):
    rng, table = np.random.default_rng(seed), panel(subjects, 7)
    y = rng.normal(3, 1, subjects)[table["id"]] * peak(table["t"])
    return table | {"y": y + rng.normal(0, 0.3, subjects)[table["id"]] + rng.normal(0, 0.2, len(y))}


def is_about_five_percent(found):
    return stats.binomtest(int(sum(found)), len(found), 0.05).pvalue > 0.01


def test_the_fit_is_generalized_least_squares_with_ties_weights_and_a_block_of_effects():
    rng = np.random.default_rng(0)
    ids, t, x = rng.integers(70, size=400), 1.0 * rng.integers(9, size=400), rng.random(400)
    weights, table = rng.uniform(0.5, 2, 400), {"id": ids, "t": t, "x": x}
    y = x + np.sin(ids + t * np.cos(ids) / 2) + rng.normal(0, 0.2, 400)
    terms = [sl.linear("x"), sl.random_effect("id", lam=2)]
    fit = sl.additive_model(table, y, terms=terms, weights=weights, noise=WITHIN)
    cell = np.unique(100 * ids + t, return_inverse=True)[1]
    totals, same = np.bincount(cell, weights)[cell], ids == ids[:, None]
    gaps = np.diff(np.unique(100 * ids + t))
    steps = cell if fit._by_rank else t / np.median(gaps[gaps < 50])
    between = same * fit.rho ** np.abs(steps - steps[:, None]) / np.sqrt(np.outer(totals, totals))
    covariance = between + fit._tie_ratio * (
        np.diag(1 / weights) - (cell == cell[:, None]) / totals
    )
    X = np.column_stack([x**0, x, ids[:, None] == np.unique(ids)])
    weighted, penalty = np.linalg.solve(covariance, X), np.diag([0, 0] + [2] * (X.shape[1] - 2))
    smoother = X @ np.linalg.solve(X.T @ weighted + penalty, weighted.T)
    assert fit.rho > 0.5 and fit._terms.blocked
    assert_allclose(fit.fitted, smoother @ y, atol=1e-9)
    assert_allclose(fit.leverage, np.diag(smoother), atol=1e-9)
    variance = fit.residuals @ np.linalg.solve(covariance, fit.residuals) / 400
    expected = stats.multivariate_normal(fit.fitted, variance * covariance).logpdf(y)
    assert fit.log_likelihood == pytest.approx(expected)


@pytest.mark.parametrize(
    ("terms", "noise", "sd"),
    [(BY_GROUP, WITHIN, 0), ([*BY_GROUP, sl.random_effect("id")], "auto", 0.7)],
)
def test_groups_that_do_not_differ_are_rarely_found_to(terms, noise, sd):
    found, held = [], []
    for seed in range(100):
        fit = sl.additive_model(correlated(seed, sd=sd), "y", terms=terms, noise=noise)
        low, high = fit.interval({"t": np.arange(50), "g": 0})
        found.append(fit.terms["t:g=1"].p_value < 0.05)
        held.append(
            (low < np.sin(6 * np.arange(50) / 50)) & (np.sin(6 * np.arange(50) / 50) < high)
        )
    assert is_about_five_percent(found) and 0.9 < np.mean(held) < 0.98


@pytest.mark.parametrize("noise", [WITHIN, "auto"])
def test_a_plain_difference_is_still_found(noise):
    table = correlated(0, sd=0.5)
    table["y"] += 1.5 * table["g"] * np.sin(table["t"] / 8)
    fit = sl.additive_model(table, "y", terms=[*BY_GROUP, sl.random_effect("id")], noise=noise)
    assert fit.terms["t:g=1"].p_value < 0.001


@pytest.mark.parametrize("noise", [WITHIN, "auto"])
def test_row_order_time_stamps_and_labels_change_nothing(noise):
    table, terms = pd.DataFrame(correlated(0)), [*BY_GROUP, sl.random_effect("id")]
    other = table.sample(frac=1, random_state=0)
    other["t"] = pd.Timestamp("2020-01-01", tz="Europe/Paris") + pd.to_timedelta(other["t"], "h")
    other["id"] = "subject " + (99 - other["id"]).astype(str)
    fit, same = (sl.additive_model(rows, "y", terms=terms, noise=noise) for rows in (table, other))
    assert_allclose(same.interval(other.sort_index()), fit.interval(table), atol=0.01)
    assert "within id" in str(fit) and "within id" in fit.check()["correlation"].finding
    assert fit.check()["pattern"].verdict == "ok"


def test_the_default_leaves_independent_noise_alone_and_sees_counts():
    terms = [sl.smooth("t"), sl.random_effect("id")]
    fits = [sl.additive_model(correlated(s, rho=0, sd=1), "y", terms=terms) for s in range(40)]
    assert sum("within id" in str(fit) for fit in fits) <= 5
    table = correlated(0)
    counts = np.random.default_rng(0).poisson(np.exp(2 + table["y"] / 2))
    assert "within id" in str(sl.additive_model(table, counts, terms=terms, family="poisson"))


def test_the_columns_of_the_noise_need_be_in_no_term(tmp_path):
    table = correlated(0) | {"x": np.random.default_rng(1).random(1000)}
    for noise in WITHIN, sl.ar1("row"):
        rows = table | {"row": np.arange(1000)}
        fit = sl.additive_model(rows, "y", terms=[sl.smooth("x")], noise=noise)
        assert (fit.time, fit.subject) == (noise.column, noise.by) and 0.7 < fit.rho < 0.95
        fit.save(tmp_path / "fit")
        assert_allclose(sl.load(tmp_path / "fit").interval({"x": 0.5}), fit.interval({"x": 0.5}))
    by_default = sl.additive_model(
        {k: table[k] for k in ("t", "id", "y")}, "y", noise=WITHIN, knots=5
    )
    assert list(by_default.terms) == ["t"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": sl.ar1("day", by="id")}, "noise names 'day'"),
        ({"noise": sl.ar1("g", by="id")}, "none has a series"),
        ({"noise": WITHIN, "family": "gamma"}, "only for Gaussian"),
        ({"noise": sl.ar1("t", by="g"), "terms": [sl.random_effect("id")]}, "several groups"),
        ({"noise": "ar1", "terms": [sl.random_effect("id")]}, r"sl.ar1\(column, by=group\)"),
    ],
)
def test_noise_that_cannot_be_modelled_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sl.additive_model(correlated(0, 70, 5), "y", **{"terms": [sl.smooth("t")]} | options)


def test_a_curve_is_told_where_named_noise_belongs():
    with pytest.raises(TypeError, match="for additive_model"):
        sl.smoothing_spline(range(9), range(9), noise=WITHIN)


def test_random_curves_cover_the_height_of_a_peak_and_find_no_false_difference():
    held, widths, found = [], [], []
    for seed in range(100):
        _, low, high = sl.additive_model(peaks(seed), "y", terms=CURVES).contrast(
            {"t": 3}, {"t": 0}
        )
        held.append(low < 3 * (peak(3) - peak(0)) < high)
        widths.append(high - low)
        fit = sl.additive_model(peaks(seed), "y", terms=[*BY_GROUP, CURVES[1]])
        found.append(fit.terms["t:g=1"].p_value < 0.05)
    exact = 2 * stats.t.ppf(0.975, 11) * np.sqrt((1 + 2 * 0.2**2) / 12)  # of the paired t interval
    assert np.mean(held) >= 0.9 and np.mean(widths) < 1.25 * exact
    assert np.mean(found) <= 0.08


def test_the_check_says_that_random_curves_allow_for_a_subjects_correlation():
    checks = sl.additive_model(peaks(0), "y", terms=CURVES).check()
    assert "correlation" not in checks.look
    assert "among the rows of one subject" in " ".join(str(checks).split())


def test_random_curves_that_are_not_needed_cost_few_df():
    rng, table = np.random.default_rng(0), panel(12, 7)
    y = peak(table["t"]) + rng.normal(size=12)[table["id"]] + rng.normal(0, 0.2, 84)
    truth = sl.additive_model(table, y, terms=[CURVES[0], sl.random_effect("id")])
    curves = sl.additive_model(table, y, terms=CURVES)
    assert curves.df < truth.df + 8 and curves.aic > truth.aic - 2


def test_a_new_subject_gets_the_populations_curve_and_a_wider_prediction():
    fit = sl.additive_model(peaks(0), "y", terms=CURVES)
    assert fit({"t": 3, "id": 99}) == fit({"t": 3}) != fit({"t": 3, "id": 1})
    assert fit.terms["t:id"]({"t": 3, "id": 1}) == pytest.approx(
        fit({"t": 3, "id": 1}) - fit({"t": 3})
    )
    new, seen = (np.ptp(fit.interval({"t": 3, "id": i}, kind="prediction")) for i in (99, 1))
    assert new > seen
    assert len(fit.terms["t:id"]._plot(None).marks) == 12


def test_a_prediction_for_a_new_subject_covers_where_the_subjects_fan_out():
    rng, table, held = np.random.default_rng(0), panel(40, 15), []

    def draw():
        growth = rng.normal(3, 1, 40)[table["id"]]
        return growth * (table["t"] / 14) ** 2 + rng.normal(0, 0.2, 600)

    for _ in range(40):
        fit, new = sl.additive_model(table, draw(), terms=CURVES), draw()
        low, high = fit.interval({"t": table["t"], "id": 99}, kind="prediction")
        held.append((low < new) & (new < high))
    assert np.reshape(held, (-1, 15)).mean(axis=0).min() > 0.9


def test_random_curves_leave_heights_and_slopes_to_random_effects():
    effects = [sl.random_effect("id"), sl.random_effect("id", slope="t")]
    for count in range(3):
        fit = sl.additive_model(peaks(0), "y", terms=CURVES + effects[:count])
        assert len(fit.terms["t:id"].lam) == 3 - count


@pytest.mark.parametrize("options", [{"terms": CURVES}, {"terms": BY_GROUP, "noise": WITHIN}])
def test_memory_is_linear_in_the_subjects(options):
    sl.additive_model(correlated(0, 100, 10), "y", **options).interval({"t": 3, "g": 0})
    sizes = []
    for subjects in 500, 2000:
        table = correlated(0, subjects, 10, rho=0.0 if len(options) == 1 else 0.8, sd=1)
        tracemalloc.start()
        assert str(sl.additive_model(table, "y", **options))
        sizes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert sizes[1] < 4.4 * sizes[0]


@pytest.mark.parametrize("shape", [lambda u: 3 * u**2, lambda u: np.sin(7 * u)])
def test_the_default_holds_its_level_when_subjects_differ_in_a_way_that_is_not_ar1(shape):
    rng, table, found = np.random.default_rng(0), panel(20, 15), []
    terms = [*BY_GROUP, sl.random_effect("id"), sl.random_effect("id", slope="t")]
    for _ in range(60):
        height, size = rng.normal(size=(2, 20))[:, table["id"]]
        y = height + size * shape(table["t"] / 14) + rng.normal(0, 0.3, 300)
        found.append(sl.additive_model(table, y, terms=terms).terms["t:g=1"].p_value < 0.05)
    assert is_about_five_percent(found)


def test_subjects_whose_slopes_and_bends_go_together_do_not_make_a_line_seem_bent():
    rng, table, found = np.random.default_rng(0), panel(20, 10), []
    u = table["t"] / 9
    for _ in range(40):
        y = 10 * u + rng.normal(size=20)[table["id"]] * u**3 + rng.normal(0, 0.1, 200)
        found.append(sl.additive_model(table, y, terms=CURVES).terms["t"].nonlinear_p_value < 0.05)
    assert is_about_five_percent(found)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("family", ["gaussian", "tweedie"])
def test_a_drugs_rise_and_fall_in_a_dozen_subjects_is_plain(family, seed):
    rng, ids = np.random.default_rng(seed), np.arange(12).repeat(11)
    times = np.array([0, 0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])
    t = np.tile(times, 12) * rng.uniform(0.97, 1.03, 132)
    dose, uptake, decay = np.exp(rng.normal(size=(3, 12)) * [[0.2], [0.6], [0.2]])[:, ids]
    y = 10 * dose * (np.exp(-0.09 * decay * t) - np.exp(-1.5 * uptake * t))
    y *= rng.gamma(100, 0.01, 132)
    fit = sl.additive_model({"t": t, "id": ids}, y, terms=CURVES, family=family)
    low, high = fit.interval({"t": times[1:]})
    two_stage = stats.t.ppf(0.975, 11) * stats.sem(y.reshape(12, 11))[1:]
    assert np.median((high - low) / 2 / two_stage) < 1.5
    assert fit.terms["t"].nonlinear_p_value < 1e-4


def test_random_curves_give_the_chicks_lead_the_margin_of_their_final_weights():
    chicks = sl.datasets.chick_weight()
    terms = [sl.smooth("time_days", by="diet"), sl.random_curve("time_days", by="chick")]
    lead, _, high = sl.additive_model(chicks, "weight_g", terms=terms).contrast(
        {"time_days": 21, "diet": 3}, {"time_days": 21, "diet": 1}
    )
    last = chicks["time_days"] == 21
    finals = [chicks["weight_g"][last & (chicks["diet"] == diet)] for diet in (3, 1)]
    welch = stats.ttest_ind(*finals, equal_var=False).confidence_interval()
    assert high - lead == pytest.approx(np.ptp(welch) / 2, rel=0.2)
