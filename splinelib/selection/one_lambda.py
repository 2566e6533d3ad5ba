"""Set λ for any linear smoother: as given, for a wanted df, or by a criterion (chapter 7)."""

import math

import numpy as np

from splinelib.inputs.options import Smoothness
from splinelib.selection import search
from splinelib.selection.root import find_root
from splinelib.solvers.criteria import LIMIT_FACTOR
from splinelib.solvers.problem import Problem, Smoother


def choose_lam(problem: Problem, smoothness: Smoothness) -> tuple[float, float]:
    """λ in the solver's units and in the user's."""
    if smoothness.lam is not None:
        return given_lam(smoothness.lam, problem.lam_unit)
    if smoothness.df is not None:
        lam = lam_with_df(problem, smoothness.df)
    elif problem.df_range[0] == problem.df_range[1] or problem.needs_no_curve():
        lam = math.inf
    else:
        criterion, blocks = str(smoothness.criterion), smoothness.blocks
        lam = search.minimize(
            lambda lams: problem.scores(criterion, blocks, lams), *problem.first_grid
        )
    return lam, rescaled(lam, problem.lam_unit)


def given_lam(lam: float, lam_unit: float) -> tuple[float, float]:
    """The user's λ in the solver's units, and as given."""
    return rescaled(lam, 1 / max(lam_unit, 5e-324)), lam


def rescaled(lam: float, factor: float) -> float:
    return lam * factor if 0 < lam < math.inf else lam


def lam_with_df(problem: Problem, df: float) -> float:
    """`lam_for_df`, but from `lam_near` if there is one, which usually takes just one pass."""
    fewest, most = problem.df_range
    if not fewest + 0.01 < df < most - 0.01 or (near := problem.lam_near(df)) is None:
        return lam_for_df(problem, df)
    low, high = map(math.log, problem.lam_range)
    centre, room, wanted = math.log(max(near, 1e-300)), most - fewest, df - fewest
    for _ in range(6):
        centre = min(max(centre, low + 1), high)
        # The log determinant is Σ log(1 + 1/(λd)), so its slope in log λ is fewest - df.
        log_dets = problem.likelihood_terms(np.exp(search.window(centre)))[1]
        where, slope, curvature = search.where_slope_is(-wanted, log_dets)
        if not (0 < -slope < room and curvature > 1e-4):
            break
        if abs(where) < 1:
            return math.exp(centre + where)
        # Newton's step for the log odds of df, which are nearly straight in log λ.
        excess = math.log(-slope / (room + slope) * (room - wanted) / wanted)
        centre += where + excess * -slope * (room + slope) / (room * curvature)
    return lam_for_df(problem, df)


def lam_for_df(problem: Smoother, df: float) -> float:
    """The λ at which the fit has this df."""
    fewest, most = problem.df_range
    if not fewest <= df <= most:
        raise ValueError(
            f"df must be from {fewest} (the smoothest fit) to {most} (the roughest that these "
            f"x and knots allow); got {df:g}."
        )
    if df in (fewest, most):
        return math.inf if df == fewest else 0.0

    def log_odds(value: float) -> float:  # nearly straight in log λ, so the root comes quickly
        return math.log(max(value - fewest, 1e-16) / max(most - value, 1e-16))

    def excess(log_lam: float) -> float:
        return log_odds(problem.df(math.exp(log_lam))) - log_odds(df)

    low, high = map(math.log, problem.lam_range)
    for margin in (0, math.log(LIMIT_FACTOR) / 2):
        root = find_root(excess, low - margin, high + margin, tolerance=1e-11)
        if root is not None:
            return math.exp(root)
    return math.inf if df - fewest < most - df else 0.0
