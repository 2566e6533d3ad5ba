"""What is reported of an additive model: its terms, its coefficients and its measures of fit."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from splinelib import progress
from splinelib.families.response import counted_rows
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.results import common, counts, model_noise, term_tests
from splinelib.results.term_tests import Evidence, TermTest
from splinelib.selection.sandwich import excess_root
from splinelib.solvers.least_squares import Penalties

if TYPE_CHECKING:
    from splinelib.results.additive import AdditiveFit


class Coefficient(NamedTuple):
    """An entry of :attr:`AdditiveFit.coefficients`, on the scale of the link."""

    estimate: float
    standard_error: float
    p_value: float


def aic(self: AdditiveFit) -> float:
    """Akaike's criterion, -2 log likelihood + 2 df, where σ, θ or ρ adds one df; lower is better.

    It takes the λs as known, and so leans a little toward the larger of two models. It also takes
    the family at its word. For overdispersed counts, compare negative binomial models. Amounts
    and shares that are no counts have no likelihood in a family for counts, and so give NaN.
    """
    if counts.has_amounts(self):
        return math.nan
    if self.rho is not None:
        return -2 * model_noise.serial_log_likelihood(self) + 2 * (self.df + 2)
    extra = self.family in ("gaussian", "negative_binomial")
    return -2 * self._log_likelihood + 2 * (self.df + extra)


def deviance_explained(self: AdditiveFit) -> float:
    """The share of a constant model's deviance that this one removes; for Gaussian data, R²."""
    rows, response = counted_rows(self._data, self._exposure)
    family, weights = self._family, self.weights[rows]
    offsets = counts.with_offset(np.zeros(len(self.y)), self._exposure)[rows]
    level = self.intercept if family.link is None else response.level(family.name)
    for _ in range(20):  # Newton's method; only a negative binomial with exposures needs it.
        expansion = family.expand(level + offsets, response.y, weights)
        step = expansion.scores.sum() / expansion.information.sum()
        level += step if family.link is None else np.clip(step, -1, 1)
        if abs(step) < 1e-9:
            break
    constant = float(weights @ family.deviances(level + offsets, response.y))
    return 1 - self._deviance / constant if constant > 0 else math.nan


def coefficients(self: AdditiveFit) -> Mapping[str, Coefficient]:
    """The intercept, each straight term's slope, and each level of a factor less its first level.

    The keys are such as ``"intercept"``, ``"year"`` and ``"sex=male"``. Terms are centred, so the
    intercept is the mean over the rows and not, as in R, the value at each first level.
    """
    covariance, scale, dof = self._error

    def coefficient(place: int, per_unit: float = 1.0) -> Coefficient:
        estimate = float(self._coefficients[place])
        error = scale * math.sqrt(covariance.diagonal[place])
        p_value = f_tail((estimate / error) ** 2, 1, dof) if error else math.nan
        return Coefficient(estimate * per_unit, error * abs(per_unit), p_value)

    table = {"intercept": coefficient(0)}
    for j, (term, span) in enumerate(zip(self._terms.terms, self._terms.spans, strict=True)):
        label = self._term_label(j)
        if term.kind == "factor":
            for k, level in enumerate(self.terms[term.name].levels[1:]):
                table[f"{label}={level}"] = coefficient(span.start + k)
        elif term.size == 1 and term.null_space.all() and term.axes is not None:
            basis = self._raw_basis(j).margins[0]
            slope = basis.curve(term.axes[:, 0])(basis.breaks[:1], 1)[0]
            table[label + " (slope)" * (label in table)] = coefficient(span.start, float(slope))
    return MappingProxyType(table)


