"""Other ways to solve the exercises of chapter 22, and the numbers in their solutions."""

import math

import numpy as np
import pytest
from scipy import stats

import splinelib as sl
from splinelib.exercises import find_exercise
from tests.notebooks.chapter_code import cells_of


def place_by_scipy(y, mu, u):
    return (1 - u) * stats.poisson.cdf(y - 1, mu) + u * stats.poisson.cdf(y, mu)


def place_by_factorials(y, mu, u):
    def chance(k):
        return math.exp(-mu) * mu**k / math.factorial(k)

    return sum(map(chance, range(y))) + u * chance(y)


def fit_wages(age, education, wage, *more, **options):
    terms = [sl.smooth("a", slope="e"), sl.smooth("a"), *more]
    table = {"a": age, "e": education, "w": wage}
    return sl.additive_model(table, "w", terms=terms, family="gamma", **options)


def ratios_of_means(*men):
    fit = fit_wages(*men)
    return [fit({"a": age, "e": 5}) / fit({"a": age, "e": 4}) for age in (25, 50)]


def ratios_by_contrast_with_a_mean_slope(*men):
    fit = fit_wages(*men, sl.linear("e"), noise="classical")
    return np.exp(fit.contrast({"a": [25, 50], "e": 2}, {"a": [25, 50], "e": 1})[0])


@pytest.mark.parametrize(
    ("number", "attempt"),
    [
        ("22.2", place_by_scipy),
        ("22.2", place_by_factorials),
        ("22.3", ratios_of_means),
        ("22.3", ratios_by_contrast_with_a_mean_slope),
    ],
)
def test_a_right_answer_passes(number, attempt):
    verdict = find_exercise(number).judge(attempt)
    assert verdict.passed, verdict.message


def test_the_solution_quotes_the_wages_truly():
    early, late = (fit_wages(*men).terms["a:e"] for men in find_exercise("22.3").cases)
    text = "\n".join(cells_of(22, "markdown"))
    assert "of {:.2f} at age 25, and {:.2f} at 50".format(*np.exp(early([25, 50]))) in text
    assert "factors are {:.2f} and {:.2f}".format(*np.exp(late([25, 50]))) in text
    assert f"{early.nonlinear_p_value:.2f} in 2003 and {late.nonlinear_p_value:.2f} in" in text
