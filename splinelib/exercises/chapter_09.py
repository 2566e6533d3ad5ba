"""Code exercises of chapter 9, One spline, many libraries."""

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise
from splinelib.exercises.like_scipy import make_smoothing_spline


def r_lambda(lam: float, x: np.ndarray, weights: np.ndarray) -> float:
    return float(lam / (np.ptp(x) ** 3 * np.mean(weights)))


def knot_sequence(x: np.ndarray, df: int) -> np.ndarray:
    count = df - 3
    interior = np.quantile(x, np.arange(1, count + 1) / (count + 1))
    return np.r_[[x.min()] * 4, interior, [x.max()] * 4]


def predict(x: np.ndarray, y: np.ndarray, lam: float, x_new: np.ndarray) -> np.ndarray:
    from splinelib.exercises.like_scipy import make_smoothing_spline

    spline = make_smoothing_spline(x, y, lam=lam)
    nearest = np.clip(x_new, x[0], x[-1])
    return np.asarray(spline(nearest) + spline(nearest, nu=1) * (x_new - nearest))


def _straight_on_the_right_only(
    x: np.ndarray, y: np.ndarray, lam: float, x_new: np.ndarray
) -> np.ndarray:
    cubic = make_smoothing_spline(x, y, lam=lam)(x_new)
    return np.where(x_new < x[0], cubic, predict(x, y, lam, x_new))


def peaks(time: np.ndarray, accel: np.ndarray, count: int) -> np.ndarray:
    shares = np.arange(1, count + 1) / (count + 1)
    rules = [
        np.quantile(time, shares),  # R and splinelib
        np.quantile(np.unique(time), shares),  # patsy's cr
        time.min() + shares * np.ptp(time),  # scikit-learn
    ]
    fits = [sl.regression_spline(time, accel, knots, natural=True) for knots in rules]
    return np.array([fit.fitted.min() for fit in fits])


def diagnose_peaks(answer: np.ndarray, time: np.ndarray, accel: np.ndarray, count: int) -> str:
    expected = peaks(time, accel, count)
    if np.allclose(answer, -expected):
        return "keep the sign: a deceleration is a negative acceleration"
    if np.allclose(answer, expected, rtol=0.01):
        return "very close: take the lowest value at the observed times, not on a finer grid"
    wrong = ~np.isclose(answer, expected)
    if wrong.all():
        return "all three are off: check that you fit natural splines, with `count` interior knots"
    rule = ["quantiles of all the times", "quantiles of the distinct times", "even spacing"]
    return f"check the knots that you place by {rule[wrong.argmax()]}"


_CRASH = sl.datasets.motorcycle()
_UNEVEN = np.array([2.0, 3.0, 5.0, 9.0, 12.0, 22.0])
_HEIGHTS = np.array([1.0, 3.0, 4.0, 2.0, 0.0, 5.0])

EXERCISES = [
    Exercise(
        "9.2",
        solution=r_lambda,
        cases=[
            (1.0, np.array([0.0, 4.0, 10.0]), np.ones(3)),
            (8.0, np.array([7.0, 5.0, 6.0]), np.ones(3)),
            (3.0, _UNEVEN, _HEIGHTS + 1),
        ],
        mistakes={
            "you converted the wrong way: on [0, 1] the same curve is rougher, so λ must shrink": (
                lambda lam, x, weights: lam * np.ptp(x) ** 3 * np.mean(weights)
            ),
            "you left out the weights, which R divides by their mean": (
                lambda lam, x, weights: lam / np.ptp(x) ** 3
            ),
            "R divides the weights by their mean, so λ must be divided by it too": (
                lambda lam, x, weights: lam / np.ptp(x) ** 3 * np.mean(weights)
            ),
            "x need not be sorted, so its range is not x[-1] - x[0]": (
                lambda lam, x, weights: lam / ((x[-1] - x[0]) ** 3 * np.mean(weights))
            ),
            "the range is the largest x less the smallest, not the largest alone": (
                lambda lam, x, weights: lam / (np.max(x) ** 3 * np.mean(weights))
            ),
        },
    ),
    Exercise(
        "9.3",
        solution=knot_sequence,
        cases=[(np.arange(11.0), 4), (np.arange(11.0), 7), (_UNEVEN[::-1], 5), (_UNEVEN, 3)],
        mistakes={
            "you have one knot too few: df - 4 is statsmodels' rule, and R's is df - 3": (
                lambda x, df: knot_sequence(x, df - 1)
            ),
            "each end must appear four times": lambda x, df: knot_sequence(x, df)[3:-3],
            "your interior knots are evenly spaced, but R puts them at quantiles of x": (
                lambda x, df: knot_sequence(np.array([x.min(), x.max()]), df)
            ),
        },
    ),
    Exercise(
        "9.5",
        solution=predict,
        cases=[
            (_UNEVEN, _HEIGHTS, 1.0, np.array([4.0, 30.0])),
            (_UNEVEN, _HEIGHTS, 0.1, np.array([-5.0, 2.0, 10.0, 22.0, 25.0])),
        ],
        mistakes={
            "beyond the data you still follow the end cubic": (
                lambda x, y, lam, x_new: make_smoothing_spline(x, y, lam=lam)(x_new)
            ),
            "beyond the data your curve is flat: it should keep the slope it had at the end": (
                lambda x, y, lam, x_new: predict(x, y, lam, np.clip(x_new, x[0], x[-1]))
            ),
            "the right end is straight, but left of the data you still follow the cubic": (
                _straight_on_the_right_only
            ),
        },
    ),
    Exercise(
        "9.6",
        solution=peaks,
        cases=[(_CRASH["time_ms"], _CRASH["accel_g"], count) for count in (4, 10)],
        mistakes={
            "your first two rules are the same: the second takes quantiles of np.unique(time)": (
                lambda time, accel, count: peaks(time, accel, count)[[0, 0, 2]]
            ),
            "you count the two ends among the knots: `count` is the number of interior ones": (
                lambda time, accel, count: peaks(time, accel, count - 2)
            ),
        },
        diagnose=diagnose_peaks,
        tolerance=1e-6,
    ),
]
