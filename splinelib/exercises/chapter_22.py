"""Code exercises of chapter 22, Building and checking a GAM."""

from functools import partial
from typing import Any

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def poisson_place(y: int, mu: float, u: float) -> float:
    chances = np.exp(-mu) * np.cumprod([1.0, *(mu / np.arange(1, y + 1))])  # of 0, 1, ..., y
    return float(chances[:-1].sum() + u * chances[-1])


def step_ratios(age: np.ndarray, education: np.ndarray, wage: np.ndarray) -> np.ndarray:
    table = {"age": age, "education": education}
    terms = [sl.smooth("age"), sl.smooth("age", slope="education")]
    fit = sl.additive_model(table, wage, terms=terms, family="gamma")
    return np.exp(fit.terms["age:education"]([25, 50]))


def _ratios_from(
    terms: list[Any], family: str, age: np.ndarray, education: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The exponential of what one level adds to the linear predictor, at the two ages."""
    fit = sl.additive_model({"age": age, "education": education}, y, terms=terms, family=family)
    low, high = (fit.linear_predictor({"age": [25, 50], "education": k}) for k in (2, 3))
    return np.asarray(np.exp(high - low))


_AGE, _VARYING = sl.smooth("age"), sl.smooth("age", slope="education")
_MEN = sl.datasets.wage()

EXERCISES = [
    Exercise(
        "22.2",
        solution=poisson_place,
        cases=[(0, 1.0, 0.25), (2, 1.5, 0.8), (7, 4.0, 0.1), (30, 36.5, 0.6)],
        mistakes={
            "that is the top of the step: go only the share u of the way up it": (
                lambda y, mu, u: poisson_place(y, mu, 1)
            ),
            "you are one step too high: start from the chance of a count less than y": (
                lambda y, mu, u: poisson_place(y + 1, mu, u)
            ),
            "measure u from the foot of the step, not from its top": (
                lambda y, mu, u: poisson_place(y, mu, 1 - u)
            ),
            "u should multiply only the chance of y itself": (
                lambda y, mu, u: u * poisson_place(y, mu, 1)
            ),
        },
    ),
    Exercise(
        "22.3",
        solution=step_ratios,
        cases=[
            tuple(
                _MEN[name][_MEN["year"] == year]
                for name in ("age_years", "education_level", "wage_kusd")
            )
            for year in (2003, 2009)
        ],
        mistakes={
            "those are logarithms: exponentiate them": lambda age, education, wage: np.log(
                step_ratios(age, education, wage)
            ),
            "your slope is the same at every age: use smooth with slope=": (
                partial(_ratios_from, [_AGE, sl.linear("education")], "gamma")
            ),
            "age also needs a smooth of its own": (partial(_ratios_from, [_VARYING], "gamma")),
            "a model of log wage compares geometric means: use the gamma family": (
                lambda age, education, wage: _ratios_from(
                    [_AGE, _VARYING], "gaussian", age, education, np.log(wage)
                )
            ),
        },
        tolerance=1e-3,  # the order of the terms moves the search for λ a little
    ),
]
