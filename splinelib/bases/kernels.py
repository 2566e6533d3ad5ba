"""Compiled loops over B-splines: their values, and a least-squares problem reduced to a band.

`first[i]` is the index of the first of the degree + 1 B-splines that can be non-zero at x[i].

See chapter 6.
"""

import math

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.compiling import compiled, compiled_sums

_BLOCK = 256


@compiled
def _reciprocal_widths(t: Floats, degree: int) -> Floats:
    """Row p - 1 holds 1 / (t[j + p] - t[j]), or 0 where those knots coincide."""
    table = np.empty((degree, len(t)))
    for p in range(1, degree + 1):
        for j in range(len(t) - p):
            table[p - 1, j] = 1 / (t[j + p] - t[j]) if t[j + p] > t[j] else 0.0
    return table


@compiled
def _cox_de_boor(
    t: Floats,
    per_width: Floats,
    derivative: int,
    unit: float,
    x: Floats,
    first: Indices,
    block: Floats,
) -> None:
    """block[s, i] becomes B-spline first[i] + s at x[i], or at every x if `first` has one entry.

    Derivatives are with respect to x / unit.
    """
    degree = len(per_width)
    for i in range(len(x)):
        block[0, i] = 1.0
    for p in range(1, degree + 1):
        differentiate = p > degree - derivative
        for i in range(len(x)):
            block[p, i] = 0.0
        # Each B-spline of degree p - 1 is shared out between two of degree p.
        for s in range(p - 1, -1, -1):
            lower, upper, scales = block[s], block[s + 1], per_width[p - 1]
            offset = degree - p + 1 + s
            if len(first) == 1 and not differentiate:  # One set of knots: this loop vectorizes.
                j = first[0] + offset
                start, end, scale = t[j], t[j + p], scales[j]
                for i in range(len(x)):
                    share = lower[i] * scale
                    upper[i] += share * (x[i] - start)
                    lower[i] = share * (end - x[i])
                continue
            for i in range(len(x)):
                k = np.uintp(first[i] + offset)
                share = lower[i] * scales[k]
                upper[i] += share * (p * unit if differentiate else x[i] - t[k])
                lower[i] = share * (-p * unit if differentiate else t[k + np.uintp(p)] - x[i])


@compiled
def fill_values(
    t: Floats, derivative: int, unit: float, x: Floats, first: Indices, values: Floats
) -> None:
    """values[i] becomes the non-zero B-splines at x[i], or their derivatives."""
    order = values.shape[1]
    block, per_width = np.empty((order, _BLOCK)), _reciprocal_widths(t, order - 1)
    for start in range(0, len(x), _BLOCK):
        stop = min(start + _BLOCK, len(x))
        _cox_de_boor(t, per_width, derivative, unit, x[start:stop], first[start:stop], block)
        for s in range(order):
            for i in range(stop - start):
                values[np.uintp(start + i), s] = block[s, i]


@compiled
def fill_taylor(
    t: Floats, unit: float, coefficients: Floats, x: Floats, first: Indices, taylor: Floats
) -> None:
    """taylor[i] becomes the Taylor coefficients at x[i] of a combination of B-splines."""
    values, factorial = np.empty(taylor.shape), 1.0
    for k in range(taylor.shape[1]):
        fill_values(t, k, unit, x, first, values)
        for i in range(len(x)):
            # B-splines sum to 1, so one coefficient can come out. A flat piece is then exact.
            base, total = coefficients[first[i]], 0.0
            for s in range(taylor.shape[1]):
                total += values[i, s] * (coefficients[first[i] + s] - base)
            taylor[i, k] = total / factorial if k else total + base
        factorial *= k + 1


@compiled
def fill_columns(first: Indices, columns: Indices) -> None:
    """columns[i] becomes first[i], first[i] + 1, ..."""
    for i in range(len(first)):
        for s in range(columns.shape[1]):
            columns[i, s] = first[i] + s


@compiled
def fill_variance(triangles: Floats, first: Indices, values: Floats, variance: Floats) -> None:
    """variance[i] becomes |triangles[first[i]] @ values[i]|²."""
    for i in range(len(first)):
        piece, squares = np.uintp(first[i]), 0.0
        for k in range(triangles.shape[1]):
            total = 0.0
            for s in range(triangles.shape[2]):
                total += triangles[piece, k, s] * values[i, s]
            squares += total * total
        variance[i] = squares


@compiled_sums
def _absorb(triangle: Floats, target: Floats, top: int, block: Floats, rows: int) -> float:
    """Fold a block's rows into the triangle by Householder reflections; return what is left
    of the sum of squares of y, which is the block's last line."""
    order = len(block) - 1
    for s in range(order):
        column = block[s]
        norm = 0.0
        for i in range(rows):
            norm += column[i] * column[i]
        if norm < 1e-290:
            continue
        diagonal = triangle[top + s, top + s]
        reflected = -math.copysign(math.sqrt(diagonal * diagonal + norm), diagonal)
        head = diagonal - reflected
        triangle[top + s, top + s] = reflected
        for later in range(s + 1, order + 1):
            other = block[later]
            above = triangle[top + s, top + later] if later < order else target[top + s]
            dot = head * above
            for i in range(rows):
                dot += column[i] * other[i]
            step = dot / (reflected * head)
            for i in range(rows):
                other[i] += step * column[i]
            if later < order:
                triangle[top + s, top + later] = above + step * head
            else:
                target[top + s] = above + step * head
    left_over = 0.0
    for i in range(rows):
        left_over += block[order, i] * block[order, i]
    return left_over


@compiled
def group(
    first: Indices, ends: Indices, x: Floats, y: Floats, root_weights: Floats, grouped: Floats
) -> None:
    """Copy x, y and any weights into `grouped`, piece by piece; each piece stops at its end."""
    cursor = np.zeros(len(ends), np.uintp)
    for before in range(len(ends) - 1):
        cursor[before + 1] = ends[before]
    for i in range(len(first)):
        piece = np.uintp(first[i])
        grouped[0, cursor[piece]], grouped[1, cursor[piece]] = x[i], y[i]
        if len(root_weights):
            grouped[2, cursor[piece]] = root_weights[i]
        cursor[piece] += np.uintp(1)


@compiled
def triangularize(
    t: Floats,
    ends: Indices,
    x: Floats,
    y: Floats,
    root_weights: Floats,
    y_centre: float,
    per_scale: float,
    triangle: Floats,
    target: Floats,
) -> float:
    """QR of the weighted design for rows grouped by piece, without ever forming XᵀX.

    Fills the band of the triangle R, and target = Qᵀ(y - y_centre)·per_scale. Returns the sum of
    squares that no coefficients can fit. `root_weights` is empty if all weights are 1.
    """
    order = len(t) - len(target)
    block, per_width = np.empty((order + 1, _BLOCK)), _reciprocal_widths(t, order - 1)
    first = np.zeros(1, np.intp)
    no_derivative = len(first) - 1  # A literal 0 would make Numba compile a second version.
    left_over, start = 0.0, 0
    for piece in range(len(ends)):
        first[0] = piece
        while start < ends[piece]:
            stop = min(start + _BLOCK, ends[piece])
            _cox_de_boor(t, per_width, no_derivative, 1.0, x[start:stop], first, block)
            readings, roots = y[start:stop], root_weights[start:stop]
            for i in range(len(readings)):
                block[order, i] = (readings[i] - y_centre) * per_scale
            for s in range(order + 1):
                for i in range(len(roots)):
                    block[s, i] *= roots[i]
            left_over += _absorb(triangle, target, piece, block, stop - start)
            start = stop
    return left_over