def evidence(self: AdditiveFit) -> Evidence:
    """If the noise is not the textbook's, the problem is the reweighted or whitened one."""
    if refit := model_noise.refit_for_tests(self):
        solution, rows = refit.solution, len(refit.y)
        position, dof = solution.position, rows - float(solution.edf.sum())
        scale = math.sqrt(max(solution.quadratic.at(position), 0) / dof)
        problem = solution.quadratic.gram, position, solution.penalty * position, solution.penalty
        return Evidence(*problem, solution.edf, scale, dof, True)
    diagonals, gaussian = self._terms.diagonals, self.family == "gaussian"
    log_lams = Penalties.beside(diagonals, self._gram.diagonal).bounded(self._log_lams)
    scores = self._working_weights * self._working_residuals
    design, excess = self._terms.design(self._table.x), None
    gradient = design.transpose_times(scores)
    if not gaussian and counted_rows(self._data, self._exposure)[1].is_sampled:
        excess = partial(excess_root, design, scores / self._scale, self._working_weights)
    dof = self._residual_df if gaussian else self._dispersion_dof
    problem = self._gram, self._coefficients, gradient, np.exp(log_lams) @ diagonals
    return Evidence(*problem, self._edf, self._scale, dof, gaussian, excess)


def test_of_term(self: Any) -> TermTest:
    model: AdditiveFit | None = self._model
    if model is None or not model._has_band:
        return TermTest(math.nan, math.nan)
    if not model._terms.terms[self._index].null_space.all():
        return term_tests.penalized_test(model._evidence, model._terms, self._index)
    (covariance, scale, dof), span = model._error, model._terms.spans[self._index]
    estimate, root = model._coefficients[span], scale * covariance.root[span]
    return TermTest(term_tests.wald_test(estimate, root, dof), math.nan)


def p_value(self: Any) -> float:
    """The p-value for this whole term being zero, given the others.

    With no penalty this is Wald's test. Otherwise it is a restricted likelihood ratio test, which
    allows for the term's λ having been chosen; for 64 or more random effects, a score test. Its
    null distribution is simulated, so it is good to about 0.002, and below 0.01 extrapolated.
    """
    return float(self._test.p_value)


def nonlinear_p_value(self: Any) -> float:
    """The p-value for the curve being a straight line; NaN if it must be one, or cannot be."""
    return float(self._test.nonlinear_p_value)


def concurvity(self: Any) -> float:
    """The share of this term, from 0 to 1, that the other terms could have fitted in its place.

    Near 1, the terms cannot be told apart. The others count without their penalties, so chance
    alone gives about their number of coefficients over n. Random effects have none, and do
    not count.
    """
    model: AdditiveFit | None = self._model
    if model is None:
        return math.nan
    return term_tests.concurvity(model._gram, model._terms, model._coefficients, self._index)


@progress.reported
def summary(self: AdditiveFit) -> str:
    terms = [["term", "df", "p-value", "non-linear p", "lambda", "concurvity"]]
    notes = []
    for j, term in enumerate(self.terms.values()):
        label, nonlinear = self._term_label(j), getattr(term, "nonlinear_p_value", math.nan)
        overlap = "" if math.isnan(term.concurvity) else f"{term.concurvity:.2f}"
        lams = ", ".join(f"{lam:.4g}" for lam in self._lams[self._terms.penalty_spans[j]])
        terms.append(
            [label, f"{max(term.df, 0):.2f}", _p(term.p_value), _p(nonlinear), lams, overlap]
        )
        if getattr(term, "sd", None) is not None:
            notes.append(f"  {label}: random effects of s.d. {term.sd:.4g}")
        if j in self._at_cap:
            notes.append(f"  {label}{common.AT_CAP}")
    if self._has_band and any(term.kind == "factor" for term in self._terms.terms):
        notes.insert(0, "  Each level is less the first. The intercept is the mean over all rows.")
    rows = [["coefficient", "estimate", "std. error", "p-value"]]
    for name, found in self.coefficients.items() if self._has_band else ():
        rows.append([name, f"{found.estimate:.4g}", f"{found.standard_error:.3g}", _p(found[2])])
    blocks = [[common.summary(self)], _aligned(terms), _aligned(rows) * (len(rows) > 1), notes]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _p(value: float) -> str:
    return "" if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]
