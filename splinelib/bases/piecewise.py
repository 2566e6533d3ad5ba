"""Every fitted curve as polynomial pieces, and the search for the piece that holds a point."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from splinelib.arrays import Floats, Indices, writable
from splinelib.compiling import compiled, inlined

if TYPE_CHECKING:
    from scipy.interpolate import PPoly

_CHUNK = 512
_TAIL_DEGREES = {"constant": 0, "linear": 1, "quadratic": 2}


@inlined
def _bisect(breaks: Floats, x: float, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if breaks[np.uintp(middle)] <= x:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _bucket(x: float, start: float, density: float, buckets: int) -> np.uintp:
    return np.uintp(int(min(max((x - start) * density, 0.0), buckets - 1.0)))


@compiled
def _count_breaks(breaks: Floats, x: Floats, counts: Indices) -> None:
    """Sorted points walk along the breaks. Others look in a table of even buckets, which leaves
    a step or two each, and bisection where the breaks crowd."""
    n, total = len(x), len(breaks)
    if 16 * n < total or total < 2 or breaks[0] == breaks[total - 1]:
        for i in range(n):
            counts[i] = _bisect(breaks, x[i], 0, total)
        return
    count = 0
    for i in range(n):
        if i > 0 and x[i] < x[i - 1]:
            break
        while count < total and breaks[np.uintp(count)] <= x[i]:
            count += 1
        counts[i] = count
    else:
        return
    buckets = max(total, min(n // 8, max(2048, 16 * total)))
    start, density = breaks[0], buckets / (breaks[total - 1] - breaks[0])
    before = np.zeros(buckets + 1, np.intp)
    for j in range(total):
        before[_bucket(breaks[j], start, density, buckets) + np.uintp(1)] += 1
    for b in range(buckets):
        before[b + 1] += before[b]
    for chunk in range(0, n, _CHUNK):
        # Separate loops with no branch to mispredict, so that their cache misses overlap.
        for i in range(chunk, min(chunk + _CHUNK, n)):
            counts[np.uintp(i)] = before[_bucket(x[np.uintp(i)], start, density, buckets)]
        for _ in range(3 if buckets < 4 * total else 1):
            for i in range(chunk, min(chunk + _CHUNK, n)):
                at = np.uintp(i)
                count = min(counts[at], total - 1)
                counts[at] = count + (breaks[np.uintp(count)] <= x[at])
        for i in range(chunk, min(chunk + _CHUNK, n)):
            at = np.uintp(i)
            if breaks[np.uintp(min(counts[at], total - 1))] <= x[at]:
                high = before[_bucket(x[at], start, density, buckets) + np.uintp(1)]
                counts[at] = _bisect(breaks, x[at], counts[at], high)


def locate(breaks: Floats, x: Floats) -> Indices:
    """How many breaks lie at or left of each x, as ``searchsorted(side="right")`` gives."""
    counts = np.empty(len(x), np.intp)
    _count_breaks(writable(breaks), writable(x), counts)
    return counts


@compiled
def _evaluate(
    breaks: Floats,
    taylor: Floats,
    unit: float,
    tail_degree: int,
    y_centre: float,
    y_scale: float,
    derivative: int,
    x: Floats,
    out: Floats,
) -> None:
    degree, last, per_unit = taylor.shape[1] - 1, len(breaks) - 1, 1 / unit
    factors = np.zeros(degree + 1)
    for k in range(derivative, degree + 1):
        factors[k] = y_scale
        for j in range(derivative):
            factors[k] *= (k - j) * per_unit
    shift = 0.0 if derivative else y_centre
    # Each count is read before its place takes the value. Not intp, which has 32 bits in a browser.
    counts = out.view(np.int64)
    _count_breaks(breaks, x, counts)
    for i in range(len(x)):
        piece = np.uintp(min(max(counts[i] - 1, 0), last - 1))
        # Expanding about the nearer end keeps the digits beside a very long piece.
        near = piece + np.uintp(x[i] - breaks[piece] > breaks[piece + np.uintp(1)] - x[i])
        u = (x[i] - breaks[near]) * per_unit
        if tail_degree < degree and (x[i] < breaks[0] or x[i] > breaks[last]):
            value = 0.0
            for k in range(tail_degree, derivative - 1, -1):
                value = value * u + taylor[near, np.uintp(k)] * factors[np.uintp(k)]
        elif degree == 3 and derivative == 0:  # The usual case, unrolled.
            value = taylor[near, 1] + u * (taylor[near, 2] + u * taylor[piece, 3])
            value = (taylor[near, 0] + u * value) * y_scale
        else:
            value = taylor[piece, np.uintp(degree)] * factors[np.uintp(degree)]
            for k in range(degree - 1, derivative - 1, -1):
                value = value * u + taylor[near, np.uintp(k)] * factors[np.uintp(k)]
        out[i] = value + shift


def wrap(x: Floats, start: float, end: float) -> Floats:
    """Move x by whole periods into [start, end]."""
    return start + np.mod(x - start, end - start)


@dataclass(frozen=True, eq=False)
class Piecewise:
    """The curve ``y_centre + y_scale * sum_k taylor[j, k] * ((x - breaks[j]) / unit) ** k``.

    Only the top coefficient may jump at a break; row j holds its value on the right.
    `tails` is "constant", "linear", "quadratic", "polynomial" or "periodic".
    """

    breaks: Floats
    taylor: Floats
    unit: float
    tails: str
    y_centre: float = 0.0
    y_scale: float = 1.0

    @property
    def degree(self) -> int:
        return int(self.taylor.shape[1]) - 1

    def __call__(self, x: Floats, derivative: int = 0) -> Floats:
        if derivative >= self.taylor.shape[1]:
            return np.zeros(len(x))
        if self.tails == "periodic":
            x = wrap(x, self.breaks[0], self.breaks[-1])
        out, tail_degree = np.empty(len(x)), _TAIL_DEGREES.get(self.tails, self.degree)
        pieces = writable(self.breaks), writable(self.taylor), self.unit, tail_degree
        _evaluate(*pieces, self.y_centre, self.y_scale, derivative, writable(x), out)
        return out

    def roughness(self, order: int = 2) -> float:
        """The integral of the square of this derivative between the outer breaks."""
        nodes, weights = np.polynomial.legendre.leggauss(max(self.degree - order + 1, 1))
        widths = np.diff(self.breaks) / self.unit
        total = 0.0
        for node, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            at_node = np.zeros(len(widths))
            for k in range(self.degree, order - 1, -1):
                at_node = at_node * (node * widths) + math.perm(k, order) * self.taylor[:-1, k]
            total += weight * float(widths @ at_node**2)
        size = math.prod([self.y_scale] + [1 / self.unit] * (order - 1))
        return float(total * size * size / self.unit)

    def to_scipy(self, offset: float) -> "PPoly":
        from scipy.interpolate import PPoly

        rows = self.taylor * self.y_scale / self.unit ** np.arange(self.degree + 1.0)
        rows[:, 0] += self.y_centre
        breaks = self.breaks + offset
        if self.tails not in _TAIL_DEGREES:
            return PPoly(rows[:-1, ::-1].T, breaks, self.tails != "periodic" or "periodic")
        # PPoly continues its outer pieces, so a tail of no width goes on each end.
        rows = np.vstack([rows[0], rows])
        rows[[0, -1], _TAIL_DEGREES[self.tails] + 1 :] = 0
        return PPoly(rows[:, ::-1].T, np.pad(breaks, 1, "edge"))
