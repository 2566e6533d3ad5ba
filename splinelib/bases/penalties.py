"""Penalties on the coefficients of a basis (chapter 5)."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines

PENALTIES = ("difference", "curvature", "ridge")
# A solve keeps about 16 digits, less those in the range of sizes among the penalized curves.
_WIDEST_RANGE = 1e12
_KEPT_UP_TO = 64


@dataclass(frozen=True, eq=False)
class Penalty:
    """The penalty |root @ β|², where `root` has independent rows.

    The solver's λ times `lam_unit` is λ in the data's own units.
    """

    root: Floats
    lam_unit: float = 1.0
    exact_split: tuple[Floats, Floats] | None = None

    @cached_property
    def split(self) -> tuple[Floats, Floats]:
        """Bases N of the null space and R of the range space: β = Na + Ru has the penalty |u|²."""
        if self.exact_split is not None:
            return self.exact_split
        rank = len(self.root)
        frame, triangle = np.linalg.qr(self.root.T, mode="complete")
        if rank == 0:
            return frame, frame[:, :0]
        return frame[:, rank:], np.linalg.solve(triangle[:rank], frame[:, :rank].T).T


def differentiate(basis: BSplines, times: int) -> Floats:
    """The map from B-spline coefficients to those of a derivative, with x in `basis.unit`."""
    matrix, t = np.eye(basis.count), basis.t
    for p in range(basis.degree, basis.degree - times, -1):
        t = t[1:-1]
        matrix = (matrix[1:] - matrix[:-1]) * (p * basis.unit / (t[p:] - t[:-p]))[:, None]
    return matrix


def _integrate(basis: BSplines, times: int, columns: Floats, from_left: bool) -> Floats:
    """Undo `differentiate` for each column, starting from 0 at one end."""
    for k in range(times, 0, -1):
        t, p = basis.t[k:-k], basis.degree - k + 1
        steps = columns * ((t[p:] - t[:-p]) / (p * basis.unit))[:, None]
        columns = np.zeros((len(steps) + 1, steps.shape[1]))
        if from_left:
            np.add.accumulate(steps, out=columns[1:])
        else:
            np.add.accumulate(-steps[::-1], out=columns[-2::-1])
    return columns


def _on_derivative(
    basis: BSplines,
    times: int,
    root: Floats,
    sides: tuple[Floats, Floats],
    unit_power: int,
    widest: float = _WIDEST_RANGE,
) -> Penalty:
    """The penalty |root @ c|² on the coefficients c of a derivative.

    `sides` are right inverses of `root`, to be summed from the left and from the right. Summing
    toward the nearer end loses far less to uneven knots than inverting the differences would.
    """
    orders = times + root.shape[1] - len(root)
    null_space = [_integrate(basis, k, np.ones((basis.count - k, 1)), True) for k in range(orders)]
    left, right = (
        _integrate(basis, times, sides[0], True),
        _integrate(basis, times, sides[1], False),
    )
    range_space = np.where(np.abs(left).max(axis=0) < np.abs(right).max(axis=0), left, right)
    sizes = np.linalg.svd(range_space, compute_uv=False) if widest < math.inf else np.zeros(0)
    if len(sizes) and sizes[0] > widest * sizes[3 * len(sizes) // 4]:
        raise ValueError(
            "The knots are spaced so unevenly, or are so many, that this penalty cannot be "
            'computed accurately. Use smoothing_spline or penalty="difference", or transform x, '
            "say by a log."
        )
    lam_unit = math.prod([basis.unit] * unit_power)  # overflows to infinity, where ** would raise
    return Penalty(
        root @ differentiate(basis, times),
        lam_unit,
        (np.concatenate(null_space, axis=1), range_space),
    )


def _on_steps(
    basis: BSplines, times: int, scale: float, unit_power: int, widest: float = _WIDEST_RANGE
) -> Penalty:
    """The squared steps between the coefficients of a derivative, each times `scale`."""
    count = basis.count - times
    index, root = np.arange(count), np.zeros((count - 1, count))
    steps = (index[:, None] > index[:-1]) / scale
    root.flat[:: count + 1], root.flat[1 :: count + 1] = -scale, scale
    return _on_derivative(basis, times, root, (steps, steps - 1 / scale), unit_power, widest)


def difference_penalty(basis: BSplines, order: int = 2) -> Penalty:
    """Squared differences of the coefficients, of this order.

    On uneven knots they are divided differences, so a polynomial of lower degree costs nothing.
    """
    spacing = float(basis.breaks[-1] - basis.breaks[0]) / (len(basis.breaks) - 1) / basis.unit
    return _on_steps(basis, order - 1, spacing ** (order - 1), 0, math.inf)


@lru_cache(16)
def _on_even_knots(pieces: int, degree: int, order: int) -> Penalty:
    """The difference penalty is the same wherever even knots lie. No caller may write to it."""
    return difference_penalty(BSplines.extended(np.arange(pieces + 1.0), degree), order)


def curvature_penalty(basis: BSplines, order: int = 2) -> Penalty:
    """The integral of the squared derivative of this order, between the boundary knots."""
    nodes, weights = np.polynomial.legendre.leggauss(basis.degree - order + 1)
    # Lengths are measured from the knot nearest 0, so that a far origin costs the nodes no digits.
    origin = basis.breaks[np.abs(basis.breaks).argmin()]
    derivative = BSplines((basis.t[order:-order] - origin) / basis.unit, basis.degree - order)
    half = np.diff(derivative.breaks)[:, None] / 2
    values = derivative.matrix((derivative.breaks[:-1, None] + half * (nodes + 1)).ravel())
    gram = values.T @ (values * (half * weights).reshape(-1, 1))
    root = np.asarray(np.linalg.cholesky(gram).T, float)
    inverse = np.asarray(np.linalg.inv(root), float)
    return _on_derivative(basis, order, root, (inverse, inverse), 2 * order - 1)


def ridge_penalty(basis: BSplines) -> Penalty:
    """The squared coefficients of the truncated powers: the jumps in f⁽ᵖ⁾, over p!."""
    return _on_steps(basis, basis.degree, 1 / math.factorial(basis.degree), 2 * basis.degree)


def penalized_basis(
    breaks: Floats, degree: int, penalty: str, order: int = 2
) -> tuple[BSplines, Penalty]:
    """The basis that goes with a named penalty, and that penalty."""
    if penalty == "difference":
        basis = BSplines.extended(breaks, degree)
        gaps = (breaks[1:] - breaks[:-1]).tolist()
        if len(gaps) <= _KEPT_UP_TO and max(gaps) <= min(gaps) * (1 + 1e-13):
            return basis, _on_even_knots(len(gaps), degree, order)
        return basis, difference_penalty(basis, order)
    basis = BSplines.clamped(breaks, degree, "linear")
    return basis, ridge_penalty(basis) if penalty == "ridge" else curvature_penalty(basis, order)
