"""Tests of an additive model's terms, and their concurvity (chapter 17).

An unpenalized term gets Wald's test, a penalized one a restricted likelihood ratio test, and a
block of many random effects a score test.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inference import likelihood_ratio
from splinelib.solvers.least_squares import DAMPING
from splinelib.terms.arrow import Gram, blocks_times
from splinelib.terms.model import ModelTerms

_UNSEEN = 1e-9
"""A direction with less than this share of its columns' information is rounding error."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """The weighted least-squares problem at the fit, for independent noise of s.d. `scale`.

    `gradient` is XᵀW(z - Xβ) for the working response z, and `penalty` is the diagonal of S. If
    `from_residuals`, the scale is the root of the RSS over `dof`. With a sandwich estimate,
    `excess` gives the root of the further variance of the scores in some directions.
    """

    gram: Gram
    coefficients: Floats
    gradient: Floats
    penalty: Floats
    edf: Floats
    scale: float
    dof: float
    from_residuals: bool
    excess: Callable[[Floats], Floats] | None = None


class TermTest(NamedTuple):
    p_value: float
    nonlinear_p_value: float


def wald_test(estimate: Floats, root: Floats, dof: float) -> float:
    """That coefficients whose error has the covariance ``root @ root.T`` are all zero."""
    if not root.any():
        return math.nan
    sizes = np.abs(root).max(axis=1)
    standard = np.linalg.lstsq(root / sizes[:, None], estimate / sizes, rcond=None)[0]
    return likelihood_ratio.f_tail(float(standard @ standard), len(estimate), dof)


def penalized_test(evidence: Evidence, model: ModelTerms, j: int) -> TermTest:
    """That term j is zero, and that it is a line, with the other terms' λs taken as known."""
    if not evidence.scale > 0:
        return TermTest(math.nan, math.nan)
    if j in model.blocked:
        return TermTest(_score_test(evidence, model, j), math.nan)
    term, span = model.terms[j].without_selection(), model.spans[j]
    information, units = _information(evidence.gram, evidence.penalty, span)
    gradient = evidence.gradient[span] / units / evidence.scale
    # The score at a term of zero, and the score at the fit.
    scores = np.column_stack([gradient, gradient])
    scores[:, 0] += information @ (evidence.coefficients[span] / evidence.scale * units)

    # Whiten the scores: first those of the null space, then the rest given those.
    null, rest, identity = term.null_space, ~term.null_space, np.eye(len(units))
    lower = np.linalg.cholesky(information[np.ix_(null, null)] + DAMPING * np.eye(null.sum()))
    to_null = np.linalg.solve(lower, identity[null])
    overlap = np.linalg.solve(lower, information[np.ix_(null, rest)])
    sizes, directions = np.linalg.eigh(information[np.ix_(rest, rest)] - overlap.T @ overlap)
    sizes, directions = sizes[sizes > _UNSEEN], directions[:, sizes > _UNSEEN]
    to_rest = directions.T @ (identity[rest] - overlap.T @ to_null) / np.sqrt(sizes)[:, None]
    # A tensor product's penalties count alike, so that the test does not depend on its own λs.
    penalty = (term.penalties / term.penalties.max(axis=1)[:, None]).sum(axis=0)[rest]
    prior = directions * np.sqrt(sizes) * (units[rest] / np.sqrt(penalty))[:, None]
    _, roots, turn = np.linalg.svd(prior, full_matrices=False)

    edf = float(evidence.edf[span].sum())
    count = int(np.count_nonzero(roots > 1e-12 * roots.max(initial=0)))
    if evidence.from_residuals:  # Keep half the residuals for the noise.
        count = min(count, math.ceil(edf - null.sum() + evidence.dof / 2))
    to_rest = turn[:count] @ to_rest
    unpenalized, penalized = to_null @ scores, to_rest @ scores
    left_over = float(np.sum(penalized[:, 1] ** 2))
    if model.terms[j].is_selected:  # The test frees the null space of its penalty too.
        left_over += float(np.sum(unpenalized[:, 1] ** 2))
    freed = count + int(null.sum()) * model.terms[j].is_selected
    scale, dof = _noise_apart(evidence, model, j, left_over, freed)

    def p_value(tested_null: Array) -> float:
        if not dof:
            return math.nan
        whitener = np.vstack([tested_null, to_rest])
        z = whitener @ scores[:, 0] / scale
        if evidence.excess is not None:
            z = _whitened_again(z, evidence, span, units, whitener)
        in_null_space, in_rest = np.split(z, [len(tested_null)])
        return likelihood_ratio.p_value(in_null_space, in_rest, roots[:count] ** 2, dof)

    has_line = term.is_curve and null.any()
    return TermTest(p_value(to_null), p_value(to_null[1:]) if has_line else math.nan)


def concurvity(gram: Gram, model: ModelTerms, coefficients: Floats, j: int) -> float:
    """The share of term j's variance that the other fixed terms can match."""
    span, penalty = model.spans[j], 1e-10 * gram.diagonal + 1e-300
    if model.terms[j].is_random or not coefficients[span].any():
        return math.nan
    for term, other in zip(model.terms, model.spans, strict=True):
        if term.is_random:
            penalty[other] = 1e20 * gram.diagonal[other].max()
    information, units = _information(gram, penalty, span)
    own = coefficients[span] / np.abs(coefficients[span]).max()
    spread = (
        own @ gram.shared[span, span] @ own - (gram.shared[0, span] @ own) ** 2 / gram.diagonal[0]
    )
    if spread <= 0:  # Close to separation, one row can hold all the weight.
        return math.nan
    return float(np.clip(1 - (own * units) @ information @ (own * units) / spread, 0, 1))


