"""Every solver keeps the contract of `Problem`."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from splinelib import thin_plate_spline
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import curvature_penalty
from splinelib.bases.radial import Radial
from splinelib.inputs.data import check_data
from splinelib.inputs.options import Smoothness
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.basis_problem import BasisProblem, ScaledRows
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.problem import reml_deviance
from splinelib.solvers.serial_basis import SerialBasisProblem
from splinelib.solvers.surface.problem import SurfaceProblem
from splinelib.solvers.surface.sites import Sites

RNG = np.random.default_rng(0)
X, Z = np.arange(30) + RNG.uniform(0, 0.5, 30), RNG.uniform(0, 30, 30)
Y = np.sin(X / 3) + RNG.normal(0, 0.3, 30)
BASIS = BSplines.clamped(X, 3)  # A knot at every x, so that it holds the smoothing spline.


def kalman(y, order=2):
    return SmoothingProblem(check_data(X, y, None, "raise"), order)


def on_basis(y, cls=BasisProblem):
    return cls(ScaledRows(check_data(X, y, None, "raise")), BASIS, curvature_penalty(BASIS))


def radial(y):
    return SurfaceProblem(Sites(thin_plate_spline({"x": X, "z": Z}, y, lam=1)._table), Radial())


INDEPENDENT = {
    "cubic filter": kalman,
    "general filter": lambda y: kalman(y, 3),
    "basis": on_basis,
    "radial": radial,
}
PROBLEMS = INDEPENDENT | {
    "filter with AR(1) noise": lambda y: kalman(y).with_rho(0.5),
    "basis with AR(1) noise": lambda y: on_basis(y, SerialBasisProblem).with_rho(0.5),
}


@pytest.fixture(params=PROBLEMS)
def problem(request):
    return PROBLEMS[request.param](Y)


def lam_for(problem, df):
    return choose_lam(problem, Smoothness(None, df, None, 0))[0]


def test_df_falls_across_its_range(problem):
    fewest, most = problem.df_range
    dfs = [problem.df(lam) for lam in [0, *np.geomspace(*problem.lam_range, 9), math.inf]]
    assert (dfs[0], dfs[-1]) == (most, fewest)
    assert (np.diff(dfs) < 0).all()
    assert dfs[1] > most - 0.5 and dfs[-2] < fewest + 0.5
    assert problem.reml_dof == len(Y) - fewest


@pytest.mark.parametrize("lam", [0, math.inf])
def test_a_bounded_lam_gives_the_limit(problem, lam):
    assert problem.df(problem.bounded(lam)) == pytest.approx(problem.df(lam))
    assert math.isfinite(reml_deviance(problem, lam))


def test_the_log_determinant_gives_df(problem):
    lams = lam_for(problem, 8) * np.exp([-1e-4, 1e-4])
    slope = np.diff(problem.likelihood_terms(lams)[1])[0] / 2e-4
    assert problem.df_range[0] - slope == pytest.approx(8)


def test_reml_chooses_the_least_deviance(problem):
    lam, users = choose_lam(problem, Smoothness(None, None, "reml", 0))
    others = np.geomspace(*problem.lam_range, 50)
    assert reml_deviance(problem, lam) <= min(reml_deviance(problem, x) for x in others) + 1e-9
    assert users == pytest.approx(lam * problem.lam_unit)


@pytest.mark.parametrize("name", INDEPENDENT)
def test_only_the_null_space_needs_no_curve(name):
    assert INDEPENDENT[name](2 * X + 1).needs_no_curve()
    assert not INDEPENDENT[name](Y).needs_no_curve()


@pytest.mark.parametrize("rho", [0.0, 0.6])
def test_the_filter_and_the_basis_agree(rho):
    both = kalman(Y).with_rho(rho), on_basis(Y, SerialBasisProblem).with_rho(rho)
    first, second = (p.likelihood_terms(np.array([0.1, 10, 1e3]) / p.lam_unit) for p in both)
    assert_allclose(first, second, 1e-6)
    assert_allclose(both[0].times, both[1].times)


@pytest.mark.parametrize("name", INDEPENDENT)
def test_the_posterior_has_the_df_and_the_residuals_of_the_scores(name):
    problem, points = INDEPENDENT[name](Y), [X, Z] if name == "radial" else X
    lam = lam_for(problem, 8)
    curve, posterior = problem.posterior(lam)
    assert posterior.variance(points).sum() == pytest.approx(8)  # The leverages sum to df.
    penalized_rss = problem.likelihood_terms(np.array([lam]))[0][0] * problem.noise_unit**2
    assert Y @ (Y - curve(points, 0)) == pytest.approx(penalized_rss)
