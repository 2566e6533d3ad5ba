"""The steps of a square-root information filter, for any order of penalty and AR(1) noise.

The state is (e, f, f′, f″): the noise scaled to variance 1, then the curve and its derivatives
below the order m. What the readings behind a point say about the state there is a sum of weighted
squares, each a `Row`:

    precision · (a₀e + a₁f + a₂f′ + a₃f″ - target)².

Rows 1 to m are unit upper triangular. With AR(1) noise, row 0 holds the last reading, which ties
e to f. The prior of e is left out until two filters meet, so that one filter serves both
directions. Givens rotations without square roots keep the form, and nothing divides by a gap.

Everything is a tuple of the size for m = 3. It stays in registers, and the compiler drops what a
lower order never reads. Throughout q = 1/λ, and `decay` is 1 less the correlation across a gap.

See chapter 20.
"""

import math

import numpy as np

from splinelib.arrays import Floats
from splinelib.compiling import inlined

Row = tuple[float, float, float, float, float, float]
Rows = tuple[Row, Row, Row, Row]
Vector = tuple[float, float, float, float]
Five = tuple[float, float, float, float, float]

TARGET, PRECISION = 4, 5
SIZES = (0, 6, 10, 15)
"""How many numbers `save` writes, for each order."""
_VAGUE, _EXACT = 1e-200, 1e100
DIFFUSE: Rows = (
    (1.0, 0.0, 0.0, 0.0, 0.0, _VAGUE),
    (0.0, 1.0, 0.0, 0.0, 0.0, _VAGUE),
    (0.0, 0.0, 1.0, 0.0, 0.0, _VAGUE),
    (0.0, 0.0, 0.0, 1.0, 0.0, _VAGUE),
)


@inlined
def mix(a: float, row: Row, b: float, other: Row, precision: float) -> Row:
    """a·row + b·other, with a new precision."""
    return (
        a * row[0] + b * other[0],
        a * row[1] + b * other[1],
        a * row[2] + b * other[2],
        a * row[3] + b * other[3],
        a * row[4] + b * other[4],
        precision,
    )


@inlined
def dot(row: Row, state: Vector, m: int) -> float:
    """The row's coefficients of the curve, times the state's."""
    total = row[1] * state[1]
    if m > 1:
        total += row[2] * state[2]
    return total + row[3] * state[3] if m > 2 else total


@inlined
def _triangular(noise: Row, value: Row, slope: Row, curvature: Row) -> Rows:
    """Write in the ones and zeros, which rounding would disturb."""
    return (
        noise,
        (0.0, 1.0, value[2], value[3], value[4], value[5]),
        (0.0, 0.0, 1.0, slope[3], slope[4], slope[5]),
        (0.0, 0.0, 0.0, 1.0, curvature[4], curvature[5]),
    )


@inlined
def _rotate(pivot: Row, row: Row, entry: float) -> tuple[Row, Row]:
    """A Givens rotation that clears `entry`, the row's coefficient below the pivot's leading 1."""
    total = pivot[PRECISION] + row[PRECISION] * entry * entry
    per_total = 1 / total
    kept, gain = pivot[PRECISION] * per_total, row[PRECISION] * entry * per_total
    return mix(kept, pivot, gain, row, total), mix(1.0, row, -entry, pivot, row[PRECISION] * kept)


@inlined
def absorb(rows: Rows, row: Row, m: int) -> tuple[Rows, float]:
    """Add a square that is free of e. What is left of it is innovation² / its variance."""
    noise, value, slope, curvature = rows
    value, row = _rotate(value, row, row[1])
    if m > 1:
        slope, row = _rotate(slope, row, row[2])
    if m > 2:
        curvature, row = _rotate(curvature, row, row[3])
    return _triangular(noise, value, slope, curvature), row[PRECISION] * row[TARGET] * row[TARGET]


