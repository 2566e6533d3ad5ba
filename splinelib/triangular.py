"""Invert a triangular matrix without SciPy, which a browser lacks."""

import numpy as np

from splinelib.arrays import Array, Floats

_SMALL = 44


def invert_upper(triangle: Array) -> Floats:
    """By halves, so that nearly all the work is matrix products. No pivot may be zero."""
    if len(triangle) <= _SMALL:
        return np.asarray(np.linalg.inv(triangle))
    half, inverse = len(triangle) // 2, np.zeros(triangle.shape)
    top = inverse[:half, :half] = invert_upper(triangle[:half, :half])
    bottom = inverse[half:, half:] = invert_upper(triangle[half:, half:])
    # Leading rows of zeros add nothing to the corner, so a banded triangle costs O(n²).
    first = int(triangle[:half, half:].any(axis=1).argmax())
    inverse[:half, half:] = -top[:, first:] @ (triangle[first:half, half:] @ bottom)
    return inverse


def scaled_condition(triangle: Floats, inverse: Floats) -> float:
    """The Frobenius norm of the inverse, once the triangle's columns are scaled to length 1."""
    squared_lengths = np.einsum("ij,ij->j", triangle, triangle)
    return float(np.sqrt(squared_lengths @ np.einsum("ij,ij->i", inverse, inverse)))
