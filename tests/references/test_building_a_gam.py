"""The R tabs of chapter 22 show what R printed, and R agrees with our fits."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.notebooks.chapter_code import cells_of, run_after
from tests.references.refresh import ROOT

SCRIPT = ROOT / "tests/references/building_a_gam.R"
R = json.loads(SCRIPT.with_suffix(".json").read_bytes())
FITS = ["normal", "gamma", "tweedie", "straight", "varying", "both", "surface"]


@pytest.fixture(scope="module")
def ours():
    return run_after(22, ", ".join([*FITS, "selected", "models"]))


def test_the_tabs_quote_the_script_and_its_output():
    pattern = r'^start_tab\("(\w+)"\)\n(.*?\n)\n(?=start_tab|# ----)'
    tabs = re.findall(pattern, SCRIPT.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    recorded = [(code, "\n".join(R["printed"][name])) for name, code in tabs]
    text = "\n".join(cells_of(22, "markdown"))
    assert re.findall(r"```r\n(.*?)```\n\n```text\n(.*?)\n```", text, flags=re.DOTALL) == recorded
    assert text.count("```r\n") == len(R["printed"])


def test_the_families_agree_with_mgcv(ours):
    """The bases differ, so we ask for a small part of a standard error, which is about 12%."""
    gamma, tweedie = ours["gamma"], ours["tweedie"]
    assert_allclose(np.c_[gamma.fitted, tweedie.fitted], R["means"], rtol=0.03)
    assert_allclose([gamma.dispersion, tweedie.theta], [R["dispersion"], R["power"]], rtol=0.04)


def test_mgcv_ranks_the_models_as_we_do(ours):
    aic = [ours[name].aic for name in FITS]
    assert np.argsort(aic).tolist() == np.argsort(R["aic"]).tolist()
    assert_allclose(aic, R["aic"], atol=3)


def test_selection_keeps_a_little_of_the_season_and_the_decoy_in_both(ours):
    for df in ours["selected"]["df"], np.array(R["selected"]):
        assert (df[:3] > 2).all() and (df[3:] > 0.5).all() and (df[3:] < 1.2).all()


def test_the_reported_ratios_agree_with_mgcv(ours):
    breeze, calm = ({"sun": 200, "temp": [80, 90], "wind": mph} for mph in (10, 6))
    ratios = np.exp(ours["surface"].contrast(breeze, calm)).T
    assert_allclose(ratios, R["ratios"], atol=0.04)  # the intervals are 0.2 to 0.5 wide


def test_the_chicks_agree_with_mgcv_to_a_gram(ours):
    for name, expected in zip(["line + AR(1)", "curve"], R["leads"], strict=True):
        fit = ours["models"][name]
        lead, _, high = fit.contrast({"day": 21, "diet": 3}, {"day": 21, "diet": 1})
        assert_allclose([lead, high - lead], expected, atol=1)
