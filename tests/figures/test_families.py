import numpy as np
import pytest
from scipy import stats

import splinelib as sl
from splinelib.figures.families import family_explorer


@pytest.mark.parametrize(
    ("family", "trend"), [("Gaussian", (2, 4)), ("gamma", (0.5, 0.75)), ("Tweedie", (0.9, 1.1))]
)
def test_the_marks_follow_the_family_and_only_the_tweedie_is_even(show, family, trend):
    terms = [sl.smooth(name) for name in ("solar_ly", "wind_mph", "temp_f")]
    fit = sl.additive_model(
        sl.datasets.ozone(), "ozone_ppb", terms=terms, family=family.lower(), missing="drop"
    )
    shown = show(family_explorer())
    shown.set(family=family)

    means, residuals = shown.drawn("days")
    assert means == pytest.approx(fit.fitted, abs=0.1)
    assert residuals == pytest.approx(fit.quantile_residuals(), abs=0.01)
    normal, ordered = shown.drawn("sorted")
    assert normal == pytest.approx(stats.norm.ppf((np.arange(111) + 0.5) / 111), abs=0.01)
    assert ordered == pytest.approx(np.sort(residuals), abs=0.01)

    lowest, _, highest = np.array_split(residuals[np.argsort(means)], 3)
    assert trend[0] < highest.std() / lowest.std() < trend[1]
