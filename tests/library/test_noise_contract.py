"""Every model of the noise keeps the contract of `Noise`, against its dense covariance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import splinelib as sl
from splinelib.noise.ar1 import SerialNoise
from splinelib.noise.independent import IndependentNoise
from splinelib.noise.series import Series

RNG = np.random.default_rng(0)
ROWS = 40
X, WEIGHTS = RNG.uniform(0, 20, ROWS), RNG.uniform(0.5, 2, ROWS)


def serial(x, rho, by_rank=False, tie_ratio=1.0, share=1.0, subjects=None):
    """The noise, and the covariance that its docstring states."""
    series = Series.along(x) if subjects is None else Series.within(x, subjects)
    # Subjects that lie far apart in time are independent.
    times, place = np.unique(x if subjects is None else x + 1e6 * subjects, return_inverse=True)
    steps = np.arange(len(times)) if by_rank else times / np.median(np.diff(times))
    correlation = share * rho ** np.abs(steps - steps[:, None]) + (1 - share) * np.eye(len(times))
    totals = np.bincount(place, WEIGHTS)
    between = (correlation / np.sqrt(np.outer(totals, totals)))[np.ix_(place, place)]
    within = np.diag(1 / WEIGHTS) - (place == place[:, None]) / totals[place]
    noise = SerialNoise(series, WEIGHTS, rho, by_rank, tie_ratio, share)
    return noise, between + tie_ratio * within


NOISES = {
    "independent": (IndependentNoise(WEIGHTS), np.diag(1 / WEIGHTS)),
    "AR(1) at rho = 0": (serial(X.round(), 0.0)[0], np.diag(1 / WEIGHTS)),
    "AR(1)": serial(X, 0.7),
    "AR(1), sorted": serial(np.sort(X), 0.7),
    "AR(1) by rank": serial(X, 0.7, by_rank=True),
    "AR(1) with ties": serial(X.round(), 0.7, tie_ratio=0.3),
    "AR(1) within subjects": serial(X.round(), 0.7, tie_ratio=0.5, subjects=np.arange(ROWS) % 3),
    "AR(1) plus independent": serial(X.round(), 0.9, share=0.6),
}
each_noise = pytest.mark.parametrize(("noise", "covariance"), NOISES.values(), ids=NOISES)


@each_noise
@pytest.mark.parametrize("shape", [(ROWS,), (ROWS, 3)])
def test_the_precision_is_the_inverse_of_the_covariance(noise, covariance, shape):
    values = np.random.default_rng(1).normal(size=shape)
    given = values.copy()
    assert_allclose(noise.precision_times(given), np.linalg.solve(covariance, values), atol=1e-9)
    assert (given == values).all()


@each_noise
def test_the_log_determinant(noise, covariance):
    expected = np.linalg.slogdet(covariance)[1] + np.log(noise.weights).sum()
    assert noise.log_det == pytest.approx(expected, abs=1e-9)


@each_noise
def test_the_gram_matrix(noise, covariance):
    table = {"x": X, "z": np.random.default_rng(2).random(ROWS)}
    terms = sl.additive_model(table, np.sin(X), knots=3, lam=1, noise="classical")._terms
    design = terms.design(list(table.values()))
    matrix = np.column_stack([design.times(unit) for unit in np.eye(design.size)])
    expected = matrix.T @ np.linalg.solve(covariance, matrix)
    assert_allclose(noise.gram(design).shared, expected, atol=1e-9 * np.abs(expected).max())


@pytest.mark.parametrize("rho", [0.0, 0.7, 0.9999])
@pytest.mark.parametrize("subjects", [1, 5, 80])
def test_the_gram_matrix_of_a_long_design_is_that_of_its_whitened_rows(monkeypatch, rho, subjects):
    monkeypatch.setattr("splinelib.noise.ar1._ENTRIES_AT_ONCE", 1)  # So 400 rows are many.
    monkeypatch.delattr("splinelib.noise.ar1.GramSums")  # The dense path must not be taken.
    rng = np.random.default_rng(subjects)
    t, x, z, weights = rng.uniform(0.5, 2, (4, 400))
    t[1], ids = t[0] + 1e-12, rng.integers(subjects, size=400)
    ids[1] = ids[0]
    terms = [sl.smooth("t", knots=12, lam=1), sl.tensor("x", "z", knots=3, lam=1)]
    terms += [sl.random_effect("id", lam=1)] * (subjects > 1)
    table = {"t": t, "x": x, "z": z, "id": ids}
    fit = sl.additive_model(table, np.sin(t), terms=terms, noise="classical")
    design = fit._terms.design(fit._table.x)
    noise = SerialNoise(Series.within(t, ids), weights, rho)
    units, gram = np.eye(design.size), noise.gram(design)
    matrix = np.column_stack([design.times(unit) for unit in units])
    whitened = noise._whitener.times(matrix[noise.series.order])
    expected = whitened.T @ whitened
    assert bool(design.effects) == (subjects == 80)
    found = np.column_stack([gram.times(unit) for unit in units])
    assert_allclose(found, expected, atol=1e-9 * np.abs(expected).max())


@each_noise
def test_it_describes_itself(noise, covariance):
    words = noise.describe("time")
    assert (
        words == "independent" if noise.rho is None else f"{noise.share * noise.rho:.3f}" in words
    )
