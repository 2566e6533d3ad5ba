"""Penalized iteratively reweighted least squares (IRLS), for every family and every design.

Chapter 13 and Theorem 17.1. Each step expands the deviance to second order about the current
coefficients β, and solves that penalized least-squares problem.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats, batches
from splinelib.families import Family
from splinelib.families.response import Response
from splinelib.solvers.least_squares import Penalties, Quadratic, Solution
from splinelib.terms.arrow import Gram
from splinelib.terms.design import Design, Transform

MAX_STEPS = 100, 5000
"""The first limit is for a trial fit, or one that may have no maximum. The second is for a final
penalized fit, which has one, but may approach it slowly where the mean is near 0."""

MANY_ROWS = 5000
_PATIENCE = 10

Constraint = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""Given β and a root F of V: the shortest u for which β + F @ u is allowed, and an
orthonormal basis of the changes to u that leave the binding constraints binding."""


class NoMaximumError(ValueError):
    """The likelihood keeps rising as η runs off to infinity."""


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A family's likelihood for η = Xβ + offset.

    `totals` adds totals @ β to the log likelihood. It stands for events that are not among
    the rows, when the rows are the nodes of a quadrature rule for the exposure.
    """

    design: Design
    response: Response
    family: Family
    totals: Floats | None = None

    @property
    def is_quadratic(self) -> bool:
        return self.family.is_least_squares

    @cached_property
    def flat_gram(self) -> Gram:
        """XᵀWX for the rows' own weights and exposures."""
        return self.design.gram(self.response.sizes)

    def evaluate(self, coefficients: Floats) -> "Point":
        response, rows = self.response, self.design.rows
        eta = self.design.times(coefficients) if coefficients.any() else np.zeros(rows)
        if response.offset is not None:
            eta += response.offset
        scores, information, value, magnitude = np.empty(rows), np.empty(rows), 0.0, 0.0
        with np.errstate(over="ignore", invalid="ignore"):  # A step too far is taken back.
            for part in batches(rows, 16):
                weights = None if response.weights is None else response.weights[part]
                found = self.family.expand(eta[part], response.y[part], weights)
                scores[part], information[part] = found.scores, found.information
                value, magnitude = value + found.value, magnitude + found.magnitude
        if self.totals is not None:
            value -= 2 * float(self.totals @ coefficients)
            magnitude += float(np.abs(self.totals) @ np.abs(coefficients))
        return Point(coefficients, eta, value, 1e-12 * magnitude, scores, information)

    def expand(self, point: "Point") -> Quadratic:
        gradient = self.design.transpose_times(point.scores)
        gram = self.flat_gram if self.is_quadratic else self.design.gram(point.information)
        if self.totals is not None:
            gradient = gradient + self.totals
        return Quadratic(point.coefficients, point.value, gradient, gram)


@dataclass(frozen=True, eq=False)
class Point:
    """The rows at one β: η, -2 log likelihood and its rounding, and as in `Expansion`."""

    coefficients: Floats
    eta: Floats
    value: float
    rounding: float
    scores: Floats
    information: Floats


@dataclass(frozen=True, eq=False)
class Mode:
    """A penalized maximum. `solution` is the last least-squares step, which was made from `point`.

    Under a constraint, `coefficients` is that step's end made to obey it, and `held` is a root of V
    without the directions that the constraint holds fixed.
    """

    point: Point
    solution: Solution
    coefficients: Floats
    held: Floats | None = None


