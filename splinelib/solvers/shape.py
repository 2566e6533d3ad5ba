"""Shape constraints. If the B-spline coefficients never fall, neither does the curve; and if
those of its slope never fall, it is convex.

See chapter 12.
"""

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.solvers.demmler_reinsch import DemmlerReinsch


def holding_lam(solver: DemmlerReinsch, lam: float) -> float:
    """λ, kept just above 0, since the constraint may need coefficients that the data leave open."""
    inverse_eigenvalues = solver.inverse_eigenvalues
    return max(
        lam,
        1e-11
        * float(
            inverse_eigenvalues[len(inverse_eigenvalues) // 4] if len(inverse_eigenvalues) else 1
        ),
    )


def made_monotone(coefficients: Floats, direction: int) -> Floats:
    """Remove what rounding has left of steps that the constraint holds at zero."""
    if not direction:
        return coefficients
    rising = np.maximum.accumulate(direction * coefficients)
    flat = np.diff(rising, prepend=-np.inf) <= 1e-13 * np.abs(rising).max()
    return direction * np.maximum.accumulate(np.where(flat, -np.inf, rising))


def nearest_feasible(
    coefficients: Floats, factor: Floats, constraints: Floats
) -> tuple[Floats, Floats]:
    """The shortest u for which ``constraints @ (coefficients + factor @ u)`` is not negative.

    Also returns an orthonormal basis of the changes to u that keep the active constraints active.
    """
    normals, needs = constraints @ factor, -constraints @ coefficients
    if (needs <= 1e-14 * np.abs(constraints) @ np.abs(coefficients)).all():
        return np.zeros(factor.shape[1]), np.eye(factor.shape[1])
    lengths = np.linalg.norm(normals, axis=1)
    normals, needs = normals / lengths[:, None], needs / lengths
    # Lawson and Hanson: the dual of a least-distance problem is non-negative least squares.
    # It keeps its digits only if `needs` is scaled by about the length of the answer.
    length = needs.max()
    for _ in range(8):
        scale = length
        held = _positive_support(np.vstack([normals.T, needs / scale]))
        left, sizes, right = np.linalg.svd(normals[held])
        rank = int((sizes > 1e-14).sum())
        shift = right[:rank].T @ (needs[held] @ left[:, :rank] / sizes[:rank])
        length = np.linalg.norm(shift)
        if length < 10 * scale:
            break
    return shift, right[rank:].T


def _positive_support(matrix: Floats) -> Array:
    """Which entries are positive in the v ≥ 0 that brings matrix @ v nearest (0, ..., 0, 1)."""
    target = np.zeros(len(matrix))
    target[-1] = 1
    v = np.zeros(matrix.shape[1])
    tried: set[bytes] = set()
    while True:
        # A projection has a far smaller rounding error than target - matrix @ v.
        frame = np.linalg.qr(matrix[:, v > 0], mode="complete")[0][:, np.count_nonzero(v) :]
        missed = frame @ frame[-1]
        gains = np.where(v > 0, 0, missed @ matrix)
        support = v > 0
        # Only rounding can bring a support back, and then it is as good as any.
        if gains.max() <= 1e-15 or support.tobytes() in tried:
            return support
        tried.add(support.tobytes())
        support[gains.argmax()] = True
        while True:
            trial = np.zeros(len(v))
            trial[support] = np.linalg.lstsq(matrix[:, support], target, rcond=None)[0]
            blocked = np.flatnonzero(trial < 0)
            if len(blocked) == 0:
                break
            shares = v[blocked] / (v[blocked] - trial[blocked])
            v = np.maximum(v + shares.min() * (trial - v), 0)
            support[blocked[shares.argmin()]] = False
        v = trial
