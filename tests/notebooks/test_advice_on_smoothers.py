"""The advice of chapters 19 to 21, tried with their own code on data that they do not use."""

import nbformat
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

import splinelib as sl
from splinelib.figures.banded import solve_banded
from tools import CHAPTERS


def definitions(chapter, *names, **given):
    """Run the cells of a chapter that define these functions."""
    (path,) = CHAPTERS.glob(f"{chapter}-*.ipynb")
    variables = {"np": np, "sl": sl, "solve_banded": solve_banded, **given}
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code" and any(f"def {name}(" in cell.source for name in names):
            exec(cell.source, variables)
    return variables


@pytest.mark.parametrize("n", [1, 2, 3, 30])
def test_the_banded_solver_agrees_with_a_dense_one(n):
    rng = np.random.default_rng(n)
    diagonals, right = rng.uniform(20, 30, (4, 1, n)), rng.normal(size=(5, n))
    upper = sum(value * np.eye(n, k=k) for k, value in enumerate([-15, 6, -1], start=1))
    dense = [np.linalg.solve(np.diag(d) + upper + upper.T, right.T).T for (d,) in diagonals]
    assert_allclose(solve_banded(diagonals, [-15, 6, -1], right), dense, rtol=1e-9)


@pytest.mark.parametrize("r", [2, 3])
def test_the_trend_filter_reaches_the_minimum_that_its_dual_gives(r):
    y, differences = sl.datasets.hill()["y"], np.diff(np.eye(40), r)
    exact = y - differences @ lsq_linear(differences, y, (-2, 2), method="bvls", max_iter=1000).x
    fitted, _ = definitions(19, "trend_filter")["trend_filter"](y, 2, r, rounds=1000)
    assert_allclose(fitted, exact, atol=0.005)  # an eightieth of the noise


def test_the_contest_ends_the_same_way_on_other_truths():
    x = np.linspace(0, 1, 200)
    smooth = [np.exp(-(((x - 0.4) / 0.15) ** 2)), 2 / (1 + np.exp(6 - 12 * x)), np.cos(7 * x) * x]
    sharp = [x**2 - 1.2 * (x > 0.3), np.exp(-x) + 2 * np.exp(-(((x - 0.7) / 0.02) ** 2))]
    truths = np.array(smooth + sharp)[:, None]
    samples = truths + np.random.default_rng(19).normal(0, 0.2, (20, len(x)))
    contest = definitions(19, "trend_filter", "loess", "all_fits", x=x)["all_fits"](samples)
    errors = {
        name: np.sqrt(np.mean((fits - truths) ** 2, axis=(2, 3))).min(axis=0)
        for name, fits in contest
    }
    linear, quadratic = errors.pop("linear trend"), errors.pop("quadratic trend")
    best_linear_smoother = np.min(list(errors.values()), axis=0)
    assert (quadratic[:3] < 1.1 * best_linear_smoother[:3]).all()
    assert (linear[:3] > quadratic[:3]).all()
    assert (np.maximum(linear, quadratic)[3:] < best_linear_smoother[3:]).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_backward_pass_gives_the_spline_on_uneven_and_tied_points(seed):
    rng = np.random.default_rng(seed)
    x, y, lam = np.sort(rng.uniform(0, 10, 30)).round(1), rng.normal(size=30), rng.uniform(0.1, 5)
    x[0] -= 1  # Two distinct readings first, to end the huge variances.
    code = definitions(20, "kalman_filter", "spline_filter", "rts_smoother")
    states, _, _, covariances = code["spline_filter"](x, y, lam, huge=1e7)
    a, P = code["rts_smoother"](x, states, covariances, lambda h: code["curve_step"](h, lam))
    fit = sl.smoothing_spline(x, y, lam=lam)
    assert_allclose([*a.T, P[:, 0, 0]], [fit.fitted, fit(x, 1), fit.leverage], atol=1e-5)


def least_penalty_of_a_spike(r, q, cells):
    """For height 1 at the centre of a grid on the unit cube, with differences for derivatives.

    Products of sines are the penalty's eigenvectors, and only the odd ones touch the centre.
    """
    along_one_axis = (2 * cells * np.sin(np.pi * np.arange(1, cells, 2) / (2 * cells))) ** 2
    eigenvalues = sum(np.ix_(*[along_one_axis] * q)) ** r
    return 1 / np.sum(2**q / eigenvalues)


@pytest.mark.parametrize(("r", "q"), [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (2, 4)])
def test_a_spike_keeps_a_price_only_if_2r_exceeds_q(r, q):
    coarse, fine = (least_penalty_of_a_spike(r, q, cells) for cells in (16, 64))
    assert fine / coarse > 0.95 if 2 * r > q else fine / coarse < 0.85


def test_the_default_band_widens_for_the_weather_and_not_for_a_peak():
    def widening(x, y):
        default, classical = (sl.smoothing_spline(x, y, noise=n) for n in ("auto", "classical"))
        assert_allclose(default.fitted, classical.fitted)
        return np.mean(default.standard_error(x) / classical.standard_error(x))

    weather = sl.datasets.temperature()
    day = (weather["time_est"] - np.datetime64("2013")) // np.timedelta64(1, "D")
    temp = np.bincount(day, weather["temp_f"]) / np.bincount(day)
    assert 1.75 < widening(np.arange(len(temp)), temp) < 2  # "nearly twice"
    t = np.linspace(0, 1, 100)
    peak = np.sin(2 * np.pi * t) + 8 * np.exp(-(((t - 0.6) / 0.04) ** 2))
    assert widening(t, peak + np.random.RandomState(0).normal(0, 0.5, 100)) == pytest.approx(1)
