"""Additive models against dense formulas, and the properties that any fit must have."""

import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag, null_space

import splinelib as sl
from splinelib.selection import several_lambdas

quick = settings(max_examples=15, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 10_000)


def sample(seed, n=120, noise=0.3):
    rng = np.random.default_rng(seed)
    X = rng.random((n, 3))
    X[:, 1] = (X[:, 0] + 2 * X[:, 1]) / 3
    parts = np.column_stack([np.sin(7 * X[:, 0]), 6 * (X[:, 1] - 0.5) ** 2, np.cos(4 * X[:, 2])])
    return X, parts.sum(axis=1) + rng.normal(0, noise, n), parts


class Dense:
    """The model from SciPy's natural splines, Simpson's rule and the normal equations."""

    def __init__(self, X, y, weights, knots):
        self.y, self.weights, self.splines, self.penalties = y, weights, [], []
        for x, inner in zip(X.T, knots, strict=True):
            t = np.r_[x.min(), inner, x.max()]
            cardinal = CubicSpline(t, np.eye(len(t)), bc_type="natural")
            spline = CubicSpline(t, null_space([weights @ cardinal(x)]), bc_type="natural")
            nodes = [(t[:-1], 1), ((t[:-1] + t[1:]) / 2, 4), (t[1:], 1)]
            self.splines.append(spline)
            self.penalties.append(
                sum(k * spline(u, 2).T * np.diff(t) / 6 @ spline(u, 2) for u, k in nodes)
            )
        self.design = self.at(X)

    def at(self, X):
        return np.column_stack([np.ones(len(X)), *map(lambda s, x: s(x), self.splines, X.T)])

    def solve(self, lams):
        penalty = block_diag(0, *map(np.multiply, lams, self.penalties))
        inverse = np.linalg.inv(self.design.T * self.weights @ self.design + penalty)
        return inverse @ (self.design.T * self.weights) @ self.y, inverse

    def reml(self, lams):
        beta, inverse = self.solve(lams)
        cost = self.weights @ (self.y * (self.y - self.design @ beta))
        ranks = [len(penalty) - 1 for penalty in self.penalties]
        contrasts = len(self.y) - 1 - len(lams)
        return contrasts * np.log(cost) - np.linalg.slogdet(inverse)[1] - np.log(lams) @ ranks


def knots_of(fit):
    return [term.knots for term in fit.terms.values()]


@pytest.mark.parametrize(("n", "noise"), [(25, 0.3), (400, 0.3), (400, 1e-5), (12_000, 0.3)])
def test_fit_matches_the_dense_formulas(n, noise):
    X, y, _ = sample(1, n, noise)
    weights, lams = np.random.default_rng(2).uniform(0.2, 5, n), [0.01, 0.3, 0.002]
    fit = sl.additive_model(X, y, weights=weights, lam=lams, noise="classical")
    dense = Dense(X, y, weights, knots_of(fit))
    beta, inverse = dense.solve(lams)
    leverage = weights * np.sum(dense.design @ inverse * dense.design, axis=1)
    sigma = np.sqrt(weights @ (y - dense.design @ beta) ** 2 / (n - leverage.sum()))
    assert_allclose(fit.fitted, dense.design @ beta, atol=1e-9)
    assert_allclose(fit.leverage, leverage, atol=1e-9)
    assert_allclose([fit.df, fit.sigma, fit.intercept], [leverage.sum(), sigma, beta[0]], rtol=1e-8)

    new = (X[:5] + X[5:10]) / 2
    rows = dense.at(new)
    assert_allclose(fit.standard_error(new), sigma * np.diag(rows @ inverse @ rows.T) ** 0.5)
    shares = np.diag(inverse @ (dense.design.T * weights) @ dense.design)
    for j, term in fit.terms.items():
        own = slice(1 + 19 * j, 20 + 19 * j)
        variance = np.diag(rows[:, own] @ inverse[own, own] @ rows[:, own].T)
        assert_allclose(term(new[:, j]), rows[:, own] @ beta[own], atol=1e-9)
        assert_allclose(term.standard_error(new[:, j]), sigma * variance**0.5)
        assert_allclose([term.df, term.lam], [shares[own].sum(), lams[j]])


@pytest.mark.parametrize("seed", range(4))
def test_no_nearby_or_distant_lambdas_beat_the_chosen_ones(seed):
    X, y, _ = sample(seed, 60)
    fit = sl.additive_model(X, y, knots=8)
    dense, chosen = Dense(X, y, np.ones(60), knots_of(fit)), np.minimum(fit.lam, 1e4)
    rng = np.random.default_rng(seed)
    rivals = [
        *10 ** rng.uniform(-6, 3, (100, 3)),
        *chosen * np.exp(rng.normal(0, 0.05, (30, 3))),
    ]
    assert dense.reml(chosen) <= min(map(dense.reml, rivals)) + 1e-5


