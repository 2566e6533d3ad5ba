"""The summary's chart leads each kind of study to a method that suits it."""

import re

import numpy as np
import pytest

import splinelib as sl
from tools import CHAPTERS

CHART = (CHAPTERS / "summary.md").read_text("utf-8").split(":::")[1]
STEPS = re.findall(r"^\d+\. (.+?)\n(.+?)^   No$", CHART, flags=re.DOTALL | re.MULTILINE)

# The questions to which a study says yes, by a phrase from each, and where it must end.
STUDIES = {
    "repeated counts": (["a count", "more than once", "groups"], ["random_effect", "`family`"]),
    "growth of each child": (["more than once", "monotone"], ["random_effect"]),
    "an odds ratio": (["yes or no", "more than one $x$", "columns for"], ["#an-odds-ratio"]),
    "a hazard ratio": (["an event", "more than one $x$", "columns for"], ["#a-hazard-ratio"]),
    "counts by region": (["a count", "groups"], ["factor", "`family`"]),
    "counts by season": (["a count", "periodic"], ["penalized_spline", "`family`", "`period`"]),
    "costs by age": (["an amount"], ["penalized_spline", "#choosing-a-family"]),
    "shares by region": (["a share", "groups"], ["factor", "shares", "`family`"]),
    "the shapes of two groups' growth": (["more than once", "groups"], ["random_curve"]),
    "a dose and its response": (["monotone"], ["penalized_spline", "`shape`"]),
}


@pytest.mark.parametrize("study", STUDIES)
def test_the_first_yes_suits_the_study(study):
    yeses, needed = STUDIES[study]
    assert all(any(phrase in question for question, _ in STEPS) for phrase in yeses)
    advice = next(text for question, text in STEPS if any(phrase in question for phrase in yeses))
    assert [part for part in needed if part not in advice] == []


def test_the_advice_for_repeated_counts_gives_intervals_that_cover():
    rng = np.random.default_rng(0)
    subject, week = np.repeat(np.arange(24), 8), np.tile(np.arange(8.0), 24)
    table = {"subject": subject, "week": week, "treated": subject % 2}
    terms = [sl.smooth("week"), sl.factor("treated"), sl.random_effect("subject")]
    held = []
    for _ in range(30):
        y = rng.poisson(np.exp(1.5 + np.sin(week / 2) + rng.normal(0, 0.6, 24)[subject]))
        fit = sl.additive_model(table, y, terms=terms, family="poisson")
        _, low, high = fit.terms["treated"].contrast(1, 0)
        held.append(low < 0 < high)
    assert np.mean(held) >= 0.85  # a 95% interval fails this one time in 60
