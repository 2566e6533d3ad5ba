"""Code exercises of chapter 16, Your own data."""

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def next_reading(x: np.ndarray, y: np.ndarray, x_new: float) -> tuple[float, float]:
    fit = sl.smoothing_spline(x, y, noise="classical")
    reach = 1.96 * np.sqrt(fit.sigma**2 + fit.standard_error(x_new) ** 2)
    return fit(x_new) - reach, fit(x_new) + reach


def flagged(age: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    fit = sl.smoothing_spline(age, y, df=12, noise="classical")
    low, high = fit.interval(age, kind="prediction")
    outside = (y < low) | (y > high)
    return outside[age < 10].mean(), outside[age >= 10].mean()


def _flagged_beyond(
    age: np.ndarray, y: np.ndarray, noise: float, curve: float
) -> tuple[float, float]:
    fit = sl.smoothing_spline(age, y, df=12, noise="classical")
    error = np.hypot(noise * fit.sigma, curve * fit.standard_error(age))
    outside = np.abs(fit.residuals) > 1.96 * error
    return outside[age < 10].mean(), outside[age >= 10].mean()


def _reaching(
    x: np.ndarray, y: np.ndarray, x_new: float, noise: float, curve: float
) -> tuple[float, float]:
    fit = sl.smoothing_spline(x, y, noise="classical")
    reach = 1.96 * (noise * fit.sigma + curve * fit.standard_error(x_new))
    return fit(x_new) - reach, fit(x_new) + reach


def neighbour_correlation(x: np.ndarray, residuals: np.ndarray) -> float:
    r = residuals[np.argsort(x)]
    return float(r[:-1] @ r[1:] / (r @ r))


_HILL, _SINE = sl.datasets.hill(), sl.datasets.sine()
_BOYS = sl.datasets.growth()
_AGE, _WEIGHT = _BOYS["age_years"], _BOYS["weight_kg"]

EXERCISES = [
    Exercise(
        "16.2",
        solution=neighbour_correlation,
        cases=[
            (np.array([3.0, 1.0, 4.0, 2.0]), np.array([-1.0, 2.0, -2.0, 1.0])),
            (np.array([5.0, 4.0, 1.0, 3.0, 2.0]), np.array([0.5, -1.0, 2.0, 1.5, -3.0])),
        ],
        mistakes={
            "you pair neighbours in the file: put the residuals in the order of x first": (
                lambda x, r: neighbour_correlation(np.arange(len(r)), r)
            ),
            "you sort the residuals by their own size: sort them by x": (
                lambda x, r: neighbour_correlation(r, r)
            ),
            "np.corrcoef subtracts means and scales differently: use the formula as given": (
                lambda x, r: np.corrcoef(r[np.argsort(x)][:-1], r[np.argsort(x)][1:])[0, 1]
            ),
        },
    ),
    Exercise(
        "16.3",
        solution=next_reading,
        cases=[(_HILL["x"], _HILL["y"], 5.0), (_SINE["x"], _SINE["y"], 11.0)],
        mistakes={
            "that is the band for the curve: a new reading has its own noise as well": (
                lambda x, y, x_new: _reaching(x, y, x_new, noise=0, curve=1)
            ),
            "you allow for the noise, but the curve is uncertain too": (
                lambda x, y, x_new: _reaching(x, y, x_new, noise=1, curve=0)
            ),
            "you add standard deviations: for independent errors add variances": (
                lambda x, y, x_new: _reaching(x, y, x_new, noise=1, curve=1)
            ),
        },
        tolerance=1e-4,  # accepts 1.96 and the exact normal quantile alike
    ),
    Exercise(
        "16.4",
        solution=flagged,
        cases=[(_AGE, _WEIGHT), (_AGE, np.log(_WEIGHT))],
        mistakes={
            'that is the band for the curve: pass kind="prediction"': (
                lambda age, y: _flagged_beyond(age, y, noise=0, curve=1)
            ),
            'you allow for the noise, but the curve is uncertain too: use kind="prediction"': (
                lambda age, y: _flagged_beyond(age, y, noise=1, curve=0)
            ),
            "these are the shares inside the interval": lambda age, y: (
                1 - np.array(flagged(age, y))
            ),
            "those are percentages: return shares between 0 and 1": lambda age, y: (
                100 * np.array(flagged(age, y))
            ),
            "return the younger boys' share first": lambda age, y: flagged(age, y)[::-1],
        },
        diagnose=lambda *_: 'check that you fit with df=12 and noise="classical"',
    ),
]