def test_reml_finds_the_deeper_of_two_dips():
    rng = np.random.default_rng(0)
    X = rng.random((300, 2))
    y = np.sin(4 * X[:, 0]) + 0.2 * np.sin(80 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, 300)
    assert sl.additive_model(X, y, knots=[60, 5]).terms[0].df > 40


@pytest.mark.parametrize("options", [{}, {"lam": 0.3}, {"lam": 0}, {"lam": np.inf}])
def test_one_column_with_a_knot_at_each_value_is_the_smoothing_spline(options):
    x = np.repeat(np.linspace(0, 10, 15), 3)
    y, grid = np.sin(x) + np.random.default_rng(0).normal(0, 0.3, 45), np.linspace(-3, 13, 50)
    fit, spline = sl.additive_model(x, y, **options), sl.smoothing_spline(x, y, **options)
    assert_allclose(fit(grid), spline(grid), atol=1e-7)
    assert_allclose(fit.df, spline.df)


@pytest.mark.parametrize("far", [1e3, 1e9])
def test_one_far_value_does_not_flatten_a_term(far):
    X, y, parts = sample(0, 300)
    X[0, 0] = far
    assert np.std((sl.additive_model(X, y).fitted - parts.sum(axis=1))[1:]) < 0.1


def test_a_tiny_lambda_gives_the_limit_when_rows_are_few():
    X, y, _ = sample(0, 25)
    limit = sl.additive_model(X, y, lam=1e-11)(1 - X)
    assert_allclose(sl.additive_model(X, y, lam=1e-20)(1 - X), limit, atol=1e-4)


def test_infinite_lambda_is_multiple_regression():
    X, y, _ = sample(0)
    design = np.column_stack([np.ones(len(y)), X])
    fit = sl.additive_model(X, y, lam=np.inf)
    assert_allclose(fit.fitted, design @ np.linalg.lstsq(design, y, rcond=None)[0], atol=1e-12)
    assert fit.df == 4


def test_a_given_lambda_is_kept_and_the_rest_are_chosen():
    X, y, _ = sample(0)
    free = sl.additive_model(X, y)
    mixed = sl.additive_model(X, y, lam={1: free.lam[1]})
    assert_allclose(mixed.lam, free.lam, rtol=1e-6)
    assert [term.criterion for term in mixed.terms.values()] == ["reml", None, "reml"]


@pytest.mark.parametrize("dfs", [[5, 2.5, 4], [1, 19, 1.001], [12, 12, 18.9]])
def test_each_term_gets_the_df_asked_for(dfs):
    X, y, _ = sample(0)
    fit = sl.additive_model(X, y, df=dfs)
    assert_allclose([term.df for term in fit.terms.values()], dfs)
    assert_allclose(sl.additive_model(X, y, lam=fit.lam).fitted, fit.fitted, atol=1e-9)


def test_a_two_valued_column_gets_a_straight_term():
    X, y, _ = sample(0, 400)
    treated = np.arange(400) % 2 == 0
    term = sl.additive_model({**dict(enumerate(X.T)), "t": treated}, y + 2 * treated).terms["t"]
    assert (term.df, term.lam) == (1, np.inf)
    assert term(True) - term(False) == pytest.approx(2, abs=0.1)


def test_a_periodic_term_repeats_and_separates_from_the_trend():
    hours = np.arange(24 * 20)
    time = np.datetime64("2024-03-01T00") + hours
    cycle, trend = np.sin(hours * np.pi / 12), (hours / 300) ** 2
    y = cycle + trend + np.random.default_rng(0).normal(0, 0.1, len(hours))
    fit = sl.additive_model({"day": time, "trend": time}, y, period={"day": np.timedelta64(1, "D")})
    assert_allclose(fit.terms["day"](time + np.timedelta64(400, "D")), cycle, atol=0.06)
    assert_allclose(fit.terms["trend"](time), trend - trend.mean(), atol=0.06)


@pytest.mark.parametrize("shape", [lambda x: 0 * x, lambda x: x, lambda x: np.sin(3 * x)])
def test_noise_free_y_is_reproduced(shape):
    X = sample(0, 300)[0]
    y = 5 + shape(X[:, 0]) - 2 * shape(X[:, 2])
    fit = sl.additive_model(X, y)
    assert_allclose(fit.fitted, y, atol=2e-3)  # a natural spline cannot bend at its ends
    assert np.isfinite(fit.standard_error(X)).all()


