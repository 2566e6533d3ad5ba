"""Design matrices: the truncated power, B-spline and natural bases, and R's bs and ns.

See chapters 2, 3 and 6.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats, extent
from splinelib.bases.bsplines import MAX_DEGREE, BSplines
from splinelib.bases.formulas import is_in_formula, stateful
from splinelib.bases.knots import MAX_KNOTS, quantile_breaks, read_positions, with_boundary
from splinelib.inputs.axis import Axis
from splinelib.inputs.columns import as_column, complete
from splinelib.inputs.options import check_count, check_size

MAX_DENSE_ENTRIES = 250_000_000


class BasisMatrix(np.ndarray):
    """An array from :func:`bs` or :func:`ns` that remembers its knots.

    Attributes
    ----------
    knots : ndarray
        The interior knots.
    boundary : ndarray, shape (2,)
        The boundary knots.
    """

    knots: Array
    boundary: Array

    def __array_finalize__(self, source: Any) -> None:
        self.__dict__.update(getattr(source, "__dict__", {}))

    def __array_wrap__(self, array: Array, *_: Any) -> Any:
        return np.asarray(array)[()]  # Arithmetic gives plain arrays.


def with_knots(values: Floats, knots: Array, boundary: Array) -> BasisMatrix:
    matrix = values.view(BasisMatrix)
    matrix.knots, matrix.boundary = knots, boundary
    return matrix


def _read_x(x: ArrayLike) -> tuple[Floats, Axis]:
    given = as_column(np.atleast_1d(complete(x, "x")), "x")
    axis = Axis.of(given)
    return axis.encode(given, "x"), axis


def _check_dense(rows: int, columns: int) -> None:
    remedy = "bspline_basis(..., sparse=True) has no limit."
    check_size(rows * columns, MAX_DENSE_ENTRIES, "entries in a dense basis matrix", remedy)


def _read_boundary(boundary: ArrayLike | None, x: Floats, axis: Axis) -> tuple[float, float]:
    if boundary is None:
        low, high, _ = extent(x) if len(x) else (0.0, 0.0, True)
        if not low < high:
            raise ValueError(
                "x has fewer than two distinct values, so it gives no range; pass boundary= too."
            )
        return low, high
    ends = axis.read(boundary, "boundary")
    if ends.shape != (2,) or not ends[0] < ends[1]:
        raise ValueError(f"boundary must be two values, the lower first; got {boundary}.")
    return ends[0], ends[1]


def _truncated_power(u: Floats, power: int, derivative: int) -> Floats:
    if derivative > power:
        return np.zeros(u.shape)
    values = np.where(u >= 0, float(math.perm(power, derivative)), 0.0)
    positive = np.maximum(u, 0)
    for _ in range(power - derivative):  # Products are many times faster than np.power.
        values *= positive
    return values


def truncated_power_basis(
    x: ArrayLike, knots: ArrayLike, degree: int = 3, derivative: int = 0
) -> Floats:
    """The columns 1, x, ..., xᵖ, and (x - κ)₊ᵖ for each knot κ.

    This basis is for understanding. To fit, use B-splines, which span the same curves.

    Parameters
    ----------
    x : array_like, shape (n,)
        Time stamps count in days since 1970-01-01.
    knots : array_like, shape (K,)
        Positions; their columns come in rising order.
    degree : int
        The degree p.
    derivative : int
        Give this derivative of each column.

    Returns
    -------
    ndarray, shape (n, K + p + 1)

    Examples
    --------
    >>> import splinelib as sl
    >>> sl.truncated_power_basis([0, 1, 3], [1], degree=2)
    array([[1., 0., 0., 0.],
           [1., 1., 1., 0.],
           [1., 3., 9., 4.]])
    """
    points, axis = _read_x(x)
    positions = read_positions(knots, axis)
    degree = check_count(degree, "degree", 0, MAX_DEGREE)
    order = check_count(derivative, "derivative")
    _check_dense(len(points), len(positions) + degree + 1)
    absolute = points + axis.offset
    powers = [math.perm(k, order) * absolute ** max(k - order, 0) for k in range(degree + 1)]
    return np.column_stack([*powers, _truncated_power(points[:, None] - positions, degree, order)])


def natural_basis(x: ArrayLike, knots: ArrayLike, derivative: int = 0) -> Floats:
    """A basis for the cubic splines that are straight lines outside their outer knots.

    With κ₁ < ... < κ_K and d_k(x) = ((x - κ_k)₊³ - (x - κ_K)₊³) / (κ_K - κ_k), the columns are
    1, x, and d_k - d_(K-1) for k up to K - 2. :func:`ns` spans the same curves with B-splines.

    Parameters
    ----------
    x : array_like, shape (n,)
    knots : array_like, shape (K,)
        At least two distinct positions, the outer two included.
    derivative : int
        Give this derivative of each column.

    Returns
    -------
    ndarray, shape (n, K)

    Examples
    --------
    >>> import splinelib as sl
    >>> sl.natural_basis([1, 2, 3, 4], [0, 1, 2])[:, 2]
    array([0.5, 3. , 6. , 9. ])
    """
    points, axis = _read_x(x)
    at = read_positions(knots, axis)
    order = check_count(derivative, "derivative")
    if len(at) < 2 or (np.diff(at) == 0).any():
        raise ValueError(f"knots must be at least two distinct positions; got {knots!r}.")
    _check_dense(len(points), len(at))
    # Past the last knot the cubics cancel, so the line that is left is written out.
    inside = np.minimum(points, at[-1])[:, None]
    d = _truncated_power(inside - at[:-1], 3, order) / (at[-1] - at[:-1])
    columns = d[:, :-1] - d[:, -1:]
    if order == 0:
        columns += (points[:, None] - inside) * 3 * (at[-2] - at[:-2])
    elif order > 1:
        columns[points >= at[-1]] = 0
    return np.column_stack([truncated_power_basis(points + axis.offset, [], 1, order), columns])


def bspline_basis(
    x: ArrayLike,
    knots: ArrayLike,
    degree: int = 3,
    boundary: ArrayLike | None = None,
    derivative: int = 0,
    sparse: bool = False,
) -> Any:
    """All K + p + 1 B-splines of degree p with these interior knots. Each row sums to 1.

    Parameters
    ----------
    x : array_like, shape (n,)
    knots : array_like, shape (K,)
        Interior positions. Each repeat of a knot gives up one continuous derivative there.
    degree : int
    boundary : (low, high), optional
        By default the range of x. Beyond it the end polynomials go on.
    derivative : int
        Give this derivative of each column.
    sparse : bool
        Return a SciPy CSR array. A dense matrix may have at most 250 million entries.

    Returns
    -------
    ndarray or csr_array, shape (n, K + p + 1)

    Examples
    --------
    >>> import splinelib as sl
    >>> sl.bspline_basis([0, 0.5, 2], [1], degree=1)
    array([[1. , 0. , 0. ],
           [0.5, 0.5, 0. ],
           [0. , 0. , 1. ]])
    """
    if boundary is None and is_in_formula():
        raise ValueError(
            "This formula would not remember the boundary of bspline_basis, so its predictions "
            "would be wrong. Give boundary=, or write `from splinelib import bs` and use bs."
        )
    points, axis = _read_x(x)
    low, high = _read_boundary(boundary, points, axis)
    breaks = with_boundary(read_positions(knots, axis), low, high, axis, repeats=True)
    basis = BSplines.clamped(breaks, check_count(degree, "degree", 0, MAX_DEGREE))
    order = check_count(derivative, "derivative")
    if sparse:
        return basis.sparse_matrix(points, order)
    _check_dense(len(points), basis.size)
    return basis.matrix(points, order)


def _r_breaks(
    x: Floats,
    axis: Axis,
    df: int | None,
    knots: ArrayLike | None,
    boundary: ArrayLike | None,
    columns_without_knots: int,
) -> Floats:
    low, high = _read_boundary(boundary, x, axis)
    if df is None:
        positions = read_positions([] if knots is None else knots, axis)
    elif knots is not None:
        raise ValueError("Both df and knots were given, but each fixes the other; give only one.")
    else:
        count = check_count(df, "df", columns_without_knots, MAX_KNOTS) - columns_without_knots
        inside = x[(low <= x) & (x <= high)]
        if count and (len(inside) == 0 or inside.min() == inside.max()):
            raise ValueError("x has too few values within boundary to place knots; give knots=.")
        positions = quantile_breaks(inside, count)[1:-1] if count else np.zeros(0)
    _check_dense(len(x), len(positions) + columns_without_knots)
    return with_boundary(positions, low, high, axis, repeats=True)


@stateful
def bs(
    x: ArrayLike,
    df: int | None = None,
    *,
    knots: ArrayLike | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary: ArrayLike | None = None,
) -> BasisMatrix:
    """The columns of R's ``splines::bs``.

    In a formula for statsmodels, patsy or formulaic it keeps its knots for predictions, as in R.
    Import it by name, as ``from splinelib import bs``: patsy cannot keep state for ``sl.bs``, so
    that is refused there. formulaic's ``get_model_matrix`` needs ``context={"bs": bs}``.

    Parameters
    ----------
    x : array_like, shape (n,)
    df : int, optional
        The number of columns; df - degree - intercept knots go at quantiles of x. Where ties
        make quantiles coincide R repeats a knot, and this takes quantiles of the distinct x.
    knots : array_like, optional
        Interior positions, in place of `df`.
    degree : int
    intercept : bool
        If False the first B-spline is left out, and a model needs its own constant column.
    boundary : (low, high), optional
        By default the range of x.

    Returns
    -------
    BasisMatrix, shape (n, df)
        For the same columns at new x, pass its `knots` and `boundary`.

    Examples
    --------
    >>> import splinelib as sl
    >>> B = sl.bs(range(11), df=4)
    >>> B.knots
    array([5.])
    >>> sl.bs([5], knots=B.knots, boundary=B.boundary).tolist()
    [[0.25, 0.5, 0.25, 0.0]]
    """
    points, axis = _read_x(x)
    degree = check_count(degree, "degree", 1, MAX_DEGREE)
    breaks = _r_breaks(points, axis, df, knots, boundary, degree + bool(intercept))
    values = BSplines.clamped(breaks, degree).matrix(points)[:, 0 if intercept else 1 :]
    shown = axis.decode(breaks)
    return with_knots(values, shown[1:-1], shown[[0, -1]])


@stateful
def ns(
    x: ArrayLike,
    df: int | None = None,
    *,
    knots: ArrayLike | None = None,
    intercept: bool = False,
    boundary: ArrayLike | None = None,
) -> BasisMatrix:
    """The columns of R's ``splines::ns``: cubic splines that are straight beyond the boundary.

    These are also called restricted cubic splines. The arguments, and the use in a formula, are
    those of :func:`bs`; `df` places df - 1 - intercept interior knots.

    Returns
    -------
    BasisMatrix, shape (n, df)

    Examples
    --------
    >>> import splinelib as sl
    >>> sl.ns(range(10), df=3).knots
    array([3., 6.])
    """
    points, axis = _read_x(x)
    breaks = _r_breaks(points, axis, df, knots, boundary, 1 + bool(intercept))
    check_size(len(breaks) - 2, MAX_KNOTS, "knots for ns", "bspline_basis has no limit.")
    shown = axis.decode(breaks)
    values = BSplines.natural(breaks, bool(intercept)).matrix(points)
    return with_knots(values, shown[1:-1], shown[[0, -1]])