@inlined
def absorb_with_noise(rows: Rows, row: Row, m: int) -> Rows:
    """Add any square, to rows whose row 0 leads with a 1."""
    noise, row = _rotate(rows[0], row, row[0])
    noise = (1.0, noise[1], noise[2], noise[3], noise[4], noise[5])
    return absorb((noise, rows[1], rows[2], rows[3]), row, m)[0]


@inlined
def reading(w: float, y: float) -> Row:
    # y = f + e/√w, exactly
    root = math.sqrt(w)
    return 1.0, root, 0.0, 0.0, root * y, _EXACT


@inlined
def substitute(row: Row, seen: Row) -> Row:
    """The row with e replaced by √w·(y - f)."""
    return 0.0, row[1] - row[0] * seen[1], row[2], row[3], row[4] - row[0] * seen[4], row[5]


@inlined
def update(rows: Rows, seen: Row, correlated: bool, m: int) -> tuple[Rows, float]:
    """The update step, and the squared innovation over its variance that it settles."""
    row, last = substitute(rows[0], seen), seen
    if not correlated:  # The reading need not wait in row 0, where it would lose digits.
        row, last = (0.0, seen[1], 0.0, 0.0, seen[4], 1.0), DIFFUSE[0]
    rows, cost = absorb(rows, row, m)
    return (last, rows[1], rows[2], rows[3]), cost


@inlined
def forget(rows: Rows, decay: float) -> Rows:
    # e before = φ·e + √(1 - φ²)·N(0, 1), with φ = 1 - decay
    lead, value, slope, curvature, target, precision = rows[0]
    precision /= 1 + precision * lead * lead * decay * (2 - decay)
    return (
        (lead * (1 - decay), value, slope, curvature, target, precision),
        rows[1],
        rows[2],
        rows[3],
    )


@inlined
def disturbance(gap: float, q: float, k: int, m: int) -> tuple[Vector, float]:
    """Across a gap the m-th derivative is white noise. Its parts along the first m Legendre
    polynomials are independent: this gives how part k moves the state, and its variance."""
    half, variance = -gap / 2, q * gap
    if k > 0:
        variance *= gap * gap * (1 / 12)
    if k > 1:
        variance *= gap * gap * (1 / 60)
    if m - k == 3:
        return (0.0, gap * gap * (1 / 6), half, 1.0), variance
    return ((0.0, half, 1.0, 0.0) if m - k == 2 else (0.0, 1.0, 0.0, 0.0)), variance


@inlined
def _eliminate(pivot: Row, row: Row, entry: float) -> tuple[Row, Row, float]:
    """`_rotate` for a pivot that holds a variance, which may be 0, in place of a precision."""
    gain = pivot[PRECISION] * (row[PRECISION] * entry)
    growth = 1 + gain * entry
    kept = 1 / growth
    return (
        mix(kept, pivot, gain * kept, row, pivot[PRECISION] * kept),
        mix(1.0, row, -entry, pivot, row[PRECISION] * kept),
        growth,
    )


@inlined
def disturb(rows: Rows, effect: Vector, variance: float, top: int) -> tuple[Rows, Row, float]:
    """Integrate out a disturbance ξ that moves the first `top` of f, f′ and f″.

    Also gives the row for which ξ ~ N(target - row·state, its last entry), and the factor by
    which the variance of ξ has fallen. Going upward keeps the rows triangular.
    """
    noise, value, slope, curvature = rows
    pivot, fall = (0.0, 0.0, 0.0, 0.0, 0.0, variance), 1.0
    if top > 2:
        pivot, curvature, fall = _eliminate(pivot, curvature, dot(curvature, effect, top))
    if top > 1:
        pivot, slope, growth = _eliminate(pivot, slope, dot(slope, effect, top))
        fall *= growth
    pivot, value, growth = _eliminate(pivot, value, dot(value, effect, top))
    fall *= growth
    pivot, noise, growth = _eliminate(pivot, noise, dot(noise, effect, top))
    return _triangular(noise, value, slope, curvature), pivot, fall * growth


