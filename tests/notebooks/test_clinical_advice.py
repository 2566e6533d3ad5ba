"""The chapter on clinical regression: its code is right, and its advice holds on other data."""

import numpy as np
import pytest
from scipy.stats import chi2
from statsmodels.duration.hazard_regression import PHReg

import splinelib as sl
from tests.notebooks.chapter_code import evaluate

rcs, cox, chi2_tail = evaluate(18, "rcs, cox, chi2_tail")
RNG = np.random.default_rng(0)
TIED = {
    "nodes": sl.datasets.breast_cancer()["positive_nodes"],
    "pregnancies": sl.datasets.pima()["pregnancies"],
    "seizures": sl.datasets.epilepsy()["seizures"],
    "below a detection limit": np.maximum(RNG.lognormal(size=300), 0.9),
    "a score with a ceiling": np.minimum(RNG.poisson(28, 300), 30),
    "cigarettes": RNG.poisson(15, 500) * (RNG.random(500) < 0.2),
}


def percentiles(x, count):
    outer = {3: 10, 7: 2.5}.get(count, 5)
    return np.percentile(x, np.linspace(outer, 100 - outer, count))


def test_repeated_knots_are_refused():
    with pytest.raises(ValueError, match="no repeats"):
        rcs(TIED["nodes"], percentiles(TIED["nodes"], 6))


@pytest.mark.parametrize("count", range(3, 8))
@pytest.mark.parametrize("name", TIED)
def test_the_advice_for_ties_gives_independent_columns(name, count):
    x = TIED[name]
    knots = np.unique(percentiles(x, count))
    if len(knots) < 3:
        knots = np.unique(percentiles(x[x != np.median(x)], count))
    assert np.linalg.matrix_rank(np.c_[np.ones(len(x)), rcs(x, knots)]) == len(knots)


def mean_errors(n, explained, draw):
    """The mean squared error with 3, 4 and 5 knots, for each of some curves, in unit noise."""
    rng, errors = np.random.default_rng(1), []
    for _ in range(60):
        x = draw(rng, n)
        t = (x - x.mean()) / x.std()
        curves = np.column_stack([t, np.exp(t / 2), abs(t), np.arctan(3 * t), np.cos(1.5 * t)])
        curves *= np.sqrt(explained / (1 - explained)) / curves.std(axis=0)
        bases = [np.linalg.qr(sl.natural_basis(x, percentiles(x, k)))[0] for k in (3, 4, 5)]
        errors.append(
            [np.mean((curves - Q @ (Q.T @ curves)) ** 2, axis=0) + Q.shape[1] / n for Q in bases]
        )
    return np.mean(errors, axis=(0, 2))


@pytest.mark.parametrize(
    "draw",
    [lambda rng, n: rng.random(n), lambda rng, n: rng.gamma(6, size=n)],
    ids=["flat", "skew"],
)
def test_the_rule_of_thumb_for_the_number_of_knots(draw):
    for explained in 0.2, 0.5:  # a modest effect, and a strong one
        assert mean_errors(25, explained, draw).argmin() == 0
        assert mean_errors(500, explained, draw)[2] < mean_errors(500, explained, draw)[0]
        assert mean_errors(1000, explained, draw).argmin() == 2
    assert mean_errors(150, 0.5, draw).argmin() == 2
    # In between, four knots are never far from the best: within a fiftieth of the noise's variance.
    for n in 60, 100, 300:
        errors = mean_errors(n, 0.2, draw)
        assert errors[1] - errors.min() < 0.02


def test_the_chi_squared_tail_is_scipys():
    for df in range(1, 9):
        for statistic in 0, 0.1, 3.84, 22.4, 200:
            assert chi2_tail(statistic, df) == pytest.approx(chi2.sf(statistic, df), rel=1e-10)


def test_cox_from_scratch_on_other_data():
    rng = np.random.default_rng(2)
    x = rng.normal(120, 15, 400)
    X = rcs(x, percentiles(x, 5))
    time = np.ceil(20 * rng.exponential(np.exp(-(((x - 120) / 30) ** 2))))
    event = rng.random(400) < 0.6
    beta, V, maximum = cox(X, time, event)
    theirs = PHReg(time, X, status=event).fit()
    np.testing.assert_allclose(beta, theirs.params, rtol=1e-6)
    np.testing.assert_allclose(V, theirs.cov_params(), rtol=1e-6)
    assert maximum == pytest.approx(theirs.llf)
