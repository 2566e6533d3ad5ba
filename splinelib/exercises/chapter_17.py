"""Code exercises of chapter 17, Generalized additive models."""

from typing import Any

import numpy as np

import splinelib as sl
from splinelib.exercises import Exercise


def tensor_design(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return (A[:, :, None] * B[:, None, :]).reshape(len(A), -1)


def rate_ratio(seizures: np.ndarray, baseline: np.ndarray, treated: np.ndarray) -> np.ndarray:
    table = {"before": np.log(baseline), "treated": treated}
    terms = [sl.smooth("before"), sl.factor("treated")]
    fit = sl.additive_model(table, seizures, terms=terms, family="negative_binomial")
    return np.exp(fit.terms["treated"].contrast(True, False))


def _ratio_from(
    seizures: np.ndarray, before: np.ndarray | None, treated: np.ndarray, **options: Any
) -> np.ndarray:
    table = {"treated": treated} | ({} if before is None else {"before": before})
    terms = [sl.factor("treated")] + [sl.smooth("before")] * (before is not None)
    fit = sl.additive_model(table, seizures, terms=terms, **options)
    return np.exp(fit.terms["treated"].contrast(True, False))


def _ratio_by_hand(seizures: np.ndarray, baseline: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """With limits 1.96 standard errors either side of the summary's coefficient."""
    table = {"before": np.log(baseline), "treated": treated}
    terms = [sl.smooth("before"), sl.factor("treated")]
    fit = sl.additive_model(table, seizures, terms=terms, family="negative_binomial")
    estimate, error, _ = fit.coefficients["treated=True"]
    return np.asarray(np.exp(estimate + np.array([0, -1.96, 1.96]) * error))


_VISITS = sl.datasets.epilepsy()
_FIRST = _VISITS["period"] == 1
_TRIAL = (
    np.bincount(_VISITS["subject"], _VISITS["seizures"])[_VISITS["subject"][_FIRST]],
    _VISITS["baseline_seizures"][_FIRST],
    _VISITS["treatment"][_FIRST] == "progabide",
)

EXERCISES = [
    Exercise(
        "17.2",
        solution=tensor_design,
        cases=[
            (np.array([[1.0, 2.0], [1.0, 3.0]]), np.array([[1.0, 5.0, 7.0], [1.0, 0.0, 4.0]])),
            (np.arange(12.0).reshape(4, 3), np.cos(np.arange(8.0)).reshape(4, 2)),
        ],
        mistakes={
            "your columns are in the other order: the column of B should change fastest": (
                lambda A, B: tensor_design(B, A)
            ),
            "that pairs every row of A with every row of B: pair each with its own": np.kron,
            "bases side by side give an additive model: multiply their columns": (
                lambda A, B: np.hstack([A, B])
            ),
        },
    ),
    Exercise(
        "17.3",
        solution=rate_ratio,
        cases=[_TRIAL, tuple(column[_TRIAL[0] < 300] for column in _TRIAL)],
        also_right=[
            lambda seizures, baseline, treated: _ratio_from(
                seizures, np.log(baseline), treated, family="negative_binomial", noise="classical"
            ),
            _ratio_by_hand,
        ],
        mistakes={
            "those are logarithms: exponentiate them": (
                lambda seizures, baseline, treated: np.log(rate_ratio(seizures, baseline, treated))
            ),
            "that is placebo against the drug: turn the contrast round": (
                lambda seizures, baseline, treated: rate_ratio(seizures, baseline, ~treated)
            ),
            "that is the Poisson family's answer: use the negative binomial": (
                lambda seizures, baseline, treated: _ratio_from(
                    seizures, np.log(baseline), treated, family="poisson"
                )
            ),
            "smooth the logarithm of the baseline count, not the count": (
                lambda seizures, baseline, treated: _ratio_from(
                    seizures, baseline, treated, family="negative_binomial"
                )
            ),
            "you have not adjusted for the baseline": (
                lambda seizures, baseline, treated: _ratio_from(
                    seizures, None, treated, family="negative_binomial"
                )
            ),
        },
        tolerance=2e-3,  # the order of the terms moves the search for λ a little
    ),
]
