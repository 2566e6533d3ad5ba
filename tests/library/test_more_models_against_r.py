"""Amounts, shares, and chapter 22's terms and noise, against tests/references/more_models.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import splinelib as sl
from splinelib.families import FAMILIES

R = json.loads((Path(__file__).parents[1] / "references" / "more_models.json").read_bytes())
DEFAULTS = {
    "smooths": {"terms": [sl.smooth(name) for name in "abc"]},
    "select": {"terms": [sl.smooth(name) for name in "abc"], "select": True},
    "varying": {"terms": [sl.smooth("a"), sl.smooth("b", slope="z")]},
    "curves": {"terms": [sl.smooth("a"), sl.random_curve("a", by="id")]},
}


@pytest.mark.parametrize("family", R["same_basis"])
def test_fit_and_covariance_are_mgcvs_at_the_same_lambda_and_theta(monkeypatch, family):
    if theta := {"tweedie": 1.4, "beta": 15.0}.get(family):
        monkeypatch.setitem(FAMILIES, family, FAMILIES[family].with_theta(theta))
        monkeypatch.setattr(type(FAMILIES[family]), "theta_range", (theta, theta))
    terms = [
        sl.smooth("a", knots=6, lam=0.01),
        sl.smooth("b", slope="z", knots=5, lam=0.03),
        sl.factor("g", by="h"),
        sl.random_curve("a", by="id", knots=4, lam=[3, 5, 0.02]),
    ]
    expected, first = R["same_basis"][family], {k: v[:5] for k, v in R["rows"].items()}
    options = {"terms": terms, "family": family, "offset": "o", "noise": "classical"}
    fit = sl.additive_model(R["rows"], expected["y"], **options)
    factor = fit._posterior.factor(fit._read(first)[0])
    assert_allclose(fit.linear_predictor(first), expected["eta"], atol=1e-6)
    assert_allclose((factor @ factor.T).ravel(), expected["covariance"], atol=1e-6)
    assert fit.df == pytest.approx(expected["df"], rel=1e-6)
    assert fit.coefficients["g=q:h=v"].estimate == pytest.approx(expected["interaction"], abs=1e-6)


@pytest.mark.parametrize("case", R["defaults"])
def test_defaults_are_as_accurate_as_mgcvs(case):
    (design, family), theirs, errors, gaps = case.split(), R["defaults"][case], [], []
    for table, sample in zip(R["samples"], theirs, strict=True):
        fit = sl.additive_model(table, sample["y"], family=family, **DEFAULTS[design])
        errors.append(np.mean((fit.linear_predictor(table) - sample["truth"]) ** 2))
        gaps.append(fit.aic - sample["aic"])
        assert (fit.theta or 0) == pytest.approx(sample["theta"], rel=0.03)
    assert np.sqrt(np.mean(errors) / np.mean([sample["error"] for sample in theirs])) < 1.2
    if design != "curves":  # mgcv's random curves have another prior.
        assert np.mean(np.abs(gaps)) < 1  # half of what one more parameter costs


def test_noise_within_subjects_is_nlmes():
    expected, terms = R["within"], [sl.linear("t"), sl.random_effect("id")]
    fit = sl.additive_model(expected["rows"], "y", terms=terms, noise=sl.ar1("t", by="id"))
    assert fit.rho == pytest.approx(expected["rho"], abs=0.005)  # the tolerance of the search
    # nlme's σ² is the penalized RSS over n - 2, and ours the RSS over n - df.
    # They agree at REML's λ.
    assert_allclose(fit.coefficients["t"][:2], expected["slope"], rtol=0.005)
