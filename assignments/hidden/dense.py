"""Splines by SciPy and full matrices, so that the answers do not rest on splinelib."""

import numpy as np
from scipy.interpolate import BSpline, CubicSpline
from scipy.optimize import brentq


def bsplines(x: np.ndarray, knots: np.ndarray, at: np.ndarray, degree: int = 3) -> np.ndarray:
    """The B-splines on the range of `x`, at the points `at`. The end pieces go on beyond it."""
    t = np.r_[[x.min()] * (degree + 1), knots, [x.max()] * (degree + 1)]
    return BSpline(t, np.eye(len(t) - degree - 1), degree)(at)


def natural_splines(knots: np.ndarray, at: np.ndarray) -> np.ndarray:
    """A basis of the natural cubic splines. `knots` includes the two ends."""
    basis = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = np.clip(at, knots[0], knots[-1])
    return basis(inside) + (at - inside)[:, None] * basis(inside, 1)


def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y, rcond=None)[0]


def penalty(x: np.ndarray) -> np.ndarray:
    """The matrix Ω of Lemma 4.4, for rising x."""
    h = np.diff(x)
    Q = np.diff(np.diff(np.eye(len(x)), axis=0) / h[:, None], axis=0).T
    R = np.diag((h[:-1] + h[1:]) / 3) + np.diag(h[1:-1] / 6, 1) + np.diag(h[1:-1] / 6, -1)
    return Q @ np.linalg.solve(R, Q.T)


def smoother(x: np.ndarray, lam: float) -> np.ndarray:
    return np.linalg.inv(np.eye(len(x)) + lam * penalty(x))


def eigenvalues(x: np.ndarray) -> np.ndarray:
    """The eigenvalues of Ω, with the two that belong to straight lines exactly zero."""
    return np.r_[0, 0, np.linalg.eigvalsh(penalty(x))[2:]]


def lam_for_df(d: np.ndarray, df: float) -> float:
    return np.exp(brentq(lambda log: np.sum(1 / (1 + np.exp(log) * d)) - df, -200, 200))


def smoother_with_df(x: np.ndarray, df: float) -> np.ndarray:
    return smoother(x, lam_for_df(eigenvalues(x), df))


def uneven(rng: np.random.Generator, n: int, length: float) -> np.ndarray:
    """Rising points up to `length`, with no gap more than three times another."""
    steps = rng.uniform(0.5, 1.5, n)
    return np.round(length * np.cumsum(steps) / steps.sum(), 3)
