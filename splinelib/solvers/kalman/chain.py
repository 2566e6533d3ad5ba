"""The joint posterior at chosen points, as a Markov chain that runs from right to left.

The error of the state at one chosen point is a matrix times its error at the next, plus noise.
One forward pass finds both, as the Rauch-Tung-Striebel smoother would if it stopped only there.
A chosen point's e is the noise of the next reading.

See chapter 20.
"""

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.compiling import compiled, inlined
from splinelib.solvers.kalman import steps
from splinelib.solvers.kalman.general import Order
from splinelib.solvers.kalman.steps import DIFFUSE, PRECISION, Row, Rows, Vector


@inlined
def _back_through(link: Rows, noise: Rows, effect: Vector, pivot: Row, m: int) -> tuple[Rows, Rows]:
    """Put state + effect·ξ for the state, where ξ ~ N(-pivot·state, the pivot's variance)."""
    e, f = steps.dot(link[0], effect, m), steps.dot(link[1], effect, m)
    slope, curvature = steps.dot(link[2], effect, m), steps.dot(link[3], effect, m)
    link = (
        steps.mix(1.0, link[0], -e, pivot, 0.0),
        steps.mix(1.0, link[1], -f, pivot, 0.0),
        steps.mix(1.0, link[2], -slope, pivot, 0.0),
        steps.mix(1.0, link[3], -curvature, pivot, 0.0),
    )
    # A covariance is a sum of weighted outer products too, so the same rotations add to it.
    return link, steps.absorb_with_noise(noise, (e, f, slope, curvature, 0.0, pivot[PRECISION]), m)


@inlined
def _write(out: Floats, rows: Rows) -> None:
    for j in range(4):
        for k in range(6):
            out[j, k] = rows[j][k]


@compiled
def _run(
    knots: Floats,
    per_unit: float,
    w: Floats,
    q: float,
    x: Floats,
    before: Indices,
    links: Floats,
    noises: Floats,
    decays: Floats,
    correlated: bool,
    order: Order,
) -> None:
    """Slot j + 1 ties point j to what follows; the last of `noises` is the final filter."""
    m, i, j = len(order), 0, 0
    rows = link = noise = DIFFUSE
    here, decay = min(knots[0], x[0]), 1.0
    for _ in range(len(knots) + len(x)):
        chosen = j < len(x) and before[j] == i
        there = x[j] if chosen else knots[i]
        gap, here = (there - here) * per_unit, there
        rows = steps.forget(rows, decay)
        for k in range(m):
            effect, variance = steps.disturbance(gap, q, k, m)
            rows, pivot, _fall = steps.disturb(rows, effect, variance, m)
            link, noise = _back_through(link, noise, effect, pivot, m)
        rows = steps.shift_all(rows, gap)
        link = (
            steps.shift(link[0], gap),
            steps.shift(link[1], gap),
            steps.shift(link[2], gap),
            steps.shift(link[3], gap),
        )
        if chosen:
            _write(links[j], link)
            _write(noises[j], noise)
            link = noise = DIFFUSE
            j, decay = j + 1, 0.0
        else:
            seen = steps.reading(w[i], 0.0)
            rows = steps.update(rows, seen, correlated, m)[0]
            link = (
                steps.substitute(link[0], seen),
                steps.substitute(link[1], seen),
                steps.substitute(link[2], seen),
                steps.substitute(link[3], seen),
            )
            i, decay = i + 1, decays[i + 1]
    _write(links[j], link)
    _write(noises[j], noise)
    _write(noises[j + 1], steps.finish(rows, m)[0])


def factor(
    knots: Floats,
    unit: float,
    w: Floats,
    q: float,
    x: Floats,
    before: Indices,
    derivative: int,
    decays: Floats,
    correlated: bool,
    order: Order,
) -> Floats:
    """F with F @ F.T the covariance of a derivative at the rising x, with `before` knots at or
    left of each. Its columns stand for the same random numbers whatever the derivative."""
    m = len(order)
    links, noises = np.empty((2, len(x) + 2, 4, 6))
    _run(knots, 1 / unit, w, q, x, before, links, noises, decays, correlated, order)
    state = slice(1, m + 1)
    last = noises[-1, state]
    final = np.linalg.inv(last[:, state]) / np.sqrt(last[:, PRECISION])
    roots = (noises[1:-1, : m + 1, : m + 1] * np.sqrt(noises[1:-1, : m + 1, PRECISION:])).swapaxes(
        1, 2
    )
    links = links[1:-1, : m + 1, : m + 1]
    if not correlated:  # Independent noise says nothing of what went before.
        triangles = np.asarray(np.linalg.qr(roots[:, 1:].swapaxes(1, 2), mode="r"))
        links, roots = links[:, 1:, 1:], triangles.swapaxes(1, 2)
    width = links.shape[1]
    errors = np.zeros((width, m + width * len(x)))
    errors[-m:, :m] = final
    result = np.zeros((len(x), errors.shape[1]))
    for j, used in zip(range(len(x) - 1, -1, -1), range(m, errors.shape[1], width), strict=True):
        errors[:, :used] = links[j] @ errors[:, :used]
        errors[:, used : used + width] = roots[j]
        result[j, : used + width] = errors[derivative - m, : used + width]
    return result