def test_bands_cover_on_average():
    whole, terms = [], []
    for seed in range(60):
        X, y, parts = sample(seed, 200)
        fit = sl.additive_model(X, y)
        low, high = fit.interval(X)
        whole.append((low < parts.sum(axis=1)) & (parts.sum(axis=1) < high))
        for j, part in enumerate((parts - parts.mean(axis=0)).T):
            low, high = fit.terms[j].interval(X[:, j])
            terms.append((low < part) & (part < high))
    assert 0.93 < np.mean(whole) < 0.98
    assert 0.93 < np.mean(terms) < 0.98


@quick
@given(seeds, st.integers(-30, 30), st.integers(-30, 30))
def test_units_and_order_of_the_columns_do_not_matter(seed, first, second):
    X, y, _ = sample(seed)
    scales = np.array([10.0**first, -(10.0**second), 3])
    fit, other = sl.additive_model(X, y), sl.additive_model(((X + 7) * scales)[:, ::-1], y)
    assert_allclose(other.fitted, fit.fitted, atol=1e-6)
    assert_allclose(other.lam[::-1], fit.lam * np.abs(scales) ** 3, rtol=1e-3)


@quick
@given(seeds, st.integers(5, 80))
def test_the_search_ends_on_small_awkward_samples(seed, n):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 2, n)
    X = np.column_stack([x, np.sqrt(x), np.r_[0, 1, rng.poisson(0.5, n - 2)]])
    y = np.log(x) + rng.normal(0, 10.0 ** -rng.integers(0, 6), n)
    fit = sl.additive_model(X, y)
    assert 4 <= fit.df <= n + 1e-6
    assert fit.leverage.sum() == pytest.approx(fit.df, rel=1e-5)


def test_a_search_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(several_lambdas, "MAX_STEPS", 1)
    with pytest.raises(RuntimeError, match="did not converge.*give lam"):
        sl.additive_model(*sample(0)[:2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lam": [1, 2]}, "lam has 2 entries, but X has 3 columns"),
        ({"lam": {"age": 1}}, "lam names 'age'"),
        ({"lam": 0}, "cannot determine the terms for X"),
        ({"df": {1: 0.5}}, r"df for X\[:, 1\] must be from 1 .*got 0.5"),
        ({"df": 15}, "No λs give the terms these df"),
        ({"knots": [[5.0], 3, 3]}, "knots at 5"),
        ({"period": {0: -1}}, "period must be one positive length"),
        ({"period": {0: 1}, "knots": 1}, "count of 3 or more"),
        ({"period": 1, "knots": 700}, "limit is 2,000 coefficients"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        sl.additive_model(*sample(0, 30)[:2], **options)


def test_redundant_columns_are_named():
    X, y, _ = sample(0)
    columns = dict(zip("abc", X.T, strict=True))
    with pytest.raises(ValueError, match=r"X\['d'\] is collinear with X\['a'\], X\['c'\]:"):
        sl.additive_model(columns | {"d": 3 + X[:, 0] - 1e3 * X[:, 2]}, y)
    with pytest.raises(ValueError, match=r"X\['d'\] is constant"):
        sl.additive_model(columns | {"d": np.ones(len(y))}, y)
    with pytest.raises(ValueError, match="3 rows that count, too few"):
        sl.additive_model(X[:3], y[:3])


@pytest.mark.parametrize("name", ["leverage", "score", "smoother_matrix"])
def test_a_term_lacks_what_belongs_to_the_model(name):
    assert not hasattr(sl.additive_model(*sample(0)[:2]).terms[0], name)


def test_reml_leaves_a_shallow_dip_for_a_straight_term_that_scores_better():
    rng = np.random.default_rng(7)
    n = rng.choice([15, 60, 400])
    x, null = rng.lognormal(0, 0.8, n), 50 * rng.random(n)
    y = np.sin(2 * x) + rng.normal(0, 0.3, n) * (1 + x / 3)
    # Newton's method alone ends at 3.5 df. mgcv's REML score is also least for the line.
    assert sl.additive_model(np.c_[x, null], y, knots=18).terms[1].df == pytest.approx(1)


def test_a_fit_that_is_dropped_frees_its_rows_without_the_garbage_collector():
    X, y = np.random.default_rng(0).random((50_000, 2)), np.random.default_rng(1).random(50_000)
    sl.additive_model(X, y)  # Compiling holds memory of its own.
    gc.disable()
    tracemalloc.start()
    try:
        sl.additive_model(X, y)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert held < y.nbytes
