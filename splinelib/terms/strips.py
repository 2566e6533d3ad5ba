"""Sparse rows of a design, held as strips of four neighbouring entries, and their products.

Four is the number of cubic B-splines that reach a point. So a curve takes one strip, even if each
of many groups has a curve of its own, and a tensor product takes four.
"""

from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.compiling import compiled

WIDTH = 4
ONE_GROUP = np.zeros(0, np.uint32)
_ROWS_IN_CACHE = 512


class Strips(NamedTuple):
    """In row i, strip s holds values[s, i] from column first[s, i] on.

    A strip may end in zeros that overhang the last column, so arrays that are indexed by column
    have WIDTH - 1 spare entries.
    """

    first: Array
    values: Floats

    @classmethod
    def empty(cls, count: int, rows: int) -> "Strips":
        return cls(np.empty((count, rows), np.uint32), np.empty((count, rows, WIDTH)))

    @classmethod
    def of_band(cls, first: Array, values: Floats) -> "Strips":
        """From rows that hold any number of values from column first[i] on."""
        if values.shape[1] == WIDTH:
            return cls(first.astype(np.uint32)[None], values[None])
        starts = range(0, values.shape[1], WIDTH)
        strips = cls.empty(len(starts), len(first))
        strips.values[-1] = 0
        for s, start in enumerate(starts):
            part = values[:, start : start + WIDTH]
            strips.first[s], strips.values[s, :, : part.shape[1]] = first + start, part
        return strips

    def dense(self, columns: int) -> Floats:
        width, rows = columns + WIDTH - 1, self.first.shape[1]
        places = (self.first + width * np.arange(rows))[:, :, None] + np.arange(WIDTH)
        flat = np.bincount(places.ravel(), self.values.ravel(), rows * width)
        return flat.reshape(rows, width)[:, :columns].astype(float, copy=False)


@compiled
def fill_products(
    outer_first: Array, outer: Floats, stride: int, first: Array, values: Floats, at: int
) -> None:
    """Turn the last of four strips, from row `at` on, into its products with an `outer` strip."""
    for k in range(len(outer_first)):
        i = np.uintp(at + k)
        for s in range(WIDTH):
            first[s, i] = first[WIDTH - 1, i] + (outer_first[k] + s) * stride
            for a in range(WIDTH):
                values[s, i, a] = outer[k, s] * values[WIDTH - 1, i, a]


@compiled
def fill_differences(
    first: Array, values: Floats, order: Array, phi: Floats, out_first: Array, out: Floats
) -> None:
    """Row i of `out` is row order[i], less phi[i] times the row before it in that order.

    It takes twice the strips. Two that coincide are subtracted here, so that a small difference
    keeps its digits.
    """
    for s in range(len(first)):
        for i in range(len(order)):
            now, before = order[i], order[max(i - 1, 0)]
            out_first[2 * s, i], out_first[2 * s + 1, i] = first[s, now], first[s, before]
            coincide = first[s, now] == first[s, before]
            for a in range(WIDTH):
                lagged = -phi[i] * values[s, before, a]
                out[2 * s, i, a] = values[s, now, a] + (lagged if coincide else 0.0)
                out[2 * s + 1, i, a] = 0.0 if coincide else lagged


@compiled
def times(first: Array, values: Floats, groups: Array, coefficients: Floats) -> Floats:
    """Row i of the design times coefficients[groups[i]]; or coefficients[0], for ONE_GROUP."""
    result = np.zeros(first.shape[1])
    for s in range(len(first)):
        for i in range(first.shape[1]):
            g, c, total = groups[i] if len(groups) else np.uint32(0), first[s, i], 0.0
            for a in range(WIDTH):
                total += values[s, i, a] * coefficients[g, np.uint32(c + a)]
            result[i] += total
    return result


@compiled
def add_rows(first: Array, values: Floats, groups: Array, weights: Floats, sums: Floats) -> None:
    """Add weights[i] times row i to sums[groups[i]]; or to sums[0], for ONE_GROUP."""
    for s in range(len(first)):
        for i in range(first.shape[1]):
            g, c, weight = groups[i] if len(groups) else np.uint32(0), first[s, i], weights[i]
            for a in range(WIDTH):
                sums[g, np.uint32(c + a)] += weight * values[s, i, a]


@compiled
def add_products(first: Array, values: Floats, weights: Floats, half: Floats) -> None:
    """Add to `half` a matrix which, with its transpose, sums to XᵀWX."""
    for start in range(0, len(weights), _ROWS_IN_CACHE):
        stop = min(start + _ROWS_IN_CACHE, len(weights))
        for s in range(len(first)):
            for t in range(s, len(first)):
                share = 0.5 if s == t else 1.0
                for row in range(start, stop):
                    i = np.uintp(row)
                    c, weight = np.uintp(first[t, i]), share * weights[i]
                    c1, c2, c3 = c + np.uintp(1), c + np.uintp(2), c + np.uintp(3)
                    v0, v1 = weight * values[t, i, 0], weight * values[t, i, 1]
                    v2, v3 = weight * values[t, i, 2], weight * values[t, i, 3]
                    top = first[s, i]
                    for a in range(WIDTH):
                        r, value = np.uintp(top + a), values[s, i, a]
                        half[r, c] += value * v0
                        half[r, c1] += value * v1
                        half[r, c2] += value * v2
                        half[r, c3] += value * v3


@compiled
def quadratic_forms(first: Array, values: Floats, matrix: Floats) -> Floats:
    """xᵀ matrix x for each row x, where `matrix` is symmetric."""
    result = np.zeros(first.shape[1])
    for start in range(0, len(result), _ROWS_IN_CACHE):
        stop = min(start + _ROWS_IN_CACHE, len(result))
        for s in range(len(first)):
            for t in range(s, len(first)):
                share = 1.0 if s == t else 2.0
                for row in range(start, stop):
                    i = np.uintp(row)
                    top, left, total = first[s, i], first[t, i], 0.0
                    for a in range(WIDTH):
                        inner = 0.0
                        for b in range(WIDTH):
                            inner += matrix[np.uintp(top + a), np.uintp(left + b)] * values[t, i, b]
                        total += values[s, i, a] * inner
                    result[i] += share * total
    return result
