"""The R tabs of chapters 17 and 18 show what R printed, and R agrees with our fits."""

import json
import re

import numpy as np
from numpy.testing import assert_allclose

from tests.notebooks.chapter_code import cells_of, evaluate
from tests.references.refresh import ROOT

SCRIPT = ROOT / "tests/references/regression_chapters.R"
R = json.loads(SCRIPT.with_suffix(".json").read_bytes())


def test_the_tabs_quote_the_script_and_its_output():
    pattern = r'^start_tab\("(\w+)"\)\n(.*?\n)\n(?=start_tab|# ----)'
    tabs = re.findall(pattern, SCRIPT.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    recorded = [(code, "\n".join(R["printed"][name])) for name, code in tabs]
    text = "\n".join(cells_of(17, "markdown") + cells_of(18, "markdown"))
    assert re.findall(r"```r\n(.*?)```\n\n```text\n(.*?)\n```", text, flags=re.DOTALL) == recorded
    assert text.count("```r\n") == len(R["printed"])


def test_additive_models_agree_with_mgcv():
    """The bases differ, so the fits agree only as closely as the tabs say."""
    risks, lead, swings, dispersion, theta = evaluate(
        17,
        """(
            risk.fitted,
            slopes.contrast({"day": 21, "diet": 3}, {"day": 21, "diet": 1}),
            [np.ptp(product({"hour": range(24), "day": day})) for day in (15, 288)],
            counts["quasi-Poisson"].dispersion,
            counts["negative binomial"].theta,
        )""",
    )
    assert_allclose(risks, R["risks"], atol=0.005)
    assert_allclose([lead[0], lead[2] - lead[0]], R["lead"], atol=0.5)
    assert_allclose(swings, R["swings"], atol=1)
    assert_allclose([dispersion, theta], [R["dispersion"], R["theta"]], rtol=0.02)


def test_mgcv_is_fooled_and_cured_as_we_are():
    penalized, free = map(int, R["printed"]["interaction"][1].split())
    assert penalized > 20
    assert free <= 4


def test_clinical_regressions_agree_with_rms():
    odds, hazards, rise, six = evaluate(
        18, "odds_ratios([30, 40, 50, 60]), hazard_ratios, with_spline - with_line, six"
    )
    # The limits differ in the fifth digit, as the chapter rounds the normal quantile to 1.96.
    assert_allclose(odds, R["odds_ratios"], rtol=1e-4)
    assert_allclose(hazards, R["hazard_ratios"], rtol=1e-4)
    assert_allclose(2 * rise, R["nonlinearity"], rtol=1e-5)
    assert_allclose(np.unique(six), R["knots_for_nodes"])
