"""The Demmler–Reinsch basis: penalized least squares with one λ, as in chapters 5 and 7.

One singular value decomposition turns the problem into independent directions, each shrunk by
1 / (1 + λd), where d is its eigenvalue of the penalty. After that, df and the scores cost O(m)
for each λ, from 0 to infinity inclusive.
"""

import numpy as np

from splinelib.arrays import Floats
from splinelib.solvers import criteria
from splinelib.solvers.reduction import Reduced

_EPSILON = float(np.finfo(float).eps)


class Spectrum:
    """A penalized problem as independent directions, and all that follows from them.

    Attributes
    ----------
    directions : ndarray, shape (m, rank)
        Coefficient vectors whose curves are orthonormal at the weighted data, null space first.
    inverse_eigenvalues : ndarray
        1/d for each penalized direction, falling.
    coordinates : ndarray, shape (rank,)
        y's component along each direction.
    unseen : ndarray
        Coefficient vectors of unit penalty that the data do not see at all.
    noise : float
        How large their curves may still be at the data, through rounding.
    """

    rows: int
    null_dimension: int
    df_range: tuple[int, int]
    directions: Floats
    inverse_eigenvalues: Floats
    coordinates: Floats
    unseen: Floats
    left_over: float
    noise: float = 0.0

    @property
    def lam_range(self) -> tuple[float, float]:
        if len(self.inverse_eigenvalues) == 0:
            return 0.01, 100.0
        return float(self.inverse_eigenvalues[-1]) / 100, float(self.inverse_eigenvalues[0]) * 100

    @property
    def first_grid(self) -> tuple[float, float, float]:
        return *self.lam_range, 0.25

    @property
    def reml_dof(self) -> int:
        return self.rows - self.null_dimension

    def bounded(self, lam: float) -> float:
        """λ, with 0 and infinity replaced by values that give those limits to every digit."""
        low, high = self.lam_range
        return min(max(lam, low / criteria.LIMIT_FACTOR), high * criteria.LIMIT_FACTOR)

    def removed(self, lams: Floats) -> Floats:
        """The share λd / (1 + λd) taken from each penalized direction; a row for each λ."""
        return lams[:, None] / (lams[:, None] + self.inverse_eigenvalues)

    def kept(self, lam: float | Floats) -> Floats:
        """The share 1 / (1 + λd) that each direction keeps. A column of λs gives a row for each."""
        penalized = self.inverse_eigenvalues / (self.inverse_eigenvalues + lam)
        return np.concatenate(
            [np.ones((*penalized.shape[:-1], self.null_dimension)), penalized], -1
        )

    def df(self, lam: float) -> float:
        return float(self.kept(lam).sum())

    def coefficients(self, lam: float) -> Floats:
        return self.directions @ (self.kept(lam) * self.coordinates)

    def covariance_factor(self, lam: float) -> Floats:
        """F with F @ F.T = (XᵀWX + λP)⁻¹."""
        seen = self.directions * np.sqrt(self.kept(lam))
        # Dividing by a tiny λ would turn the rounding in `unseen` into variance at the data. If
        # the fit interpolates, σ is 0 and that does no harm.
        floor = (1e6 * self.noise) ** 2 if self.df_range[1] < self.rows else 0.0
        return np.hstack([seen, self.unseen / np.sqrt(max(self.bounded(lam), floor))])

    def residual_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        """The RSS and n - df for each λ."""
        removed = self.removed(lams)
        rss = self.left_over + removed**2 @ self.coordinates[self.null_dimension :] ** 2
        return rss, removed.sum(axis=1) + (self.rows - self.df_range[1])

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        """The penalized RSS and -log det₊(I - S) for each λ."""
        cost = self.left_over + self.removed(lams) @ self.coordinates[self.null_dimension :] ** 2
        return cost, np.log1p(self.inverse_eigenvalues / lams[:, None]).sum(axis=1)

    def reml(self, lams: Floats, total_weight: float) -> Floats:
        return criteria.reml(*self.likelihood_terms(lams), self.reml_dof, total_weight / self.rows)

    def gcv(self, lams: Floats, total_weight: float) -> Floats:
        return criteria.gcv(*self.residual_terms(lams), self.rows, total_weight)

    def left_out_ss(self, weighted_curves: Floats, weighted_y: Floats, lams: Floats) -> Floats:
        """Σ w·(leave-one-out residual)² over some rows, given √w·X @ directions and √w·y there."""
        # 1 - leverage, and the residuals, at λ = 0
        at_zero = 1 - np.einsum("ij,ij->i", weighted_curves, weighted_curves)
        residuals = weighted_y - weighted_curves @ self.coordinates
        # A row that λ = 0 interpolates has only rounding error in both.
        interpolated = at_zero < 1e-10
        at_zero[interpolated] = residuals[interpolated] = 0
        range_space, removed = weighted_curves[:, self.null_dimension :], self.removed(lams)
        errors = residuals + (removed * self.coordinates[self.null_dimension :]) @ range_space.T
        one_less_leverage = at_zero + removed @ (range_space**2).T
        undefined = np.full(errors.shape, np.inf)
        left_out = np.divide(errors, one_less_leverage, out=undefined, where=one_less_leverage > 0)
        return np.asarray((left_out**2).sum(axis=1))


class DemmlerReinsch(Spectrum):
    """Minimizes a reduced sum of squares plus λ|u|², where β = null_space @ a +
    range_space @ u."""

    def __init__(self, reduced: Reduced, null_space: Floats, range_space: Floats) -> None:
        self.rows, self.null_dimension = reduced.rows, null_space.shape[1]
        frame, triangle = np.linalg.qr(reduced.matrix @ null_space)
        pivots = np.abs(np.diag(triangle))
        if len(pivots) < self.null_dimension or (pivots <= 1e-14 * pivots.max(initial=0)).any():
            raise ValueError(
                f"x has too few distinct values to determine the {self.null_dimension} "
                "coefficients that the penalty leaves free. Use a lower degree or another penalty."
            )
        null_space = np.linalg.solve(triangle.T, null_space.T).T
        seen = reduced.matrix @ range_space
        self.noise = noise = 8 * _EPSILON * reduced.blur * float(np.linalg.norm(seen))
        for _ in range(2):  # The second pass removes the rounding error of the first.
            overlap = frame.T @ seen
            seen, range_space = seen - frame @ overlap, range_space - null_space @ overlap
        left, sizes, right = np.linalg.svd(seen, full_matrices=len(seen) < seen.shape[1])
        rank = min(int((sizes > noise).sum()), self.rows - self.null_dimension)
        # The last singular vectors are not quite orthogonal to the null space, along which y may
        # be huge, so orthogonalize them again.
        frame, triangle = np.linalg.qr(np.hstack([frame, left[:, :rank]]))
        frame, range_space = frame * np.sign(np.diag(triangle)), range_space @ right.T
        self.directions = np.hstack([null_space, range_space[:, :rank] / sizes[:rank]])
        self.unseen = range_space[:, rank:]
        self.inverse_eigenvalues = sizes[:rank] ** 2
        self.coordinates = frame.T @ reduced.target
        self.df_range = (self.null_dimension, self.null_dimension + rank)
        missed = reduced.target - frame @ self.coordinates
        interpolates = self.df_range[1] == self.rows
        self.left_over = 0.0 if interpolates else reduced.left_over + float(missed @ missed)
