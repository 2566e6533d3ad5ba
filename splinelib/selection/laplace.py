"""Fit a model and choose its λs, for any family.

Chapter 17, "Penalized IRLS". The λs minimize Laplace's approximation to -2 log restricted
likelihood, as in Wood (2011). Each round of the search has three steps:

1. `_examine`: at the fit that IRLS has reached, estimate the dispersion φ and a step for any θ.
2. `_propose`: choose λs by REML for IRLS's last least-squares problem. That problem holds the
   weights W fixed, so a linear term is added to its score to give it the gradient of Laplace's.
3. `_advance`: run IRLS at those λs, or part of the way to them, so that the score falls.

The rounds end where that gradient is zero. For least squares W is fixed, so step 2 is enough.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.families.dispersion import Dispersion
from splinelib.selection.corrected_df import df_for_lams
from splinelib.selection.lam_uncertainty import MATTERS_BELOW_DF, lam_uncertainty_root
from splinelib.selection.sandwich import excess_root, subject_excess_root
from splinelib.selection.several_lambdas import (
    ABOVE,
    BELOW,
    Reml,
    by_df,
    by_reml,
    jump,
    newton_step,
    unreachable_df,
)
from splinelib.selection.start import ROUGH, first_mode, piloted_mode
from splinelib.selection.theta import information_shift, theta_step, with_theta_moved
from splinelib.solvers.irls import (
    MANY_ROWS,
    Constraint,
    Likelihood,
    Mode,
    NoMaximumError,
    irls,
    with_expected_information,
)
from splinelib.solvers.least_squares import Penalties, Solution
from splinelib.terms.model import ModelTerms

MAX_ROUNDS = 60
_MAX_TURNS = 10
"""If some terms have a df and REML chooses for others, the two take turns."""

_CLEAR_MARGIN = 10.0
"""In -2 log likelihood, this is a Bayes factor of about 150."""

_SETTLED = 1e-6
_FEW_ROWS = 15
"""With fewer rows than this beyond the null space, REML may choose to pass through them all."""


@dataclass(frozen=True, eq=False)
class Plan:
    """How each λ is set. `log_lams` is NaN unless λ is given.

    `dfs` lists terms as (their coefficients, their λs, the df wanted); REML chooses the other λs,
    none below `floor`. With `allow_quasi`, y may vary more or less than its family says,
    and so may each of `groups`, which lists curves by group as (their λs, their rows). A Gaussian
    fit whose cost is no more than `exact` is taken to have no noise.
    """

    log_lams: Floats
    dfs: tuple[tuple[slice, slice, float], ...] = ()
    floor: Floats | float = -math.inf
    allow_quasi: bool = False
    exact: float = 0.0
    groups: tuple[tuple[slice, Array], ...] = ()

    @property
    def open(self) -> Array:
        """A mask of the λs that REML chooses: those neither given nor set by a df."""
        open_ = np.isnan(self.log_lams)
        for _, lams, _ in self.dfs:
            open_[lams] = False
        return open_


@dataclass(frozen=True, eq=False)
class Choice:
    """The chosen λs, and `mode`, the fit at them.

    `likelihood` has the chosen θ, if there is one. `log_lams` may hold infinities.
    """

    likelihood: Likelihood
    mode: Mode
    log_lams: Floats
    dispersion: Dispersion
    reml: Reml

    def band_dof(self, noise: str) -> float:
        """The degrees of freedom on which a dispersion or θ was estimated; infinity if none was,
        or if a classical band takes it as known."""
        if noise == "classical":
            return math.inf
        if self.likelihood.family.theta is not None:
            return max(self.likelihood.design.rows - float(self.mode.solution.edf.sum()), 1)
        return self.dispersion.dof

    def lam_df(self, chosen: Array) -> float:
        """What the estimation of the `chosen` λs adds to df, for AIC."""
        return df_for_lams(self.reml, self.mode.solution, chosen)

    def subject_root(self, terms: ModelTerms, x: list[Floats]) -> Floats:
        """Further columns for the root of V, if the `terms` at the rows x have random curves."""
        solution, root = self.mode.solution, self.mode.solution.covariance.root
        if (basis := terms.subject_basis()) is None:
            return root[:, :0]
        scores = self.likelihood.evaluate(self.mode.coefficients).scores
        problem = (
            scores / math.sqrt(self.reml.scale(solution)),
            solution.quadratic.gram,
            solution.penalty,
        )
        return root @ subject_excess_root(terms, basis, x, *problem, root)

    def further_root(self, chosen: Array, below_df: float = MATTERS_BELOW_DF) -> Floats:
        """Further columns for the root of V: for the uncertainty of λ, and for sampling weights."""
        likelihood, point, solution = self.likelihood, self.mode.point, self.mode.solution
        for_lam = lam_uncertainty_root(self.reml, solution, chosen, below_df)
        root = solution.covariance.root
        # With `totals`, the rows are nodes of a quadrature rule, and their weights are no sample's.
        if likelihood.totals is not None or not likelihood.family.is_sampled(likelihood.response):
            return for_lam
        scores = point.scores / math.sqrt(self.dispersion.factor)
        excess = excess_root(likelihood.design, scores, point.information, root)
        return np.hstack([for_lam, root @ excess])


def events_floor(diagonals: Floats, information: Floats, events: float) -> Floats:
    """The least log λs that leave each term no more df than there are events.

    Laplace's approximation fails beyond that, and would choose spikes.
    """
    floor = np.full(len(diagonals), -math.inf)
    for j, row in enumerate(diagonals):
        if events < np.count_nonzero(row) - 1:
            ratio = np.sort(information[row > 0] / row[row > 0])[-1 - round(events)]
            floor[j] = math.log(ratio) if ratio > 0 else -math.inf
    return floor


def choose(
    likelihood: Likelihood,
    penalties: Penalties,
    plan: Plan,
    start: Floats,
    guess: tuple[Floats | None, Floats] | None = None,
    constraint: Constraint | None = None,
) -> Choice:
    """The fit at the planned λs.

    `start` holds the coefficients of a constant η. `guess` holds coefficients, if any are known,
    and log λs near the answer.
    """
    return _Search(likelihood, penalties, plan, start, guess, constraint).run()


class _Search:
    def __init__(
        self,
        likelihood: Likelihood,
        penalties: Penalties,
        plan: Plan,
        start: Floats,
        guess: tuple[Floats | None, Floats] | None,
        constraint: Constraint | None,
    ) -> None:
        self.likelihood, self.penalties, self.plan = likelihood, penalties, plan
        self.open, self.constraint = plan.open, constraint
        family, response = likelihood.family, likelihood.response
        self.has_theta = family.theta is not None
        self.searches = self.has_theta or bool(np.isnan(plan.log_lams).any())
        self.many_rows = likelihood.design.rows > MANY_ROWS
        # For least squares the score profiles the dispersion out.
        self.seeks_dispersion = not likelihood.is_quadratic and family.estimates_dispersion(
            response, plan.allow_quasi
        )
        high = penalties.high + ABOVE
        self.bounds = np.minimum(np.maximum(penalties.low - BELOW, plan.floor), high), high
        self.reml_dof = likelihood.design.rows - penalties.null_dimension
        first = (penalties.low + penalties.high) / 2
        if guess is not None:
            # From infinity, the rough end of the score would be lost to rounding.
            first = np.where(np.isfinite(guess[1]), guess[1], first)
        elif self.reml_dof < _FEW_ROWS and (self.has_theta or self.seeks_dispersion):
            first = penalties.high  # A rough first fit would leave no residuals to show a spread.
        log_lams = np.where(np.isnan(plan.log_lams), first.clip(*self.bounds), plan.log_lams)
        self.dispersion, self.reml = Dispersion(), Reml()
        if self.seeks_dispersion:  # The deviance of amounts is in their own unit.
            self.dispersion = Dispersion(family.first_dispersion(response))
        self._apart: list[tuple[slice, Array]] = []  # groups with dispersions of their own
        self._own = np.ones(len(log_lams))  # for each λ, its dispersion over the model's
        self._last_step, self._stride = np.zeros(len(log_lams) + 1), 1.0
        mode, coefficients = None, None if guess is None else guess[0]
        if likelihood.is_quadratic:
            mode = irls(likelihood, penalties, log_lams, start)
        elif self.many_rows and coefficients is None and constraint is None:
            mode = piloted_mode(likelihood, penalties, log_lams, start, self.searches)
        self._is_rough = mode is not None
        tolerance = ROUGH * self.dispersion.factor if self.searches else None
        self.mode = mode or first_mode(
            likelihood, penalties, log_lams, start, coefficients, tolerance, constraint
        )

    def run(self) -> Choice:
        if self.likelihood.is_quadratic:
            return self._run_least_squares()
        log_lams = self.plan.log_lams
        if self.searches:
            log_lams, coefficients = self._rounds()
            if self._set_groups_apart():
                log_lams, coefficients = self._rounds()
            self.mode = self._irls(self.likelihood, log_lams, coefficients, None)
        for span, _, df in self.plan.dfs:
            if (miss := abs(float(self._judged().edf[span].sum()) - df)) > 1e-3:
                raise unreachable_df(miss)
        if self.seeks_dispersion and not self.open.any():
            self._examine()
        if self.likelihood.family.has_scale and self.plan.allow_quasi:
            self.dispersion = self._cautious_dispersion()
        return Choice(self.likelihood, self.mode, log_lams, self.dispersion, self.reml)

    def _cautious_dispersion(self) -> Dispersion:
        """The greater of Pearson's φ and the likelihood's. A fit to skewed y leans toward the few
        large ones, which make up most of Pearson's χ², so that estimate alone is too small."""
        family, response, (factor, dof) = (
            self.likelihood.family,
            self.likelihood.response,
            self.dispersion,
        )
        deviance = self.mode.solution.quadratic.at(self.mode.coefficients)
        likeliest = family.likeliest_dispersion(response, deviance, factor) * len(response.y) / dof
        return Dispersion(max(factor, likeliest), dof)

    def _rounds(self) -> tuple[Floats, Floats]:
        """The final log λs, and coefficients near their fit."""
        gain = math.inf
        for _ in range(MAX_ROUNDS):
            theta_move, theta_gain = self._examine()
            # A small step in θ is taken with that in λ, unless it changes the unit of φ.
            shift = information_shift(self.likelihood, theta_move) if theta_move else 0.0
            if theta_move and (self.likelihood.family.has_scale or abs(shift) > 0.5):
                self._move_theta_alone(theta_move, shift)
                theta_move = 0.0
            current = proposal = self._judged()
            if abs(theta_move) < 1:  # Otherwise the weights are too far off to judge λ by.
                proposal = self._propose(current, 0.01, gain > 0.1 or self.reml.shift is not None)
            step = np.append(proposal.log_lams - current.log_lams, theta_move)
            first, gain = gain == math.inf, self._gain(current, proposal, step) + theta_gain
            if gain < self._settled and not first:
                self.likelihood = with_theta_moved(self.likelihood, step[-1])
                return self._finished(proposal), self._start_for(proposal.coefficients)
            if not self._advance(step, proposal.coefficients, gain):
                break
        return self._limits(self.mode.solution.log_lams), self.mode.coefficients

    def _move_theta_alone(self, step: float, shift: float) -> None:
        """A step in log θ that moves the log of the information by `shift`. The λs follow it."""
        moved, old = with_theta_moved(self.likelihood, step), self.penalties
        self.penalties = replace(old, low=old.low + shift, high=old.high + shift)
        self.bounds = self.bounds[0] + shift, self.bounds[1] + shift
        log_lams = self.mode.solution.log_lams + shift * np.isnan(self.plan.log_lams)
        self.likelihood, self.mode = (
            moved,
            self._irls(moved, log_lams, self.mode.coefficients, None),
        )
        self._examine(steps_theta=False)

    def _set_groups_apart(self) -> bool:
        """Whether any group's dispersion differs from the model's. Its λs then follow its own.

        Otherwise the scatter of an abundant group would flatten the curve of a rare one.
        """
        if self.dispersion.factor != 1 and self.plan.groups:
            groups = self._apart = [
                group for group in self.plan.groups if self.open[group[0]].any()
            ]
            self._examine()
            self._apart = [(lams, rows) for lams, rows in groups if (self._own[lams] != 1).any()]
        return bool(self._apart)

    @property
    def _has_score(self) -> bool:
        """Whether the rounds minimize one score. If not, they go on until the λs stop moving."""
        return not (self.plan.dfs or self._apart)

    def _judged(self) -> Solution:
        """The least-squares problem to choose λ for. A df is that of the expected information."""
        mode = self.mode
        return (
            with_expected_information(self.likelihood, mode) if self.plan.dfs else mode
        ).solution

    @property
    def _settled(self) -> float:
        """A gain too small for another round. With many rows, one round gains nearly all."""
        return 0.05 if self.many_rows else _SETTLED

    def _irls(
        self, likelihood: Likelihood, log_lams: Floats, start: Floats, tolerance: float | None
    ) -> Mode:
        return irls(likelihood, self.penalties, log_lams, start, tolerance, self.constraint)

    def _start_for(self, aim: Floats) -> Floats:
        """The coefficients that the least-squares problem predicts, unless they are far off."""
        mode, move = self.mode, aim - self.mode.coefficients
        if self.constraint is not None:
            return mode.coefficients
        if (
            self.many_rows
            and move @ mode.solution.quadratic.gram.times(move) < self.dispersion.factor
        ):
            return aim
        return aim if np.abs(self.likelihood.design.times(move)).max() < 3 else mode.coefficients

    def _run_least_squares(self) -> Choice:
        reml_dof = self.reml_dof
        self.reml, solution, log_lams = Reml(reml_dof), self.mode.solution, self.plan.log_lams
        if reml_dof == 0 or solution.cost <= self.plan.exact:
            self.plan = replace(self.plan, log_lams=np.where(self.open, np.inf, log_lams))
            self.open, log_lams = self.plan.open, self.plan.log_lams
        for _ in range(MAX_ROUNDS):
            if np.isnan(self.plan.log_lams).any():
                log_lams = self._finished(self._propose(self.mode.solution, 0.0, True))
            solution = self._solved(log_lams)
            self.mode = replace(self.mode, solution=solution, coefficients=solution.coefficients)
            # The cost is a difference. If it has lost its digits, expand again from nearer.
            if solution.cost > 1e-4 * solution.quadratic.value or solution.cost <= self.plan.exact:
                break
            finite = np.where(self.open, log_lams.clip(*self.bounds), log_lams)
            self.mode = irls(self.likelihood, self.penalties, finite, solution.coefficients)
        return Choice(self.likelihood, self.mode, log_lams, self.dispersion, self.reml)

    def _solved(self, log_lams: Floats) -> Solution:
        """If some λs are so small that rounding hides them, they are raised together until it does
        not. That keeps the limit to which the fit tends as they fall to 0."""
        quadratic, penalties = self.mode.solution.quadratic, self.penalties
        solution = Solution(quadratic, penalties, log_lams)
        while solution.inflation > 1e12 or solution.damped_penalty is not solution.penalty:
            if not (tiny := solution.log_lams < penalties.low).any():
                break
            solution = Solution(quadratic, penalties, solution.log_lams + 2 * tiny)
        return solution

    def _examine(self, steps_theta: bool = True) -> tuple[float, float]:
        """Update the dispersion and the score. Returns the step for any log θ, and its gain."""
        likelihood, point, solution = self.likelihood, self.mode.point, self.mode.solution
        design, family, response = likelihood.design, likelihood.family, likelihood.response
        eta = point.eta
        if self.searches and (self.has_theta or self.seeks_dispersion):
            eta = eta + design.times(self.mode.coefficients - point.coefficients)
        variances, gradient, leverage = None, None, float(solution.edf.sum()) / design.rows
        # With so many events for each df, the change in W would not move λ visibly.
        ample = self.many_rows and family.events(response) > 200 * solution.edf.sum()
        if self.has_theta or self._apart or not ample:
            variances = design.variances(solution.covariance)
            leverage = variances * point.information
            gradient = design.transpose_times(
                leverage * family.information_slope(point.eta, response.y)
            )
        if self.seeks_dispersion:
            self.dispersion = family.dispersion(response, eta, leverage)
        factor = self.dispersion.factor
        for lams, rows in self._apart:
            own = family.group_dispersion(response, eta, np.asarray(leverage), rows, factor)
            self._own[lams] = own / factor
        self.reml = self._score_near(gradient)
        if not (self.has_theta and steps_theta) or variances is None or gradient is None:
            return 0.0, 0.0
        drift = design.times(solution.covariance.times(gradient))
        return theta_step(likelihood, eta, variances, drift, factor)

    def _score_near(self, gradient: Floats | None) -> Reml:
        """The restricted likelihood about the present fit. `gradient` is that of its log det."""
        family, response = self.likelihood.family, self.likelihood.response
        point, solution, factor = self.mode.point, self.mode.solution, self.dispersion.factor
        fixed, least = Reml(None, factor, gradient), family.least_dispersion(response, factor)
        if factor <= least or not self.open.any() or (self.many_rows and not family.has_scale):
            return fixed
        # Pearson's χ² plus the penalty: all that the least-squares problem could take off its cost.
        total = float((point.scores**2 / np.maximum(point.information, 1e-100)).sum())
        total += float(solution.penalty @ point.coefficients**2)
        if family.has_scale:  # As for least squares, φ is profiled out.
            rows, total = self.likelihood.design.rows, max(total, solution.cost)
            best = family.likeliest_dispersion(response, solution.cost, factor)
            best = max(best * rows / max(self.reml_dof, 1), family.noiseless_dispersion(response))
            return Reml(total / best, best, gradient, total - solution.cost, min(least, best))
        # The excess may be a signal that a much rougher fit would follow. With few rows such a fit
        # can also hide true overdispersion, so it must win by a clear margin.
        profiled = Reml(total / factor, factor, gradient, total - solution.cost, least)
        is_clear = jump(profiled, solution, self.open, self.bounds, _CLEAR_MARGIN) is not None
        return profiled if is_clear else fixed

    def _propose(self, solution: Solution, share: float, explore: bool) -> Solution:
        """The planned λs for one least-squares problem."""
        dfs = self.plan.dfs
        terms, owners = (
            np.zeros((len(dfs), len(solution.coefficients))),
            np.zeros((len(dfs), len(self.open))),
        )
        for t, (span, lams, _) in enumerate(dfs):
            terms[t, span] = owners[t, lams] = 1
        for _ in range(_MAX_TURNS):
            before = solution
            for own in np.unique(self._own[self.open]).tolist():
                reml = self.reml
                if own != 1:
                    reml = Reml(None, own * reml.dispersion, reml.log_det_gradient)
                moving = self.open & (self._own == own)
                solution = by_reml(reml, solution, moving, self.bounds, share, explore)
            if dfs:
                solution = by_df(solution, terms, owners, np.array([df for *_, df in dfs]))
            if solution is before or not (dfs and self.open.any()):
                break
        return solution

    def _gain(self, current: Solution, proposal: Solution, step: Floats) -> float:
        if not self._has_score:
            return self._settled * 1e10 * float(step @ step)
        return self.reml(current) - self.reml(proposal)

    def _advance(self, step: Floats, aim: Floats, gain: float) -> bool:
        """Take a step in log λ and log θ, or as much of it as lowers the score."""
        # The rounds converge linearly, at a rate that two steps in a row reveal (Aitken).
        small = (np.abs(step) < 0.5) & (np.abs(self._last_step) < 0.5) & (self._last_step != 0)
        last, stride = self._last_step[small], 1.0
        if small.any() and self._has_score:
            rate = float(step[small] @ last / (last @ last))
            stride = min(max(self._stride / max(1 - rate, 0.1), 0.2), 4)
        self._last_step, self._stride, step = step, stride, np.where(small, stride * step, step)
        mode = self.mode
        rounding = mode.point.rounding / self.dispersion.factor
        to_beat = self._score(self.likelihood, mode) + rounding + max(1e-4, self._settled)
        tolerance = (min(gain, 10) / 100 + 1e-12) * self.dispersion.factor
        if self.many_rows:
            tolerance = max(tolerance, 1e-5 * float(mode.point.information.sum()))
        for share in 1, 1 / 2, 1 / 4, 1 / 16, 1 / 64:
            likelihood = with_theta_moved(self.likelihood, share * step[-1])
            log_lams = mode.solution.log_lams + share * step[:-1]
            log_lams = np.where(self.open, log_lams.clip(*self.bounds), log_lams)
            start = self._start_for(aim) if share == 1 else mode.coefficients
            try:
                trial = self._irls(likelihood, log_lams, start, tolerance)
            except NoMaximumError:
                continue
            if not self._has_score or self._is_rough or self._score(likelihood, trial) <= to_beat:
                self._is_rough = False
                self.likelihood, self.mode, self._stride = likelihood, trial, share * stride
                return True
        return False

    def _score(self, likelihood: Likelihood, mode: Mode) -> float:
        normalizer = likelihood.family.normalizer(likelihood.response, self.dispersion.factor)
        return self.reml(mode.solution) + normalizer

    def _finished(self, solution: Solution) -> Floats:
        """The log λs after one more step of Newton's method, too small for the score to check."""
        step = np.zeros(len(self.open))
        if self.open.any() and self._has_score:
            step, gain = newton_step(self.reml, solution, self.open, self.bounds)
            step *= gain < 1e-3 and solution.inflation < 1e8
        moved = np.maximum(solution.log_lams + step, self.bounds[0])
        return self._limits(np.where(self.open, moved, solution.log_lams))

    def _limits(self, log_lams: Floats) -> Floats:
        """With the given λs as they were given, and infinity for those at the top of the range."""
        log_lams = np.where(self.open & (log_lams >= self.bounds[1] - 1), np.inf, log_lams)
        return np.where(np.isnan(self.plan.log_lams), log_lams, self.plan.log_lams)
