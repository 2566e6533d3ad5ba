"""Array types, and small helpers for arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from splinelib.compiling import compiled

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """A view that cannot be written to."""
    view = array.view()
    view.setflags(write=False)
    return view


def writable(array: Array) -> Array:
    """The array as a kernel takes it. Numba would compile again for a read-only or strided one."""
    return array if array.flags.carray else array.copy()


def power_of_two_near(size: float) -> float:
    """A unit to measure `size` in. Dividing by a power of two rounds nothing."""
    return math.ldexp(0.5, math.frexp(size)[1]) if size > 0 else 1.0


@compiled
def _extent(values: Floats) -> tuple[float, float, bool]:
    descents = 0
    for i in range(1, len(values)):
        descents += values[i] < values[i - 1]
    low, high = values[0], values[len(values) - 1]
    for i in range(len(values) if descents else 0):
        low = values[i] if values[i] < low else low
        high = values[i] if values[i] > high else high
    return low, high, descents == 0


def extent(values: Floats) -> tuple[float, float, bool]:
    """The least and greatest of one or more values, and whether they are in rising order."""
    return _extent(writable(values))


def centre_and_scale(y: Floats) -> tuple[float, float]:
    """Mid-range, and a power of two near half the range. Solvers fit (y - y_centre) / y_scale."""
    low, high, _ = extent(y)
    half = high / 2 - low / 2
    return low / 2 + high / 2, power_of_two_near(half and max(half, 1e-300))  # so 1 / it is finite


def batches(rows: int, width: int) -> list[slice]:
    """Runs of rows, so that a matrix of this width for each run stays in cache."""
    step = max((1 << 17) // width, 64)
    return [slice(start, start + step) for start in range(0, rows, step)]
