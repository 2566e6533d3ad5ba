"""Code exercises of chapter 13, Hazard."""

from typing import Any

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def cumulative_hazard(times: np.ndarray, died: np.ndarray, t: float) -> float:
    total = 0.0
    for s in np.unique(times[died & (times <= t)]):
        total += np.sum(died & (times == s)) / np.sum(times >= s)
    return total


def binomial_step(
    X: np.ndarray, y: np.ndarray, penalty: np.ndarray, beta: np.ndarray
) -> np.ndarray:
    mu = 1 / (1 + np.exp(-X @ beta))
    A = (X.T * (mu * (1 - mu))) @ X + penalty
    return beta + np.linalg.solve(A, X.T @ (y - mu) - penalty @ beta)


def rate_ratio(times: np.ndarray, events: np.ndarray, first: tuple, second: tuple) -> np.ndarray:
    counts = np.array([np.sum(events & (a < times) & (times <= b)) for a, b in (first, second)])
    rates = counts / [np.clip(times - a, 0, b - a).sum() for a, b in (first, second)]
    error = np.sqrt(np.sum(1 / counts))
    return rates[1] / rates[0] * np.exp([0, -1.96 * error, 1.96 * error])


def _upside_down(times: np.ndarray, events: np.ndarray, first: tuple, second: tuple) -> np.ndarray:
    return rate_ratio(times, events, first=second, second=first)


def _all_as_events(times: np.ndarray, events: np.ndarray, *stretches: tuple) -> np.ndarray:
    return rate_ratio(times, np.ones_like(events), *stretches)


def _without_exposure(times: np.ndarray, events: np.ndarray, *stretches: tuple) -> np.ndarray:
    first, second = (np.clip(times - a, 0, b - a).sum() for a, b in stretches)
    return rate_ratio(times, events, *stretches) * second / first


def _symmetric_interval(*arguments: Any) -> np.ndarray:
    ratios = rate_ratio(*arguments)
    return ratios[0] * (1 + np.log(ratios / ratios[0]))


def diagnose_ratio(answer: np.ndarray, *arguments: Any) -> str | None:
    expected = rate_ratio(*arguments)
    if np.allclose(np.sort(answer), np.sort(expected), rtol=1e-3):
        return "return the ratio first, then the lower end, then the upper"
    if np.isclose(answer[0], expected[0]):
        return (
            "your ratio is right, but not its interval: add the variances of the two logarithms, "
            "and go 1.96 standard errors to each side"
        )
    return None


def _step_with_poisson_weights(
    X: np.ndarray, y: np.ndarray, penalty: np.ndarray, beta: np.ndarray
) -> np.ndarray:
    mu = 1 / (1 + np.exp(-X @ beta))
    return beta + np.linalg.solve((X.T * mu) @ X + penalty, X.T @ (y - mu) - penalty @ beta)


def _step_without_penalty_gradient(
    X: np.ndarray, y: np.ndarray, penalty: np.ndarray, beta: np.ndarray
) -> np.ndarray:
    mu = 1 / (1 + np.exp(-X @ beta))
    return beta + np.linalg.solve((X.T * (mu * (1 - mu))) @ X + penalty, X.T @ (y - mu))


_LINE = np.vander(np.arange(5.0), 2, increasing=True)
_OUTCOMES = np.array([0.0, 1.0, 0.0, 1.0, 1.0])
_WOMEN = sl.datasets.breast_cancer()
_FOLLOWED = _WOMEN["time_days"] / 365.25, _WOMEN["event"]

EXERCISES = [
    Exercise(
        "13.2",
        solution=cumulative_hazard,
        cases=[
            (np.array([1.0, 2.0, 3.0, 4.0]), np.array([True, False, True, True]), 3.0),
            (np.array([5.0, 2.0, 2.0, 2.0, 9.0, 7.0]), np.array([1, 1, 0, 1, 0, 1]) == 1, 6.0),
        ],
        mistakes={
            "you count censored times as deaths": (
                lambda times, died, t: cumulative_hazard(times, np.ones_like(died), t)
            ),
            "you leave censored patients out: they are at risk until they leave": (
                lambda times, died, t: cumulative_hazard(times[died], died[died], t)
            ),
            "you leave out the deaths at t itself": (
                lambda times, died, t: cumulative_hazard(times, died, t - 1e-9)
            ),
        },
    ),
    Exercise(
        "13.3",
        solution=binomial_step,
        cases=[
            (_LINE, _OUTCOMES, np.zeros((2, 2)), np.zeros(2)),
            (_LINE, _OUTCOMES, np.diag([0.0, 2.0]), np.array([-1.0, 0.5])),
        ],
        mistakes={
            "your weights are μ, as for Poisson counts: here they are μ(1 - μ)": (
                _step_with_poisson_weights
            ),
            "the penalty belongs in the gradient too: subtract penalty @ beta": (
                _step_without_penalty_gradient
            ),
            "you return the step: add it to beta": (
                lambda X, y, penalty, beta: binomial_step(X, y, penalty, beta) - beta
            ),
        },
    ),
    Exercise(
        "13.5",
        solution=rate_ratio,
        cases=[(*_FOLLOWED, (0, 1), (1, 2)), (*_FOLLOWED, (1, 2), (3, 5))],
        mistakes={
            "your ratio is upside down: divide the second rate by the first": (_upside_down),
            "you count censored times as events": _all_as_events,
            "that is a ratio of counts: divide each by its exposure": _without_exposure,
            "form the interval for the log of the ratio, and then take exponentials": (
                _symmetric_interval
            ),
        },
        diagnose=diagnose_ratio,
        tolerance=1e-3,  # 1.96 may be given to more digits.
    ),
]
