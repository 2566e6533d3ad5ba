"""One penalized spline for the link of a mean, by maximum likelihood (chapter 13).

The fit and the search for λ are those of an additive model, in `selection.laplace`. This module
adds what only a single curve has: any of the three penalties, a shape, and a quadrature rule that
replaces many rows by a few hundred while λ is searched for. A hazard uses the same rule for its
integral over time.
"""

import contextlib
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.families import Family
from splinelib.families.response import Response
from splinelib.inputs.options import Smoothness
from splinelib.results.spline import Spline
from splinelib.selection import laplace
from splinelib.selection.lam_uncertainty import MATTERS_BELOW_DF
from splinelib.selection.laplace import Choice, Plan
from splinelib.selection.one_lambda import given_lam
from splinelib.selection.start import SeparationError
from splinelib.solvers.demmler_reinsch import DemmlerReinsch
from splinelib.solvers.frame import Frame
from splinelib.solvers.irls import Likelihood, Mode, NoMaximumError, irls, with_expected_information
from splinelib.solvers.least_squares import Penalties
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.reduction import GroupedRows
from splinelib.solvers.shape import holding_lam, made_monotone, nearest_feasible
from splinelib.terms.design import Design, Transform
from splinelib.terms.layout import Layout
from splinelib.terms.strips import Strips

_SAME_FIT = 0.01
"""A rule has served if the rows move its fit by no more than this, in -2 log likelihood."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """Rows of data, or the nodes of a quadrature rule.

    `totals` is the sum of the B-splines over any events that `response` leaves out.
    """

    x: Floats
    response: Response
    totals: Floats | None = None

    @classmethod
    def of_exposure(cls, x: Floats, masses: Floats, totals: Floats) -> "Nodes":
        """A rule for the exposure of a Poisson likelihood, whose events are all in `totals`."""
        return cls(x, Response(np.zeros(len(x)), masses), totals)

    @property
    def pooled(self) -> Response:
        """With `totals`, one row with all the events and all the exposure. B-splines sum to 1."""
        if self.totals is None:
            return self.response
        total = self.response.total + self.totals.sum()
        size = np.array([self.response.total_size])
        return Response(total / size, size)

    def events(self, family: Family) -> float:
        return family.events(self.response) + (0 if self.totals is None else self.totals.sum())


@dataclass(frozen=True, eq=False)
class SolvedCurve:
    """`choice` is the fit without its shape, and `mode` with it. `lams` is λ in the solver's units
    and in the user's. The roots are of covariances of the basis's coefficients."""

    layout: Layout
    frame: Frame
    choice: Choice
    mode: Mode
    lams: tuple[float, float]
    criterion: str | None

    @property
    def df(self) -> float:
        held, solution = self.mode.held, self.mode.solution
        if held is None:
            return float(solution.edf.sum())
        return held.shape[1] - float(solution.damped_penalty @ (held**2).sum(axis=1))

    @property
    def root(self) -> Floats:
        root, solver = (
            self.frame.coefficients(self.mode.solution.covariance.root),
            self.frame.solver,
        )
        if self.lams[0] > 0:
            return root
        # Nothing then limits what the data do not see.
        return np.hstack([root, solver.unseen / math.sqrt(solver.bounded(0))])

    @property
    def held_root(self) -> Floats:
        """Without the directions that the shape holds fixed."""
        held = self.mode.held
        return self.frame.coefficients(self.mode.solution.covariance.root if held is None else held)

    def further_root(self, below_df: float = MATTERS_BELOW_DF) -> Floats:
        """Further columns for `root`, for the uncertainty of a λ that was chosen."""
        chosen = np.array([self.criterion is not None])
        return self.frame.coefficients(self.choice.further_root(chosen, below_df))

    def fields(self, rows: int) -> dict[str, Any]:
        """The fields of a result that this settles."""
        layout, basis = self.layout, self.layout.basis
        coefficients = made_monotone(
            self.frame.coefficients(self.mode.coefficients), layout.direction
        )
        return {
            "_curve": basis.curve(coefficients),
            "lam": self.lams[1],
            "df": self.df,
            "criterion": self.criterion,
            "_residual_df": rows - self.df,
            "_spline": Spline(basis, layout.penalty, self.lams[0], coefficients),
            "_posterior": BasisPosterior(basis, self.root),
        }


def curve_design(basis: BSplines, x: Floats, transform: Floats) -> Design:
    """The B-splines at x, times `transform`."""
    size, strips = transform.shape[1], Strips.of_band(*basis.rows(x))
    return Design(
        strips, basis.count, [Transform(slice(0, basis.count), slice(0, size), transform)], size
    )


def solve_curve(
    layout: Layout,
    family: Family,
    rows: Nodes,
    rule: Nodes | None,
    smoothness: Smoothness,
    allow_quasi: bool = False,
) -> SolvedCurve:
    """Fit `rows`. If there is a `rule` with nearly their likelihood, λ is first sought on that."""
    layout.check_iterable()
    basis, few = layout.basis, rule or rows
    null_eta = family.null_eta(rows.pooled)
    information = few.response.sizes * family.information_per_size(rows.pooled)
    reduced = GroupedRows(basis, few.x).reduce(np.full(len(few.x), null_eta), information)
    solver = DemmlerReinsch(reduced, *layout.penalty.split)
    frame, (fewest, most) = Frame(solver, basis), solver.df_range
    lam = _fixed_lam(solver, layout, smoothness)
    if (
        rule is not None
        and len(rows.x) > most
        and solver.unseen.size
        and (lam == 0 or smoothness.df)
    ):
        # The rule may determine fewer coefficients than the rows do, which limits the df.
        return solve_curve(layout, family, rows, None, smoothness, allow_quasi)
    size = most if lam == 0 and not layout.shape else len(frame.eigenvalues)
    transform, start = np.ascontiguousarray(frame.expanded[:, :size]), np.zeros(size)
    start[:fewest] = solver.coordinates[:fewest]
    low, high = np.log(solver.lam_range)[:, None]
    penalties = Penalties(
        frame.eigenvalues[None, :size] * (lam != 0 or bool(layout.shape)), low, high
    )
    with np.errstate(divide="ignore"):
        log_lam = np.log([holding_lam(solver, lam) if layout.shape and lam == 0 else lam])
    plan = Plan(log_lam, allow_quasi=allow_quasi)
    if smoothness.df is not None and math.isnan(lam):
        plan = replace(plan, dfs=((slice(None), slice(None), smoothness.df),))
    elif smoothness.criterion:
        seen, events = np.arange(size) < most, rows.events(family)
        plan = replace(
            plan, floor=laplace.events_floor(penalties.diagonals, seen.astype(float), events)
        )

    def likelihood_of(nodes: Nodes) -> Likelihood:
        totals = None if nodes.totals is None else nodes.totals @ transform
        return Likelihood(curve_design(basis, nodes.x, transform), nodes.response, family, totals)

    likelihood = likelihood_of(rows)
    try:
        if layout.shape and not math.isnan(lam):  # The shape may be all that gives a maximum.
            choice = None
        else:
            choice = _choose(
                likelihood, likelihood_of(rule) if rule else None, penalties, plan, start
            )
        if layout.constraints is None:
            assert choice is not None
            mode = with_expected_information(choice.likelihood, choice.mode)
        else:
            choice, mode = _shaped(likelihood, layout, transform, penalties, plan, start, choice)
    except NoMaximumError as error:
        smoothest = isinstance(error, SeparationError) and lam != 0
        raise NoMaximumError(_why_no_maximum(family, smoothest)) from None
    scaled = lam if not math.isnan(lam) else math.exp(choice.log_lams[0])
    lam_unit = layout.penalty.lam_unit
    users = scaled * lam_unit if 0 < scaled < math.inf else scaled
    lams = scaled, users if smoothness.lam is None else smoothness.lam
    return SolvedCurve(layout, frame, choice, mode, lams, smoothness.criterion)


def _fixed_lam(solver: DemmlerReinsch, layout: Layout, smoothness: Smoothness) -> float:
    """λ in the solver's units, or NaN if it must be searched for."""
    fewest, most = solver.df_range
    if smoothness.lam is not None:
        return given_lam(smoothness.lam, layout.penalty.lam_unit)[0]
    if smoothness.df is not None and not fewest <= smoothness.df <= most:
        raise ValueError(
            f"df must be from {fewest} (the smoothest fit) to {most} (the roughest that these "
            f"x and knots allow); got {smoothness.df:g}."
        )
    if fewest in (smoothness.df, most):
        return math.inf
    return 0.0 if smoothness.df == most else math.nan


