"""Code exercises of chapter 19, other penalties and other smoothers."""

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def slope_weights(half: int, degree: int, h: float) -> np.ndarray:
    offsets = h * np.arange(-half, half + 1)
    X = np.vander(offsets, degree + 1, increasing=True)
    return np.asarray(np.linalg.pinv(X)[1])


def diagnose_slope_weights(answer: np.ndarray, half: int, degree: int, h: float) -> str | None:
    if np.isclose(answer.sum(), 1):
        return "those weights give the height: take the row for the coefficient of x"
    return None


def loess_cv(x: np.ndarray, y: np.ndarray, k: int) -> float:
    errors = []
    for i in range(len(x)):
        u, others = np.delete(x, i) - x[i], np.delete(y, i)
        reach = np.sort(np.abs(u))[k - 1]
        weights = np.maximum(1 - np.abs(u / reach) ** 3, 0) ** 3
        # polyfit multiplies each residual by w, and only then squares it.
        errors.append(y[i] - np.polyfit(u, others, 2, w=np.sqrt(weights))[-1])
    return float(np.mean(np.square(errors)))


def _flawed_cv(x: np.ndarray, y: np.ndarray, k: int, leave_out: bool, power: float) -> float:
    errors = []
    for i in range(len(x)):
        kept = (np.arange(len(x)) != i) | (not leave_out)
        u = x[kept] - x[i]
        weights = np.maximum(1 - np.abs(u / np.sort(np.abs(u))[k - 1]) ** 3, 0) ** 3
        errors.append(y[i] - np.polyfit(u, y[kept], 2, w=weights**power)[-1])
    return float(np.mean(np.square(errors)))


_HILL, _CRASH = sl.datasets.hill(), sl.datasets.motorcycle()

EXERCISES = [
    Exercise(
        "19.2",
        solution=slope_weights,
        cases=[(1, 1, 1.0), (2, 2, 1.0), (3, 3, 0.5)],
        mistakes={
            "the weights are in reverse order: a later reading should raise the slope": (
                lambda half, degree, h: -slope_weights(half, degree, h)
            ),
            "you count x in readings: a slope must allow for the gap h": (
                lambda half, degree, h: slope_weights(half, degree, 1.0)
            ),
        },
        diagnose=diagnose_slope_weights,
    ),
    Exercise(
        "19.4",
        solution=loess_cv,
        cases=[(_HILL["x"], _HILL["y"], 15), (_CRASH["time_ms"], _CRASH["accel_g"], 45)],
        mistakes={
            "row i takes part in its own fit: leave it out": (
                lambda x, y, k: _flawed_cv(x, y, k, False, 0.5)
            ),
            "your weights are squared: polyfit's w needs their square roots": (
                lambda x, y, k: _flawed_cv(x, y, k, True, 1.0)
            ),
            "your weights reach zero one row too far: the k-th nearest has the index k - 1": (
                lambda x, y, k: loess_cv(x, y, k + 1)
            ),
            "your weights reach zero one row too soon: count only the other rows": (
                lambda x, y, k: loess_cv(x, y, k - 1)
            ),
            "this is the root of the score: return the mean square": (
                lambda x, y, k: np.sqrt(loess_cv(x, y, k))
            ),
        },
    ),
]
