"""Code exercises of chapter 7, Choosing λ and knots."""

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def left_out_predictions(S: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(y - (y - S @ y) / (1 - np.diag(S)))


def cautious_gcv(S: np.ndarray, y: np.ndarray, price: float) -> float:
    room = 1 - price * np.trace(S) / len(y)
    return float(np.mean((y - S @ y) ** 2) / room**2) if room > 0 else 1e9


def buffered_score(x: np.ndarray, y: np.ndarray, lam: float, buffer: int) -> float:
    errors = []
    for i in range(len(x)):
        far = np.abs(np.arange(len(x)) - i) > buffer
        errors.append(y[i] - sl.smoothing_spline(x[far], y[far], lam=lam)(x[i]))
    return float(np.mean(np.square(errors)))


def leanest(age: np.ndarray, bmi: np.ndarray, lams: np.ndarray) -> tuple[float, float]:
    fits = [sl.smoothing_spline(age, bmi, lam=lam) for lam in lams]
    best = min(fits, key=lambda fit: np.mean((fit.residuals / (1 - fit.leverage)) ** 2))
    return best.df, age[age > 1][best.fitted[age > 1].argmin()]


def _leanest_reading(age: np.ndarray, bmi: np.ndarray, lams: np.ndarray) -> tuple[float, float]:
    return leanest(age, bmi, lams)[0], age[age > 1][bmi[age > 1].argmin()]


def diagnose_leanest(
    answer: np.ndarray, age: np.ndarray, bmi: np.ndarray, lams: np.ndarray
) -> str | None:
    if answer[1] <= 1:
        return "your age is not above 1: mask both the ages and the fitted values"
    if not np.isclose(age, answer[1]).any():
        return "your age is not one of the observed ages: search the fitted values, not a grid"
    return None


def diagnose_cautious_gcv(
    answer: np.ndarray, S: np.ndarray, y: np.ndarray, price: float
) -> str | None:
    score = cautious_gcv(S, y, price)
    if np.isclose(answer, len(y) * score):
        return "the numerator is RSS / n, the mean of the squared residuals"
    if np.isclose(answer, score * (1 - price * np.trace(S) / len(y))):
        return "the denominator should be squared"
    return None


_HILL = sl.datasets.hill()
_X, _Y = _HILL["x"][::3], _HILL["y"][::3]
_MEAN = (np.full((4, 4), 0.25), np.array([1.0, 2.0, 3.0, 6.0]))
_SPLINE = (sl.smoothing_spline(_X, _Y, df=5).smoother_matrix(), _Y)
_BOYS = sl.datasets.growth()
_AGE, _BMI = _BOYS["age_years"], _BOYS["weight_kg"] / (_BOYS["height_cm"] / 100) ** 2
_LAMS = 10.0 ** np.arange(-2, 3)

EXERCISES = [
    Exercise(
        "7.2",
        solution=left_out_predictions,
        cases=[_MEAN, _SPLINE],
        mistakes={
            "these are the fitted values, each of which has seen its own y": lambda S, y: S @ y,
            "these are the left-out errors: subtract them from y": lambda S, y: (
                y - left_out_predictions(S, y)
            ),
            "you drop each point's own weight, but the rest no longer sum to 1": lambda S, y: (
                S @ y - np.diag(S) * y
            ),
            "you use the mean leverage, as GCV does: use each point's own": lambda S, y: (
                y - (y - S @ y) / (1 - np.trace(S) / len(y))
            ),
        },
    ),
    Exercise(
        "7.4",
        solution=cautious_gcv,
        cases=[(*_MEAN, 2.0), (*_SPLINE, 1.4), (*_SPLINE, 3.0)],
        mistakes={
            "this is plain GCV: multiply df by the price": lambda S, y, price: cautious_gcv(
                S, y, 1.0
            ),
            "once price * df reaches n, squaring hides a negative sign: return 1e9": (
                lambda S, y, price: (
                    np.mean((y - S @ y) ** 2) / (1 - price * np.trace(S) / len(y)) ** 2
                )
            ),
        },
        diagnose=diagnose_cautious_gcv,
    ),
    Exercise(
        "7.6",
        solution=buffered_score,
        cases=[(_X, _Y, 1.0, 1), (_X, _Y, 0.1, 2), (_X, _Y, 1.0, 0)],
        mistakes={
            "your buffer is one point too narrow on each side": lambda x, y, lam, buffer: (
                buffered_score(x, y, lam, buffer - 1)
            ),
            "this is plain leave-one-out: drop the neighbours too": lambda x, y, lam, buffer: (
                buffered_score(x, y, lam, 0)
            ),
            "you return the sum of the squared errors, not their mean": lambda x, y, lam, buffer: (
                len(x) * buffered_score(x, y, lam, buffer)
            ),
        },
    ),
    Exercise(
        "7.7",
        solution=leanest,
        cases=[(_AGE[rows], _BMI[rows], _LAMS) for rows in (_AGE < 12, (_AGE > 1) & (_AGE < 12))],
        mistakes={
            "the residuals always choose the least λ: divide each by 1 less its leverage": (
                lambda age, bmi, lams: leanest(age, bmi, lams[:1])
            ),
            "that is the age of the leanest boy: find the least fitted value": _leanest_reading,
            "return the df first, and then the age": lambda age, bmi, lams: leanest(age, bmi, lams)[
                ::-1
            ],
        },
        diagnose=diagnose_leanest,
    ),
]