def _choose(
    rows: Likelihood, rule: Likelihood | None, penalties: Penalties, plan: Plan, start: Floats
) -> Choice:
    guess = None
    if rule is not None:
        with contextlib.suppress(NoMaximumError):  # Only the rows can say that there is none.
            rough = laplace.choose(rule, penalties, replace(plan, allow_quasi=False), start)
            guess = rough.mode.coefficients, rough.log_lams
            if not plan.dfs:
                fixed = replace(plan, log_lams=rough.log_lams)
                choice = laplace.choose(rows, penalties, fixed, start, guess)
                move, gram = (
                    choice.mode.coefficients - guess[0],
                    choice.mode.solution.quadratic.gram,
                )
                served = move @ gram.times(move) < _SAME_FIT and choice.dispersion.factor == 1
                if served or not plan.open.any():
                    return replace(choice, reml=rough.reml)
    return laplace.choose(rows, penalties, plan, start, guess)


def _shaped(
    likelihood: Likelihood,
    layout: Layout,
    transform: Floats,
    penalties: Penalties,
    plan: Plan,
    start: Floats,
    unshaped: Choice | None,
) -> tuple[Choice, Mode]:
    """The fit that has the shape, at the λ of the `unshaped` one. `start` must have the shape."""
    constraints = layout.constraints
    assert constraints is not None

    def constraint(coefficients: Floats, root: Floats) -> tuple[Floats, Floats]:
        return nearest_feasible(transform @ coefficients, transform @ root, constraints)

    if unshaped is None:
        unshaped = laplace.choose(likelihood, penalties, plan, start, constraint=constraint)
        mode = unshaped.mode
    else:
        mode = irls(unshaped.likelihood, penalties, unshaped.log_lams, start, constraint=constraint)
    return unshaped, with_expected_information(unshaped.likelihood, mode, constraint)


def _why_no_maximum(family: Family, smoothest: bool) -> str:
    cause = f"x separates {family.separated}, so {family.divergence}"
    if smoothest:
        return (
            f"The fit does not converge: {cause}, even for the smoothest curve. No λ can "
            "cure this separation; it takes more data where the outcomes overlap."
        )
    return (
        f"The fit does not converge: for a curve this flexible, {cause}. To prevent this "
        "separation, give a larger lam or a smaller df."
    )
