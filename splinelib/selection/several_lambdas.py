"""Choose several λs together for one least-squares problem: by REML, or for wanted dfs.

The score is the restricted likelihood of chapter 17, "A penalty is a random effect". Newton's
method minimizes it in log λ, with its exact gradient and Hessian.
"""

import math
from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.solvers.criteria import profiled
from splinelib.solvers.irls import solve
from splinelib.solvers.least_squares import Solution

MAX_STEPS = 200
BELOW, ABOVE = math.log(1e8), math.log(1e3)
"""How far past a penalty's range the search goes. At the top, a term is at its smoothest."""

_MAX_DF_STEPS = 50
_NEGLIGIBLE = 1e-7
_MOST_INFLATION = 1e9
"""The search keeps to solutions that rounding has left with about seven digits."""


@dataclass(frozen=True, eq=False)
class Reml:
    """-2 log restricted likelihood as a function of log λ, up to a constant.

    It is cost / scale + log det(XᵀWX + S) - log det₊(S), where the cost is the penalized deviance.
    If `reml_dof`, the number of rows less the dimension of the null space, is given, the scale is
    profiled out; otherwise it is `dispersion`. For counts, adding `shift` makes the cost Pearson's
    χ², and a profiled scale is at least `least`. In IRLS the weights W depend on the coefficients;
    `log_det_gradient` is the gradient of log det(XᵀWX + S) in the coefficients, through W.
    """

    reml_dof: float | None = None
    dispersion: float = 1.0
    log_det_gradient: Floats | None = None
    shift: float | None = None
    least: float = 1.0

    def __call__(self, solution: Solution) -> float:
        score = float(self._misfit(solution, solution.cost)) + solution.log_det
        if self.log_det_gradient is not None:
            score += float(
                self.log_det_gradient @ (solution.coefficients - solution.quadratic.coefficients)
            )
        return score

    def scale(self, solution: Solution) -> float:
        """The variance of a row of weight 1, as the score has it."""
        return float(self._scales(solution, solution.cost))

    def _scales(self, solution: Solution, costs: Floats | float) -> Floats | float:
        if self.reml_dof is None:
            return self.dispersion
        if self.shift is not None:
            return np.maximum((costs + self.shift) / self.reml_dof, self.least)
        # The cost is a difference, so below this it is mostly rounding.
        return np.maximum(costs, max(1e-10 * solution.quadratic.value, 1e-300)) / self.reml_dof

    def _misfit(self, solution: Solution, costs: Floats | float) -> Floats | float:
        if self.reml_dof is None:
            return costs / self.dispersion
        scales = self._scales(solution, costs)
        misfit = profiled(scales * self.reml_dof, self.reml_dof)
        return misfit if self.shift is None else misfit + (costs + self.shift) / scales

    def slopes(self, solution: Solution) -> tuple[Floats, Floats]:
        """The gradient and Hessian."""
        parts, covariance, scale = solution.parts, solution.covariance, self.scale(solution)
        penalty_gradients, moves = parts * solution.coefficients, solution.coefficient_slopes
        shares = parts / np.where(solution.penalties.penalized, solution.penalty, 1)
        costs = penalty_gradients @ solution.coefficients / scale
        gradient = costs + parts @ covariance.diagonal - shares.sum(axis=1)
        hessian = (
            2 * penalty_gradients @ moves / scale
            + shares @ shares.T
            - covariance.trace_products(parts)
        )
        if self.reml_dof is not None and (self.shift is None or scale > self.least):
            hessian -= np.outer(costs, costs) / self.reml_dof
        if self.log_det_gradient is not None:
            coupling = (parts * covariance.times(self.log_det_gradient)) @ moves
            gradient, hessian = (
                gradient + self.log_det_gradient @ moves,
                hessian - coupling - coupling.T,
            )
        return gradient, hessian + np.diag(gradient)

    def along(self, solution: Solution, j: int, log_lams: Floats) -> Floats:
        """The change in the score if λⱼ alone takes each of these values."""
        removed, directions = solution.directions(j)
        ratios = np.exp(log_lams - solution.log_lams[j])[:, None]
        growth = (1 - removed) + ratios * removed
        shrinks, sizes = (ratios - 1) / growth, solution.coefficients @ directions
        costs = solution.cost + shrinks @ sizes**2
        if self.shift is None and self.reml_dof is not None:
            costs = np.maximum(costs, 1e-8 * solution.cost)
        change = self._misfit(solution, costs) - self._misfit(solution, solution.cost)
        if self.log_det_gradient is not None:
            change -= shrinks @ (
                sizes * (solution.covariance.times(self.log_det_gradient) @ directions)
            )
        own = solution.penalties.diagonals[j] > 0
        shares = solution.parts[j, own] / solution.penalty[own]
        return np.asarray(change + np.log(growth / ((1 - shares) + ratios * shares)).sum(axis=1))


