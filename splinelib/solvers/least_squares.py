"""Penalized least squares with several penalties, which may overlap (chapter 17).

Every term's coefficients are chosen so that its penalties are diagonal. That is possible even for
a tensor product, whose two penalties commute. The total penalty is then diag(Σ λⱼsⱼ), its log
determinant is a sum of logs, and a Cholesky factor keeps its digits at any λ up to infinity.
"""

import contextlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.solvers.criteria import LIMIT_FACTOR
from splinelib.terms.arrow import Covariance, Gram

DAMPING = 1e-13
"""Where rounding would hide a penalty, it counts for at least this share of the information."""

_LOG_LIMIT = math.log(LIMIT_FACTOR)


@dataclass(frozen=True, eq=False)
class Penalties:
    """Row j of `diagonals` is sⱼ. As log λⱼ goes from `low` to `high`, its term turns smooth."""

    diagonals: Floats
    low: Floats
    high: Floats

    @classmethod
    def beside(cls, diagonals: Floats, information: Floats) -> "Penalties":
        """With the ranges that follow from the diagonal of XᵀWX."""
        low, high = np.zeros((2, len(diagonals)))
        for j, row in enumerate(diagonals):
            own = row > 0
            seen = own & (information > 1e-12 * information[own].max(initial=0))
            if seen.any():
                ratios = np.log(information[seen] / row[seen])
                low[j], high[j] = ratios.min(), ratios.max()
        return cls(diagonals, low - math.log(100), high + math.log(100))

    @cached_property
    def penalized(self) -> Array:
        """Which coefficients lie outside the null space."""
        return np.asarray(self.diagonals.any(axis=0))

    @cached_property
    def null_dimension(self) -> int:
        return int(np.count_nonzero(~self.penalized))

    def bounded(self, log_lams: Floats) -> Floats:
        """With λ = 0 and infinity replaced by values that give those limits to every digit."""
        return np.minimum(np.maximum(log_lams, self.low - _LOG_LIMIT), self.high + _LOG_LIMIT)


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A deviance at `coefficients` plus d: value - 2 gradient @ d + d @ gram @ d."""

    coefficients: Floats
    value: float
    gradient: Floats
    gram: Gram

    def at(self, coefficients: Floats) -> float:
        move = coefficients - self.coefficients
        return self.value + float(move @ (self.gram.times(move) - 2 * self.gradient))


class Solution:
    """The minimum of a quadratic plus the penalty. Raises LinAlgError if it is not determined.

    Attributes
    ----------
    parts : ndarray
        Row j is λⱼsⱼ.
    penalty : ndarray
        The diagonal of S = Σ λⱼSⱼ.
    damped_penalty : ndarray
        The same, raised where rounding would hide it. The step and V are found with this.
    covariance : Covariance
        V = (XᵀWX + S)⁻¹.
    pivots : ndarray
        For each coefficient, the share of its information that the earlier ones do not explain.
    """

    covariance: Covariance

    def __init__(self, quadratic: Quadratic, penalties: Penalties, log_lams: Floats) -> None:
        self.quadratic, self.penalties, gram = quadratic, penalties, quadratic.gram
        self.log_lams = penalties.bounded(log_lams)
        self.parts = penalties.diagonals * np.exp(self.log_lams)[:, None]
        self.penalty = penalty = self.parts.sum(axis=0)
        self.damped_penalty, self.pivots = penalty, np.zeros(1)
        with contextlib.suppress(np.linalg.LinAlgError):
            self.covariance, self.pivots = gram.invert(penalty)
        if self.pivots.min() < 1e3 * DAMPING:
            self.damped_penalty = np.maximum(penalty, DAMPING * gram.diagonal * penalty.any())
            self.covariance, self.pivots = gram.invert(self.damped_penalty)
        # A step from `coefficients` refines it. But a coefficient that the penalty all but removes
        # starts from 0, since the rounding of a step to there would be heavily penalized.
        start, descent = quadratic.coefficients, quadratic.gradient
        removed = penalty > 1e6 * gram.diagonal
        if removed.any():
            start, descent = start * ~removed, descent + gram.times(start * removed)
        self.coefficients = start + self.covariance.times(descent - penalty * start)

    @cached_property
    def cost(self) -> float:
        """The deviance plus the penalty."""
        return self.quadratic.at(self.coefficients) + float(self.penalty @ self.coefficients**2)

    @cached_property
    def log_det(self) -> float:
        """log det(XᵀWX + S) - log det₊(S)."""
        sizes = (self.quadratic.gram.diagonal + self.damped_penalty) * self.pivots
        return float(np.log(sizes / np.where(self.penalties.penalized, self.penalty, 1)).sum())

    @cached_property
    def edf(self) -> Floats:
        """Each coefficient's effective degrees of freedom: the diagonal of V XᵀWX = I - VS."""
        gone = self.penalty > 1e16 * self.quadratic.gram.diagonal
        return np.where(gone, 0, 1 - self.damped_penalty * self.covariance.diagonal)

    @cached_property
    def inflation(self) -> float:
        """The largest variance inflation factor outside the null space. It multiplies rounding."""
        factors = (self.quadratic.gram.diagonal + self.penalty) * self.covariance.diagonal
        return float(factors.max(initial=1, where=self.penalties.penalized))

    @cached_property
    def coefficient_slopes(self) -> Floats:
        """Column j is the derivative of `coefficients` in log λⱼ, which is -V λⱼSⱼβ."""
        return -self.covariance.times((self.parts * self.coefficients).T)

    def directions(self, j: int) -> tuple[Floats, Floats]:
        """What follows if λⱼ alone is multiplied by r, for a penalty on shared coefficients.

        Returns the share h that λⱼ removes in each of some directions, and a matrix U. V then
        becomes V - (VU) diag((r - 1) / (1 - h + rh)) (VU)ᵀ.
        """
        own = np.flatnonzero(self.penalties.diagonals[j])
        roots = np.sqrt(self.parts[j, own])[:, None]
        spread = self.covariance.root[own] * roots
        removed, vectors = np.linalg.eigh(spread @ spread.T)
        lifted = np.zeros((len(self.coefficients), len(own)))
        lifted[own] = vectors * roots
        return removed.clip(0, 1), lifted