@inlined
def shift(row: Row, gap: float) -> Row:
    # f before = f - gap·f′ + gap²/2·f″, and f′ before = f′ - gap·f″
    curvature = row[3] - gap * (row[2] - gap / 2 * row[1])
    return row[0], row[1], row[2] - gap * row[1], curvature, row[4], row[5]


@inlined
def shift_all(rows: Rows, gap: float) -> Rows:
    return _triangular(shift(rows[0], gap), shift(rows[1], gap), shift(rows[2], gap), rows[3])


@inlined
def predict(
    rows: Rows, gap: float, decay: float, q: float, m: int
) -> tuple[Rows, tuple[float, float, float]]:
    """The prediction step, and the factors that it adds to the likelihood's determinant."""
    effect, variance = disturbance(gap, q, 0, m)
    rows, _, first = disturb(forget(rows, decay), effect, variance, m)
    second = third = 1.0
    if m > 1:
        effect, variance = disturbance(gap, q, 1, m)
        rows, _, second = disturb(rows, effect, variance, m - 1)
    if m > 2:
        effect, variance = disturbance(gap, q, 2, m)
        rows, _, third = disturb(rows, effect, variance, m - 2)
    return shift_all(rows, gap), (first, second, third)


@inlined
def finish(rows: Rows, m: int) -> tuple[Rows, float]:
    """Give the last noise its prior, which leaves rows 1 to m as the posterior of the curve."""
    rows = forget(rows, 1.0)
    return absorb(rows, rows[0], m)


@inlined
def _mirrored(row: Row) -> Row:
    return row[0], row[1], -row[2], row[3], row[4], row[5]


@inlined
def combine(left: Rows, right: Rows, m: int) -> Rows:
    """The posterior from a forward filter, a backward filter and the prior e ~ N(0, 1)."""
    rows = ((1.0, 0.0, 0.0, 0.0, 0.0, 1.0), left[1], left[2], left[3])
    rows = absorb_with_noise(absorb_with_noise(rows, left[0], m), _mirrored(right[0]), m)
    rows = absorb(rows, _mirrored(right[1]), m)[0]
    if m > 1:
        rows = absorb(rows, _mirrored(right[2]), m)[0]
    return absorb(rows, right[3], m)[0] if m > 2 else rows


@inlined
def mean(rows: Rows, m: int) -> Vector:
    """Back substitution in a posterior."""
    curvature = rows[3][TARGET] if m > 2 else 0.0
    slope = rows[2][TARGET] - dot(rows[2], (0.0, 0.0, 0.0, curvature), m) if m > 1 else 0.0
    value = rows[1][TARGET] - dot(rows[1], (0.0, 0.0, slope, curvature), m)
    return (
        rows[0][TARGET] - dot(rows[0], (0.0, value, slope, curvature), m),
        value,
        slope,
        curvature,
    )


@inlined
def _forward_substitute(rows: Rows, a: Vector) -> Vector:
    value = a[1] - a[0] * rows[0][1]
    slope = a[2] - a[0] * rows[0][2] - value * rows[1][2]
    return a[0], value, slope, a[3] - a[0] * rows[0][3] - value * rows[1][3] - slope * rows[2][3]


@inlined
def covariance(rows: Rows, a: Vector, b: Vector, m: int) -> float:
    """The covariance of a·state and b·state in a posterior UᵀDU: (U⁻ᵀa)ᵀ D⁻¹ (U⁻ᵀb)."""
    a, b = _forward_substitute(rows, a), _forward_substitute(rows, b)
    total = a[0] * b[0] * (1 / rows[0][PRECISION]) + a[1] * b[1] * (1 / rows[1][PRECISION])
    if m > 1:
        total += a[2] * b[2] * (1 / rows[2][PRECISION])
    return total + a[3] * b[3] * (1 / rows[3][PRECISION]) if m > 2 else total


