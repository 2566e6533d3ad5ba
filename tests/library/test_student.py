"""Quantiles of Student's t, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from splinelib.inference.student import multiplier


@pytest.mark.parametrize("dof", [0.5, 1, 2.5, 30, 9e4, 2e5, np.inf])
@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
def test_multiplier(level, dof):
    assert multiplier(level, dof) == pytest.approx(stats.t.isf((1 - level) / 2, dof), rel=1e-7)
