"""Problem set 4: likelihoods, additive models and clinical regression."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

import splinelib as sl

from . import dense
from .parts import Data, Names, Part, close, function, letter, look_up, number, shuffled_letters

SODIUM_KNOTS = np.array([129.0, 136.0, 141.0, 148.0])


def draw(rng: np.random.Generator) -> Data | None:
    if (first := draw_ward(rng)) is None or (second := draw_trial(rng)) is None:
        return None
    return Data(first.tables | second.tables, first.key | second.key)


def logistic(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and their covariance, by Newton's method."""
    beta = np.zeros(X.shape[1])
    for _ in range(25):
        p = expit(X @ beta)
        V = np.linalg.inv(X.T * (p * (1 - p)) @ X)
        beta += V @ X.T @ (y - p)
    return beta, V


def draw_ward(rng: np.random.Generator) -> Data | None:
    age = rng.integers(40, 95, 1200)
    sodium = (138.5 - 0.13 * (age - 67) + rng.normal(0, 5.5, 1200)).round(1)
    bowl = rng.uniform(0.15, 0.25) * (np.hypot(sodium - 140, 4) - 4)
    died = (rng.random(1200) < expit(-2.3 + bowl + 0.05 * (age - 67))).astype(int)

    X = dense.natural_splines(SODIUM_KNOTS, sodium)
    change = np.diff(dense.natural_splines(SODIUM_KNOTS, np.array([140.0, 130.0])), axis=0)[0]
    beta, V = logistic(np.c_[X, age], died)
    log_ratio, se = change @ beta[:4], np.sqrt(change @ V[:4, :4] @ change)
    key = {
        "odds_ratio": np.exp(log_ratio),
        "limits": np.exp(log_ratio + 1.96 * se * np.array([-1, 1])).tolist(),
        "unadjusted": np.exp(change @ logistic(X, died)[0]),
        "two_groups": np.exp(logistic(np.c_[sodium < 135, np.ones(1200), age], died)[0][0]),
    }
    if not 1.1 * key["two_groups"] < key["odds_ratio"] < key["unadjusted"] / 1.1:
        return None
    return Data({"ward": pd.DataFrame({"age": age, "sodium": sodium, "died": died})}, key)


def draw_trial(rng: np.random.Generator) -> Data | None:
    patient, week = np.repeat(np.arange(40), 10), np.tile(np.arange(1, 11), 40)
    treated, own_level = patient % 2, rng.normal(0, rng.uniform(0.4, 0.7), 40)
    log_mean = 2.2 + 0.6 * np.exp(-week / 3) - 0.2 * treated + own_level[patient]
    trial = pd.DataFrame({"patient": patient + 1, "treated": treated, "week": week})
    trial["attacks"] = rng.poisson(np.exp(log_mean))

    totals = np.log(trial["attacks"].to_numpy().reshape(40, 10).sum(axis=1))
    standard_error = np.sqrt((totals[::2].var(ddof=1) + totals[1::2].var(ddof=1)) / 20)
    terms = [sl.smooth("week"), sl.linear("treated")]
    models = {
        "poisson": ("poisson", terms),
        "negative_binomial": ("negative_binomial", terms),
        "mixed": ("poisson", [*terms, sl.random_effect("patient")]),
    }
    effects = {
        name: sl.additive_model(
            trial, trial["attacks"], terms=used, family=family, noise="classical"
        ).coefficients["treated"]
        for name, (family, used) in models.items()
    }
    narrow, middle, wide = (effect.standard_error for effect in effects.values())
    if not (1.5 * narrow < middle < wide / 1.5 and 0.85 < wide / standard_error < 1.15):
        return None

    letters = shuffled_letters(rng, *models)
    reports = pd.DataFrame(
        [
            (shown, effects[name].estimate, effects[name].standard_error)
            for name, shown in letters.items()
        ],
        columns=["analysis", "log_rate_ratio", "standard_error"],
    )
    key = letters | {"report": letters["mixed"], "standard_error": standard_error}
    return Data({"trial": trial, "reports": reports.round(3)}, key)


def gamma_fit(X: np.ndarray, y: np.ndarray, P: np.ndarray) -> np.ndarray:
    """Minimize the penalized deviance directly, with no working response."""

    def objective(beta: np.ndarray) -> tuple[float, np.ndarray]:
        ratio = y / np.exp(X @ beta)
        value = 2 * np.sum(ratio - 1 - np.log(ratio)) + beta @ P @ beta
        return value, 2 * X.T @ (1 - ratio) + 2 * P @ beta

    start = dense.least_squares(X, np.log(y))
    return minimize(objective, start, jac=True, method="BFGS", tol=1e-10).x


_rng = np.random.default_rng(4)
POINTS = _rng.uniform(0, 1, 80) ** 2
X = dense.bsplines(POINTS, np.array([0.2, 0.4, 0.6, 0.8]), POINTS)
AMOUNTS = _rng.gamma(5, np.exp(np.sin(4 * POINTS)) / 5)
DIFFERENCES = np.diff(np.eye(8), 2, axis=0)
P = DIFFERENCES.T @ DIFFERENCES


def hat(design: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    return design @ np.linalg.solve(design.T @ design + penalty, design.T)


def centred(marks: int, description: str, holds: Callable[[np.ndarray, np.ndarray], bool]) -> Part:
    """Many answers are right, so test what the student's matrices do."""

    def passes(work: Names, key: Names) -> bool:
        design, penalty = map(np.asarray, look_up(work, "centre")(X.copy(), P.copy()))
        return design.shape == (80, 7) and holds(design, penalty)

    return Part(marks, description, passes)


def sums_to_zero(design: np.ndarray, penalty: np.ndarray) -> bool:
    balanced = np.abs(design.sum(axis=0)) <= 1e-8 * np.abs(design).sum(axis=0)
    return bool(balanced.all() and np.linalg.matrix_rank(design) == 7)


def same_span(design: np.ndarray, penalty: np.ndarray) -> bool:
    return close(hat(np.c_[np.ones(80), design], np.zeros((8, 8))), hat(X, 0 * P), 1e-6)


def same_fit(design: np.ndarray, penalty: np.ndarray) -> bool:
    return close(hat(np.c_[np.ones(80), design], np.pad(penalty, (1, 0))), hat(X, P), 1e-6)


QUESTIONS = {
    3: [
        function(2, "no penalty", gamma_fit, (X, AMOUNTS, 0 * P)),
        function(2, "a penalty", gamma_fit, (X, AMOUNTS, P), (X, AMOUNTS, 30 * P)),
        function(2, "amounts in the millions", gamma_fit, (X, 1e6 * AMOUNTS, P)),
    ],
    4: [
        centred(2, "independent columns that sum to zero", sums_to_zero),
        centred(2, "with an intercept, the same curves", same_span),
        centred(2, "with an intercept, the same penalized fit", same_fit),
    ],
    5: [
        number(2, "odds_ratio"),
        number(2, "limits"),
        number(1, "unadjusted"),
        number(2, "two_groups"),
    ],
    6: [
        letter(2, "poisson", "negative_binomial", "mixed"),
        letter(1, "report"),
        number(1, "standard_error"),
    ],
}