@inlined
def residual(others: Rows, w: float, y: float, m: int) -> tuple[float, float, float]:
    """A reading's residual, its leverage and 1 - leverage, given all the other readings."""
    scale = 1 / math.sqrt(w)
    observed = (scale, 1.0, 0.0, 0.0)
    with_curve = covariance(others, (0.0, 1.0, 0.0, 0.0), observed, m)
    with_noise = covariance(others, (scale, 0.0, 0.0, 0.0), observed, m)
    per_total = 1 / (with_curve + with_noise)
    noise, value, _, _ = mean(others, m)
    leverage, one_less_leverage = with_curve * per_total, with_noise * per_total
    return leverage * scale * noise + one_less_leverage * (y - value), leverage, one_less_leverage


@inlined
def gradient(rows: Rows, state: Vector, m: int) -> Row:
    """Half the gradient of the sum of squares."""
    total = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for k in range(m + 1):
        row = rows[k]
        misfit = row[0] * state[0] + dot(row, state, m) - row[TARGET]
        total = mix(1.0, total, row[PRECISION] * misfit, row, 0.0)
    return total


@inlined
def save_five(store: Floats, at: int, stride: int, five: Five) -> None:
    store[np.uintp(at)] = five[0]
    store[np.uintp(at + stride)] = five[1]
    store[np.uintp(at + 2 * stride)] = five[2]
    store[np.uintp(at + 3 * stride)] = five[3]
    store[np.uintp(at + 4 * stride)] = five[4]


@inlined
def load_five(store: Floats, at: int, stride: int) -> Five:
    return (
        store[np.uintp(at)],
        store[np.uintp(at + stride)],
        store[np.uintp(at + 2 * stride)],
        store[np.uintp(at + 3 * stride)],
        store[np.uintp(at + 4 * stride)],
    )


@inlined
def save(store: Floats, at: int, stride: int, rows: Rows, m: int) -> None:
    """Write the entries that vary, those of the lower orders first."""
    noise, value, slope, curvature = rows
    save_five(store, at, stride, (noise[0], noise[1], noise[4], noise[5], value[4]))
    store[np.uintp(at + 5 * stride)] = value[5]
    if m > 1:
        save_five(
            store, at + 5 * stride, stride, (value[5], noise[2], value[2], slope[4], slope[5])
        )
    if m > 2:
        save_five(
            store,
            at + 10 * stride,
            stride,
            (noise[3], value[3], slope[3], curvature[4], curvature[5]),
        )


@inlined
def load(store: Floats, at: int, stride: int, m: int) -> Rows:
    a = load_five(store, at, stride)
    b = (store[np.uintp(at + 5 * stride)], 0.0, 0.0, 0.0, 0.0)
    if m > 1:
        b = load_five(store, at + 5 * stride, stride)
    c = load_five(store, at + 10 * stride, stride) if m > 2 else (0.0, 0.0, 0.0, 0.0, 0.0)
    return (
        (a[0], a[1], b[1], c[0], a[2], a[3]),
        (0.0, 1.0, b[2], c[1], a[4], b[0]),
        (0.0, 0.0, 1.0, c[2], b[3], b[4]),
        (0.0, 0.0, 0.0, 1.0, c[3], c[4]),
    )


@inlined
def split_exponent(product: float) -> tuple[float, float]:
    """`math.frexp`, in a form that vectorizes. It saves a running product a log at each point."""
    bits = np.float64(product).view(np.int64)
    mantissa = np.int64(bits & (2**52 - 1) | 1023 << 52).view(np.float64)
    return mantissa, np.int32(bits >> 52) - 1023.0


@inlined
def copy(source: Floats, start: int, target: Floats, to: int, count: int) -> None:
    for k in range(count):
        target[np.uintp(to + k)] = source[np.uintp(start + k)]
