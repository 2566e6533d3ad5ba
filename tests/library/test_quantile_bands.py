"""How often a quantile fit's 95% band holds the truth, on average along the curve."""

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

import splinelib as sl

SHAPES = [stats.norm, stats.t(3), stats.expon, stats.lognorm(0.7), stats.uniform, stats.laplace]


def coverage(draw, level, samples, **options):
    covered = []
    for seed in range(samples):
        x, y, truth = draw(np.random.default_rng(seed))
        low, high = sl.penalized_spline(x, y, quantile=level, **options).interval(x)
        covered.append(np.mean((low <= truth) & (truth <= high)))
    return np.mean(covered)


def random_design(seed):
    """Size, level, spread of x, curve, and the noise's shape and changing scale: all at random."""
    rng = np.random.default_rng([7, seed])
    n, level = int(100 * 30 ** rng.random()), rng.uniform(0.05, 0.95)
    heights = rng.normal(size=4) / np.arange(1, 5) * 30 ** rng.random() / 3
    rates, phases = rng.uniform(1, 5) * np.arange(1, 5), rng.uniform(0, 7, 4)
    shape, skew = SHAPES[rng.integers(len(SHAPES))], rng.uniform(1, 2.5)
    fanning, rate = rng.integers(2) * rng.uniform(-1.5, 1.5), rng.uniform(1, 5)

    def draw(rng):
        x = rng.beta(1, skew, n)
        curve, scale = np.sin(rates * x[:, None] + phases) @ heights, np.sin(rate * x) * fanning
        noise = np.exp(scale) * shape.rvs(size=n, random_state=rng)
        return x, curve + noise, curve + np.exp(scale) * shape.ppf(level)

    return draw, level


def test_designs_drawn_at_random():
    covered = np.array([coverage(*random_design(seed), 15) for seed in range(60)])
    assert 0.94 < covered.mean() < 0.98
    # One design's figure has a standard error of up to 0.04, from so few samples.
    assert covered.min() > 0.8 and np.quantile(covered, 0.1) > 0.9
    assert np.quantile(covered, 0.9) < 0.995


@pytest.mark.parametrize("decimals", [10, 1])
@pytest.mark.parametrize("level", [0.75, 0.9])
def test_rain_with_mostly_dry_days(level, decimals):
    def draw(rng):
        x, amounts = rng.random(3000), stats.gamma(0.8, scale=6)
        dry = 0.65 + 0.25 * np.cos(2 * np.pi * x)
        y = (rng.random(3000) > dry) * amounts.rvs(3000, random_state=rng)
        truth = amounts.ppf(np.maximum(level - dry, 0) / (1 - dry))
        return x, y.round(decimals), truth.round(decimals)

    assert 0.9 < coverage(draw, level, 25) < 0.99


@pytest.mark.parametrize(("n", "level"), [(500, 0.5), (2000, 0.75)])
def test_whole_numbers(n, level):
    def draw(rng):
        x = rng.random(n)
        mean = 2 * np.exp(0.7 * np.sin(6 * x))
        return x, rng.poisson(mean), stats.poisson.ppf(level, mean)

    # As the data grow, any band that holds both sides of each step comes to cover always.
    assert 0.93 < coverage(draw, level, 30) < 0.99


def wave(n):
    def draw(rng):
        x = np.linspace(0, 5, n)
        return x, np.sin(x) + rng.normal(0, 0.3, n), np.sin(x)

    return draw


@pytest.mark.parametrize("n", [6, 10, 15, 30])
def test_few_rows(n):
    assert coverage(wave(n), 0.5, 150) > 0.88


@pytest.mark.parametrize("options", [{"lam": 0, "knots": 6}, {"lam": 1e4}, {"df": 3}], ids=str)
def test_smoothness_that_was_given(options):
    assert coverage(wave(400), 0.5, 40, **options) > 0.92


def test_a_band_is_not_worked_out_until_it_is_asked_for():
    fit = sl.penalized_spline(*wave(50)(np.random.default_rng(0))[:2], quantile=0.5)
    fit(2.0), fit.df, fit.knots
    assert "_band" not in vars(fit)


def series(n, rho):
    def draw(rng):
        x, noise = np.linspace(0, 5, n), lfilter([1], [1, -rho], rng.normal(size=n + 50))[50:]
        return x, np.sin(x) + 0.5 * np.sqrt(1 - rho**2) * noise, np.sin(x)

    return draw


@pytest.mark.parametrize(("n", "rho", "level"), [(100, 0.5, 0.5), (400, 0.8, 0.5), (400, 0.8, 0.9)])
def test_correlated_noise(n, rho, level):
    def draw(rng):
        x, y, median = series(n, rho)(rng)
        return x, y, median + 0.5 * stats.norm.ppf(level)

    assert coverage(draw, level, 30, noise="classical") < 0.88 < coverage(draw, level, 30) < 0.995


def test_noise_changes_the_band_and_the_summary_but_not_the_curve():
    x, y, _ = series(400, 0.8)(np.random.default_rng(0))
    auto, classical = (
        sl.penalized_spline(x, y, 36, quantile=0.5, noise=k) for k in ("auto", "classical")
    )
    assert (auto.fitted == classical.fitted).all()
    assert "correlated" in str(auto) and "correlat" not in str(classical)
    assert (
        np.diff(auto.interval(x, kind="simultaneous"), axis=0).min()
        > np.ptp(auto.interval(2.5)) / 2
    )
    assert auto.draws(x[:5], 3).shape == (3, 5)
    with pytest.raises(ValueError, match="ar1.*quantile"):
        sl.penalized_spline(x, y, quantile=0.5, noise="ar1")