def by_reml(
    reml: Reml,
    solution: Solution,
    open_: Array,
    bounds: tuple[Floats, Floats],
    share: float = 0.0,
    explore: bool = True,
) -> Solution:
    """Move the open log λs, within their bounds, to where the score is least.

    Newton's method finds the bottom of a dip. While it is far from there, and at first if
    `explore`, each λ alone is also tried over its whole range, so that a deeper dip or an end of
    the range is not missed. The search may stop with `share` of its first step's gain left;
    one that goes to the bottom explores again from there.
    """
    tolerance, last_look = 0.0, explore and not share
    for _ in range(MAX_STEPS):
        step, gain = newton_step(reml, solution, open_, bounds)
        tolerance = tolerance or max(min(share * gain, 0.05), _NEGLIGIBLE)
        better = None
        if explore or (np.abs(step).max() > 0.8 if gain > tolerance else last_look):
            better = jump(reml, solution, open_, bounds, max(gain, tolerance))
        explore = explore and better is not None and int(open_.sum()) > 1
        if better is None and gain > tolerance:
            better = _descend(reml, solution, step, open_, bounds)
        if better is None:
            return solution
        solution = better
    raise RuntimeError(
        f"The search for the λs by REML did not converge: the score could still fall by "
        f"{gain:.2g}. Columns that nearly determine one another, or y with no noise, cause "
        "this. Remove a column, use fewer knots, or give lam."
    )


def by_df(solution: Solution, terms: Floats, owners: Floats, wanted: Floats) -> Solution:
    """Give each of some terms its wanted df. A term's λs keep their ratios.

    Row t of `terms` marks term t's coefficients, and row t of `owners` its penalties.
    """
    penalties = solution.penalties
    low, high = penalties.low - 2 * BELOW, penalties.high + 2 * BELOW
    for _ in range(_MAX_DF_STEPS):
        excess = terms @ solution.edf - wanted
        if np.abs(excess).max() < max(1e-9, 1e-15 * solution.inflation):
            return solution
        # df = size - tr(VS) over the term's own coefficients.
        parts, covariance = owners @ solution.parts, solution.covariance
        slopes = covariance.trace_products(parts) - np.diag(parts @ covariance.diagonal)
        step = np.linalg.lstsq(slopes, -excess, rcond=None)[0].clip(-2, 2) @ owners
        moved = np.where(
            owners.any(axis=0), (solution.log_lams + step).clip(low, high), solution.log_lams
        )
        if (trial := _trial(solution, moved, 1e3)) is None:
            break
        solution = trial
    raise unreachable_df(float(np.abs(excess).max()))


def unreachable_df(miss: float) -> ValueError:
    return ValueError(
        f"No λs give the terms these df together; the nearest miss by {miss:.2g}. "
        "The rows cannot support so many. Give a lower df."
    )


def newton_step(
    reml: Reml, solution: Solution, open_: Array, bounds: tuple[Floats, Floats]
) -> tuple[Floats, float]:
    """A downhill step in log λ, and the fall in the score that it promises."""
    (gradient, hessian), (low, high), at = reml.slopes(solution), bounds, solution.log_lams
    moving = open_ & np.where(gradient > 0, at > low, at < high)
    curvatures, directions = np.linalg.eigh(hessian[moving][:, moving])
    slopes = gradient[moving] @ directions
    step = np.zeros(len(at))
    step[moving] = -directions @ (
        slopes / np.maximum(np.abs(curvatures), np.abs(slopes) / 4 + 1e-9)
    )
    return step, float(-gradient @ step / 2)


def _trial(solution: Solution, log_lams: Floats, slack: float = 1) -> Solution | None:
    trial = solve(solution.quadratic, solution.penalties, log_lams)
    limit = max(slack * _MOST_INFLATION, solution.inflation)
    return trial if trial is not None and trial.inflation <= limit else None


def _descend(
    reml: Reml, solution: Solution, step: Floats, open_: Array, bounds: tuple[Floats, Floats]
) -> Solution | None:
    for halvings in range(12):
        moved = (solution.log_lams + step / 2**halvings).clip(*bounds)
        trial = _trial(solution, np.where(open_, moved, solution.log_lams))
        if trial is not None and reml(trial) < reml(solution):
            return trial
    return None


def jump(
    reml: Reml, solution: Solution, open_: Array, bounds: tuple[Floats, Floats], to_beat: float
) -> Solution | None:
    """Move each λ to its best on a grid, if that gains more than `to_beat`."""
    penalties, best, gains = solution.penalties, solution.log_lams.copy(), np.zeros(len(open_))
    # A large random effect is left to Newton's method, as its score would need a large matrix.
    shared = penalties.diagonals[:, : solution.covariance.shared_size].any(axis=1)
    for j in np.flatnonzero(open_ & shared).tolist():
        grid = np.arange(bounds[1][j], max(bounds[0][j], penalties.low[j]), -0.5)
        if len(grid):
            change = reml.along(solution, j, grid)
            best[j], gains[j] = grid[change.argmin()], -change.min()
    if gains.max() > to_beat:
        for moving in (gains > _NEGLIGIBLE, gains == gains.max()):
            trial = _trial(solution, np.where(moving, best, solution.log_lams))
            if trial is not None and reml(trial) < reml(solution) - to_beat:
                return trial
    return None
