"""Penalized least squares on a basis in one x, free or held to a shape."""

import math
from dataclasses import replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty
from splinelib.inference.auto import noise_test
from splinelib.inputs.data import Data
from splinelib.inputs.options import Smoothness
from splinelib.results.basis import BasisFit, MonotoneFit
from splinelib.results.spline import Spline
from splinelib.selection.basis_size import grown
from splinelib.selection.correlation import choose_rho, df_under_ar1
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.basis_problem import BasisProblem, ScaledRows
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.serial_basis import SerialBasisProblem
from splinelib.solvers.shape import holding_lam, made_monotone, nearest_feasible
from splinelib.terms.layout import MAX_ITERATED_KNOTS, Layout

MAX_DEFAULT_KNOTS = 1000
MAX_DEFAULT_RIDGE_KNOTS = 100


def fit_least_squares(
    data: Data, layout: Layout, smoothness: Smoothness, grow: bool, noise: str = "classical"
) -> BasisFit | MonotoneFit:
    """The fit on `layout`, or if `grow` on as many more knots as it needs."""
    rows = ScaledRows(data)

    def fit_on(layout: Layout) -> tuple[Layout, BasisProblem, BasisFit]:
        if noise == "ar1":
            return layout, *fit_ar1(layout.title, data, layout.basis, layout.penalty, smoothness)
        problem = BasisProblem(rows, layout.basis, layout.penalty)
        lams = choose_lam(problem, smoothness)
        return layout, problem, _fit_at(layout.title, data, problem, lams, smoothness.criterion)

    def examine(attempt: tuple[Layout, BasisProblem, BasisFit]) -> tuple[Floats | None, float]:
        fit = attempt[2]
        if smoothness.criterion == "blocked" or noise == "ar1":
            return None, fit.df
        if _is_exact(fit, rows):
            return None, 0.0
        residuals = rows.y - fit._curve(rows.x)
        return residuals if rows.weights is None else residuals * rows.weights, fit.df

    cap = MAX_DEFAULT_RIDGE_KNOTS if layout.penalty_name == "ridge" else MAX_DEFAULT_KNOTS
    if layout.shape:
        layout.check_iterable()
        cap = min(cap, MAX_ITERATED_KNOTS)
    if grow:
        # On too few knots a fast wave passes for correlated noise, and leaves no pattern to find.
        guided = noise == "ar1" and smoothness.criterion and not layout.periodic
        expected_df = df_under_ar1(data) if guided else None
        attempt, at_cap = grown(
            rows.x, layout, smoothness, cap, fit_on, examine, expected_df, noise_test(noise)
        )
    else:
        attempt, at_cap = fit_on(layout), False
    layout, problem, fit = attempt
    fit = replace(fit, _at_cap=at_cap, noise=noise)
    return fit if layout.constraints is None else _constrain(fit, problem, layout)


def fit_ar1(
    title: str, data: Data, basis: BSplines, penalty: Penalty, smoothness: Smoothness
) -> tuple[BasisProblem, BasisFit]:
    """Generalized least squares, with ρ chosen by REML."""
    independent = SerialBasisProblem(ScaledRows(data), basis, penalty)
    problem, lams = choose_rho(independent, smoothness)
    fit = _fit_at(title, data, problem, lams, smoothness.criterion)
    return problem, replace(fit, noise="ar1", rho=problem.rho, _by_rank=problem.by_rank)


def _is_exact(fit: BasisFit, rows: ScaledRows) -> bool:
    """Whether y is matched to ten digits. Any pattern that is left may then be rounding."""
    size = 1e-10 * rows.y_scale + 1e-15 * abs(rows.y_centre)
    return fit._residual_norm <= size * math.sqrt(rows.total_weight * rows.weight_unit)


def _fit_at(
    title: str, data: Data, problem: BasisProblem, lams: tuple[float, float], criterion: str | None
) -> BasisFit:
    """The least-squares fit at one λ, given in the solver's units and the user's."""
    (scaled_lam, lam), solver, rows = lams, problem.solver, problem.rows
    rss, residual_df = solver.residual_terms(np.array([solver.bounded(scaled_lam)]))
    curve, posterior = problem.posterior(scaled_lam)
    return BasisFit(
        _title=title,
        _data=data,
        _curve=curve,
        lam=lam,
        df=solver.df(scaled_lam),
        criterion=criterion,
        _residual_df=float(residual_df[0]),
        _spline=Spline(problem.basis, problem.penalty, scaled_lam, solver.coefficients(scaled_lam)),
        _posterior=posterior,
        _residual_norm=math.sqrt(rss[0]) * rows.noise_unit,
    )


def _constrain(fit: BasisFit, problem: BasisProblem, layout: Layout) -> MonotoneFit:
    """The fit of the wanted shape at the λ of an unconstrained one."""
    assert layout.constraints is not None
    solver, rows = problem.solver, problem.rows
    lam = holding_lam(solver, fit._spline.lam)
    factor = solver.covariance_factor(lam)
    if lam == math.inf:
        factor = factor[:, : solver.null_dimension]
    shift, tangent = nearest_feasible(solver.coefficients(lam), factor, layout.constraints)
    coefficients = made_monotone(solver.coefficients(lam) + factor @ shift, layout.direction)
    # The solver's directions are orthonormal at the data, and `factor` scales them by √kept.
    seen = min(len(shift), len(solver.coordinates))
    kept, misses = solver.kept(lam), solver.coordinates * (1 - solver.kept(lam))
    misses[:seen] -= np.sqrt(kept[:seen]) * shift[:seen]
    df = float(kept[:seen] @ (tangent[:seen] ** 2).sum(axis=1))
    rss = solver.left_over + float(misses @ misses)
    return MonotoneFit(
        _title=fit._title,
        _data=fit._data,
        _curve=problem.basis.curve(coefficients, rows.y_centre, rows.y_scale),
        lam=fit.lam,
        df=df,
        criterion=fit.criterion,
        _residual_df=fit._residual_df + max(fit.df - df, 0),
        _spline=replace(fit._spline, coefficients=coefficients),
        _posterior=fit._posterior,
        _at_cap=fit._at_cap,
        noise=fit.noise,
        rho=fit.rho,
        _by_rank=fit._by_rank,
        _residual_norm=math.sqrt(rss) * rows.noise_unit,
        _constrained_posterior=BasisPosterior(
            problem.basis, factor @ tangent / math.sqrt(rows.weight_unit)
        ),
    )
