"""The small routines that stand where SciPy's would, so that fits work in a browser."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import solve_triangular

import splinelib as sl
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.selection.root import find_root
from splinelib.triangular import invert_upper


@pytest.mark.parametrize(
    "shape",
    [lambda d: d, lambda d: -(d**9), math.tanh, math.expm1, np.sign, lambda d: min(d, 1e-3)],
)
def test_the_root_is_found_in_no_more_steps_than_twice_bisections(shape):
    for root in [-40.0, 30.0, *np.random.default_rng(0).uniform(-40, 30, 50)]:
        tried = []

        def f(x, root=root, tried=tried):
            tried.append(x)
            return float(shape(x - root))

        assert find_root(f, -40, 30, 1e-11) == pytest.approx(root, abs=1.1e-11, rel=0)
        assert len(tried) <= 2 * math.log2(70 / 1e-11)


def test_no_change_of_sign_gives_no_root():
    assert find_root(math.exp, -1, 1, 1e-9) is None


@pytest.mark.parametrize(
    ("size", "band"), [(1, 1), (6, 6), (40, 4), (150, 1), (150, 4), (100, 100)]
)
def test_the_triangular_inverse_is_scipys(size, band):
    entries = np.random.default_rng(0).normal(size=(size, size)) + 5 * np.eye(size)
    triangle = np.triu(np.tril(entries, band - 1))
    expected = solve_triangular(triangle, np.eye(size))
    np.testing.assert_allclose(invert_upper(triangle), expected, atol=1e-14)


@pytest.mark.parametrize("dof", [0.1, 1, 2.5, 30, 1e6, np.inf])
@pytest.mark.parametrize("count", [0.3, 1, 2, 7.5, 2000])
def test_the_tail_of_f_is_scipys(count, dof):
    ratios = np.array([0, 1e-9, 0.2, 0.97, 1, 1.1, 4, 50, 1e6, np.inf, np.nan])
    law = stats.chi2(count, scale=1 / count) if dof == np.inf else stats.f(count, dof)
    tails = np.where(ratios < 0.1, 1 - law.cdf(ratios), law.sf(ratios))  # Old SciPy's sf rounds x.
    ours = [f_tail(ratio * count, count, dof) for ratio in ratios]
    np.testing.assert_allclose(ours, tails, rtol=1e-8, atol=1e-290)


@pytest.mark.parametrize("fit_surface", [sl.thin_plate_spline, sl.radial_basis_fit])
@pytest.mark.parametrize("options", [{}, {"lam": 0.5}, {"weights": 1 + np.arange(52) % 3}])
def test_a_surface_is_the_same_without_lapacks_quicker_routes(monkeypatch, fit_surface, options):
    survey = sl.datasets.heights()
    points, new = np.column_stack([survey["x_ft"], survey["y_ft"]]), [[150, 150], [40, 400]]

    def results():
        fit = fit_surface(points, survey["height_ft"], noise="classical", **options)
        return [fit.df, *fit(new), *fit.standard_error(new)]

    expected = results()
    monkeypatch.setattr("splinelib.solvers.surface.problem._has_lapack", lambda: False)
    np.testing.assert_allclose(results(), expected, rtol=1e-6)