def irls(
    likelihood: Likelihood,
    penalties: Penalties,
    log_lams: Floats,
    start: Floats,
    tolerance: float | None = None,
    constraint: Constraint | None = None,
) -> Mode:
    """Minimize -2 log likelihood + penalty, until a step gains less than `tolerance`.

    By default that leaves only rounding in β. A step that overshoots is halved.
    """
    start = start * (np.isposinf(log_lams) @ penalties.diagonals == 0)
    coefficients, mode, least, gain, stalls = start, None, math.inf, math.inf, 0
    penalty = np.exp(penalties.bounded(log_lams)) @ penalties.diagonals
    for _ in range(MAX_STEPS[bool(tolerance is None and penalty.any())]):
        point = likelihood.evaluate(coefficients)
        with np.errstate(over="ignore", invalid="ignore"):
            cost, solution = point.value + float(penalty @ coefficients**2), None
            if cost <= least + point.rounding and math.isfinite(cost):
                solution = solve(likelihood.expand(point), penalties, log_lams)
        if solution is None:
            if mode is None:
                break
            coefficients, gain = (coefficients + mode.point.coefficients) / 2, gain / 2
            if gain < mode.point.rounding:  # Only rounding can have made so short a step go uphill.
                return replace(mode, coefficients=mode.point.coefficients)
            continue
        aim, held, root = solution.coefficients, None, solution.covariance.root
        if constraint is not None:
            shift, tangent = constraint(aim, root)
            aim, held = aim + root @ shift, root @ tangent
        move, mode = aim - coefficients, Mode(point, solution, aim, held)
        # A wild step may overflow, or round to a hugely negative gain. Neither is convergence.
        with np.errstate(over="ignore", invalid="ignore"):
            gain = abs(float(move @ (solution.quadratic.gram.times(move) + penalty * move)))
        # One step solves a quadratic, but its cost is a difference that may have lost its digits.
        solved = likelihood.is_quadratic and (least < math.inf or solution.cost > 1e-4 * cost)
        # Where the mean is all but 0, β may creep on after the cost has stopped falling.
        stalls += gain <= point.rounding
        if solved or stalls > _PATIENCE or gain <= (tolerance or _final_tolerance(point)):
            return mode
        coefficients, least = aim, cost
    raise NoMaximumError("IRLS found no maximum.")


def solve(quadratic: Quadratic, penalties: Penalties, log_lams: Floats) -> Solution | None:
    """The penalized least-squares solution, or None if the rows do not determine it."""
    try:
        return Solution(quadratic, penalties, log_lams)
    except np.linalg.LinAlgError:
        return None


def with_expected_information(
    likelihood: Likelihood, mode: Mode, constraint: Constraint | None = None
) -> Mode:
    """With V and the df from Fisher's information, where that is not what IRLS works with."""
    family, old, weights = likelihood.family, mode.solution, likelihood.response.weights
    if family.is_canonical:
        return mode
    information = family.expected_information(mode.point.eta) * (1 if weights is None else weights)
    quadratic = replace(old.quadratic, gram=likelihood.design.gram(information))
    solution = solve(quadratic, old.penalties, old.log_lams) or old
    root = solution.covariance.root
    held = None if constraint is None else root @ constraint(solution.coefficients, root)[1]
    return replace(mode, solution=solution, held=held)


def _final_tolerance(point: Point) -> float:
    """A last step that moves η by 1e-7, or by 1e-4 if a pass over the rows is costly.

    Newton's method squares that error in β, and only the weights are one step old.
    """
    return float(point.information.sum()) * (1e-8 if len(point.eta) > MANY_ROWS else 1e-14)


def separation(likelihood: Likelihood, unpenalized: Array, start: Floats) -> Floats | None:
    """A direction in which `unpenalized` coefficients raise the likelihood without limit.

    If there is none, a penalty on the rest ensures a maximum. If there is, each step of Newton's
    method moves some η by 1 or more, however little is left to gain.
    """
    design, transform, size = likelihood.design, [], 0
    for raw, span, matrix in design.transform:
        if matrix is not None and unpenalized[span].any():
            kept = matrix[:, unpenalized[span]]
            transform.append(Transform(raw, slice(size, size + kept.shape[1]), kept))
            size += kept.shape[1]
    totals = None if likelihood.totals is None else likelihood.totals[unpenalized]
    design = Design(design.strips, design.raw_size, transform, size)
    smoothest = replace(likelihood, design=design, totals=totals)
    none = Penalties(np.zeros((0, size)), np.zeros(0), np.zeros(0))
    tolerance = 1e-11 * float(likelihood.evaluate(start).information.mean())
    direction = np.zeros(len(start))
    try:
        mode = irls(smoothest, none, np.zeros(0), start[unpenalized], tolerance)
    except NoMaximumError:
        return 1.0 * unpenalized
    last_step = mode.solution.coefficients - mode.point.coefficients
    direction[unpenalized] = last_step * smoothest.flat_gram.diagonal**0.5
    return direction if is_drifting(smoothest, mode) else None


def is_drifting(likelihood: Likelihood, mode: Mode) -> bool:
    """Whether the last step, which gained little, still moved some η a long way."""
    return bool(
        np.abs(likelihood.design.times(mode.solution.coefficients - mode.point.coefficients)).max()
        > 0.5
    )