def _information(gram: Gram, penalty: Floats, span: slice) -> tuple[Floats, Floats]:
    """The Schur complement of the other terms, with each column in `units` of its own length."""
    root = gram.invert(_with_unit_penalty(gram, penalty, span))[0].root[span]
    units = np.sqrt(_lengths_squared(gram, span))
    spread = root * units[:, None]
    return np.linalg.inv(spread @ spread.T) - np.eye(len(units)), units


def _whitened_again(
    z: Floats, evidence: Evidence, span: slice, units: Floats, whitener: Floats
) -> Floats:
    """Coordinates z = `whitener` @ scores, less the further variance that the sandwich finds.

    This comes after the model's own whitening, which alone frees the bends of any true slope.
    """
    assert evidence.excess is not None
    root = evidence.gram.invert(_with_unit_penalty(evidence.gram, evidence.penalty, span))[0].root
    # Column k raises the term's coefficient k by one unit, and lets the other terms adjust.
    directions = root @ np.linalg.pinv(root[span] * units[:, None])
    further = evidence.excess(directions @ whitener.T)
    axes, sizes, _ = np.linalg.svd(further, full_matrices=False)
    return np.asarray(z + axes @ (axes.T @ z * (1 / np.hypot(1, sizes) - 1)))


def _with_unit_penalty(gram: Gram, penalty: Floats, span: slice) -> Floats:
    """A moderate penalty in place of a term's own, which can be taken off again without loss."""
    penalty = np.maximum(penalty, DAMPING * gram.diagonal)
    penalty[span] = _lengths_squared(gram, span)
    return penalty


def _lengths_squared(gram: Gram, span: slice) -> Floats:
    return np.asarray(np.maximum(gram.diagonal[span], 1e-30 * gram.diagonal[span].max()))


def _score_test(evidence: Evidence, model: ModelTerms, j: int) -> float:
    """For many random effects: the sum of squared scores, by Satterthwaite's approximation."""
    gram, span = evidence.gram, model.spans[j]
    covariance = gram.invert(_with_unit_penalty(gram, evidence.penalty, span))[0]
    assert covariance.blocks is not None
    groups = len(covariance.blocks)
    slots = slice(*((end - covariance.shared_size) // groups for end in (span.start, span.stop)))
    precisions = np.asarray(np.linalg.inv(covariance.blocks[:, slots, slots]), float)
    # By Woodbury's identity the information is T(I - LLᵀ)Tᵀ. L has low rank, and T has a block for
    # each group: the root of that group's information, were the shared coefficients known.
    lengths = np.sqrt(_lengths_squared(gram, span)).reshape(-1, groups).T[:, :, None]
    sizes, directions = np.linalg.eigh(precisions / (lengths * lengths.swapaxes(1, 2)))
    sizes = np.maximum(sizes - 1, _UNSEEN)  # less the unit penalty
    roots = lengths * directions * np.sqrt(sizes)[:, None]
    whiten = np.asarray(np.linalg.inv(roots), float)
    shared = covariance.root[span]
    weighted = blocks_times(precisions, shared)
    lower = np.linalg.cholesky(np.eye(shared.shape[1]) + shared.T @ weighted)
    low_rank = blocks_times(whiten, np.linalg.solve(lower, weighted.T).T)
    gradient = blocks_times(whiten, evidence.gradient[span] / evidence.scale)
    effects = blocks_times(roots.swapaxes(1, 2), evidence.coefficients[span] / evidence.scale)
    scores = gradient + effects - low_rank @ (effects @ low_rank)
    inner, seen = low_rank.T @ low_rank, np.count_nonzero(sizes > 2 * _UNSEEN)
    mean, half_variance = seen - np.trace(inner), seen - 2 * np.trace(inner) + np.sum(inner**2)
    scale, dof = _noise_apart(evidence, model, j, float(gradient @ gradient), mean)
    if not (dof and mean > 0.5):
        return math.nan
    statistic = float(scores @ scores) / scale**2 * mean / half_variance
    return likelihood_ratio.f_tail(statistic, mean * mean / half_variance, dof)


def _noise_apart(
    evidence: Evidence, model: ModelTerms, j: int, squares: float, count: float
) -> tuple[float, float]:
    """The noise s.d. over `evidence.scale`, and its dof, once term j is free in `count` penalized
    directions, in which the residuals hold `squares`. It is then independent of the test.

    At REML's choice each penalty equals its range space's df, so the RSS plus the penalties comes
    to n less the dimension of the null space.
    """
    if not evidence.from_residuals:
        return 1.0, evidence.dof
    penalized_df = evidence.edf * model.diagonals.any(axis=0)
    reml_dof = evidence.dof + penalized_df.sum()
    rest, dof = reml_dof - penalized_df[model.spans[j]].sum() - squares, reml_dof - count
    return (math.sqrt(rest / dof), dof) if dof >= 0.5 and rest > 0 else (1.0, 0.0)
