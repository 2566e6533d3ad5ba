"""The live figures of chapters 19 and 20."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

import splinelib as sl
from splinelib.figures.adaptive import adaptivity_explorer, signals
from splinelib.figures.kalman import backward_pass, filter_explorer


def test_filter_knows_only_the_readings_seen(show):
    hill = sl.datasets.hill()
    x, y = hill["x"], hill["y"]
    shown = show(filter_explorer())
    for seen, lam in [(5, 0.01), (25, 10.0)]:
        shown.set(seen=seen, lam=lam)
        so_far = sl.smoothing_spline(x[:seen], y[:seen], lam=lam)
        shown.assert_curve("forecast", so_far)
        shown.assert_curve("smoother", sl.smoothing_spline(x, y, lam=lam))
        track_x, track_y = shown.drawn("filter")
        assert_allclose([track_x[-1], track_y[-1]], [x[seen - 1], so_far(x[seen - 1])], atol=0.02)
        gain = so_far.smoother_matrix()[-1, -1]
        assert shown.readout("Gain of the last reading") == pytest.approx(gain, abs=0.0051)


def test_trend_filter_solves_its_dual(show):
    x = np.linspace(0, 1, 300)
    truth = signals(x)["Doppler"]
    y, lam = truth + np.random.RandomState(0).normal(0, 0.3, 300), 10 ** (0.35 * 3 - 1.3)
    differences = np.diff(np.eye(300), 2)
    exact = y - differences @ lsq_linear(differences, y, (-lam, lam), method="bvls").x
    shown = show(adaptivity_explorer())
    shown.set(signal="Doppler", smoothing=3)
    assert_allclose(shown.drawn("Trend filter")[1], exact, atol=0.02)  # under a pixel
    error = np.sqrt(np.mean((exact - truth) ** 2))
    assert shown.readout("Trend filter RMSE") == pytest.approx(error, abs=0.001)


def test_backward_pass_replaces_the_filter_by_the_spline(show):
    hill = sl.datasets.hill()
    x, y = hill["x"], hill["y"]
    whole = sl.smoothing_spline(x, y, lam=3)
    shown = show(backward_pass())
    for reached in (1, 20, 39):
        shown.set(reached=reached)
        at, heights = shown.drawn("smoother")
        assert_allclose([at.min(), at.max()], x[[reached - 1, -1]], atol=0.02)
        assert_allclose(heights, whole(at), atol=0.02)
        error = 0.4 * np.sqrt(whole.smoother_matrix()[reached - 1, reached - 1])
        assert shown.readout("Smoother's") == pytest.approx(error, abs=0.0051)
    shown.set(reached=20)
    ratio = shown.readout("Smoother's") / shown.readout("Filter's standard error")
    assert round(5 * ratio) == 3  # "about three fifths"
    corrections = whole.fitted - shown.drawn("filter")[1]
    assert (corrections[(x > 2) & (x < 5)] < 0).all()
    assert (corrections[(x > 7.5) & (x < 10)] > 0).all()
