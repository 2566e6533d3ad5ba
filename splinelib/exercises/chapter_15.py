"""Code exercises of chapter 15, Curves for design."""

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def as_cubic(points: np.ndarray) -> np.ndarray:
    start, control, end = points
    return np.array([start, (start + 2 * control) / 3, (2 * control + end) / 3, end])


def diagnose_cubic(answer: np.ndarray, points: np.ndarray) -> str | None:
    if not np.allclose(answer[[0, -1]], points[[0, -1]]):
        return "your cubic does not start and end where the quadratic does"
    if not np.allclose(3 * (answer[1] - answer[0]), 2 * (points[1] - points[0])):
        return "your cubic sets off with another velocity than the quadratic: use Theorem 15.1"
    return None


def first_part(points: np.ndarray, t: float) -> np.ndarray:
    firsts = []
    while len(points):
        firsts.append(points[0])
        points = (1 - t) * points[:-1] + t * points[1:]
    return np.array(firsts)


def diagnose_part(answer: np.ndarray, points: np.ndarray, t: float) -> str | None:
    if not np.allclose(answer[0], points[0]):
        return "your part does not start at the curve's first control point"
    if not np.allclose(answer[-1], first_part(points, t)[-1]):
        return "your last control point is not the point of the curve at t"
    return None


def clockwise_share(x: np.ndarray, y: np.ndarray, lam: float) -> float:
    t = np.arange(len(x))
    f, g = (sl.smoothing_spline(t, values, lam=lam) for values in (x, y))
    turn = f(t, 1) * g(t, 2) - g(t, 1) * f(t, 2)
    return float(np.mean(turn[1:-1] < 0))


def diagnose_share(answer: np.ndarray, x: np.ndarray, y: np.ndarray, lam: float) -> str:
    if np.isclose(answer * len(x), np.round(answer * len(x))):
        return "you divide by the number of all the months: leave out the first and the last"
    return (
        "count the months at which x'y'' - y'x'' is negative, from the derivatives of the two "
        "splines at this lam; differences of their fitted values are not quite the same"
    )


_UNEMPLOYED = sl.datasets.unemployment()["unemployed_thousands"][:284]
_SHORT_RATE = sl.datasets.yields()["yield_pct"][-284:, 2]
_ARCH = np.array([[0.0, 0.0], [3.0, 6.0], [9.0, 0.0]])
_WAVE = np.array([[1.0, 1.0], [2.0, 5.0], [4.0, -3.0], [7.0, 2.0]])

EXERCISES = [
    Exercise(
        "15.2",
        solution=as_cubic,
        cases=[(_ARCH,), (_WAVE[1:],)],
        mistakes={
            "doubling the middle point makes another curve, which leans further towards it": (
                lambda points: points[[0, 1, 1, 2]]
            ),
            "your inner points are a third of the way to the middle point: go two thirds": (
                lambda points: (2 * points[[0, 0, 2, 2]] + points[[0, 1, 1, 2]]) / 3
            ),
        },
        diagnose=diagnose_cubic,
    ),
    Exercise(
        "15.3",
        solution=first_part,
        cases=[(_ARCH, 0.25), (_WAVE, 0.5), (_WAVE, 0.9)],
        mistakes={
            "your weights are swapped: at t = 0 all the weight is on the earlier point": (
                lambda points, t: first_part(points, 1 - t)
            ),
            "that is the part from t to 1: keep the first point of each round, not the last": (
                lambda points, t: first_part(points[::-1], 1 - t)
            ),
        },
        diagnose=diagnose_part,
    ),
    Exercise(
        "15.4",
        solution=clockwise_share,
        cases=[(_UNEMPLOYED, _SHORT_RATE, lam) for lam in (3000.0, 1.0)],
        mistakes={
            "you count the turns to the left: a clockwise turn has negative curvature": (
                lambda x, y, lam: 1 - clockwise_share(x, y, lam)
            ),
            "your result is in per cent: return a share between 0 and 1": (
                lambda x, y, lam: 100 * clockwise_share(x, y, lam)
            ),
        },
        diagnose=diagnose_share,
    ),
]
