"""The data on which the coverage of default bands is measured. Each sample is drawn afresh."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy import signal, stats

import splinelib as sl
from splinelib.arrays import Floats

Generator = np.random.Generator
POINTS = 50


@dataclass
class Sample:
    """Rows, and the `truth` at the points `at`: even quantiles of x between two `levels`."""

    x: Floats
    y: Floats
    curve: Callable[[Floats], Floats]
    weights: Floats | None = None
    levels: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        self.at = np.quantile(self.x, np.linspace(*self.levels, POINTS), method="nearest")
        self.truth = self.curve(self.at)


@dataclass
class Design:
    """`mgcv` is the family to give ``gam``, or None where it has no such band by default.

    A design that `has_effect` has independent noise, and counts how often a clear effect is lost.
    """

    name: str
    draw: Callable[[Generator], Sample]
    fit: Callable[..., Any] = sl.smoothing_spline
    options: dict[str, Any] = field(default_factory=dict)
    kind: str = "pointwise"
    mgcv: str | None = "gaussian"
    samples: int = 200
    has_effect: bool = False


def wave(rng: Generator, cycles: float = 1.0, height: float = 2.0) -> Callable[[Floats], Floats]:
    """A sine on [0, 1] with a random phase, and a speed and height within a quarter of these."""
    speed, size = rng.uniform(0.75, 1.25, 2) * (2 * np.pi * cycles, height)
    phase = rng.uniform(0, 2 * np.pi)
    return lambda x: size * np.sin(speed * x + phase)


def ar1(rng: Generator, correlations: Floats) -> Floats:
    noise = rng.normal(size=len(correlations) + 1)
    for i, phi in enumerate(correlations):
        noise[i + 1] = phi * noise[i] + np.sqrt(1 - phi * phi) * noise[i + 1]
    return noise


def series(rng: Generator, n: int, rho: float, cycles: float = 1, height: float = 2) -> Sample:
    x, curve = np.linspace(0, 1, n), wave(rng, cycles, height)
    return Sample(x, curve(x) + ar1(rng, np.full(n - 1, rho)), curve)


def clean(rng: Generator, low: int = 60, high: int = 400) -> Sample:
    x, curve = rng.random(rng.integers(low, high + 1)), wave(rng, height=rng.uniform(0.5, 4))
    return Sample(x, rng.normal(curve(x)), curve)


def uneven(rng: Generator) -> Sample:
    x, curve = np.sort(rng.random(200)), wave(rng)
    return Sample(x, curve(x) + ar1(rng, 0.7 ** (200 * np.diff(x))), curve)


def tied(rng: Generator) -> Sample:
    x, curve = np.linspace(0, 1, 100).repeat(3), wave(rng)
    shared = ar1(rng, np.full(99, 0.7)).repeat(3)
    return Sample(x, curve(x) + 0.8 * shared + 0.6 * rng.normal(size=300), curve)


def smooth_noise(rng: Generator) -> Sample:
    x, curve, kernel = np.linspace(0, 1, 300), wave(rng), np.hanning(11)
    noise = signal.convolve(rng.normal(size=310), kernel / np.linalg.norm(kernel), "valid")
    return Sample(x, curve(x) + noise + 0.1 * rng.normal(size=300), curve)


def drift(rng: Generator, n: int) -> Sample:
    x, curve = np.linspace(0, 1, n), wave(rng)
    return Sample(x, rng.normal(curve(x) + ar1(rng, np.full(n - 1, 0.9)), 0.7), curve)


def faint_bend(rng: Generator) -> Sample:
    x, bend = rng.random(300), wave(rng, height=0.25)
    return Sample(x, rng.normal(x + bend(x), 0.7), lambda x: x + bend(x))


def fanning(rng: Generator, levels: tuple[float, float], new: bool = False) -> Sample:
    x, curve = rng.random(200), wave(rng, height=1)

    def reading(x: Floats) -> Floats:
        return np.asarray(rng.normal(curve(x), 0.1 + 0.9 * x))

    return Sample(x, reading(x), reading if new else curve, levels=levels)


def new_reading(rng: Generator) -> Sample:
    sample = clean(rng)
    return Sample(sample.x, sample.y, lambda x: rng.normal(sample.curve(x)))


def counts(rng: Generator, low: int = 200, high: int = 200) -> Sample:
    x, shape = rng.random(rng.integers(low, high + 1)), wave(rng, height=0.5)
    y = rng.negative_binomial(10, 10 / (10 + 200 * np.exp(shape(x))))
    return Sample(x, y.astype(float), lambda x: 200 * np.exp(shape(x)))


def shares(rng: Generator) -> Sample:
    x, log_odds = rng.random(200), wave(rng, height=1)

    def mean(x: Floats) -> Floats:
        return 1 / (1 + np.exp(-log_odds(x)))

    y = rng.binomial(50, rng.beta(10 * mean(x), 10 * (1 - mean(x)))) / 50
    return Sample(x, y, mean, np.full(200, 50.0))


def rain(rng: Generator) -> Sample:
    x, amounts = rng.random(3000), stats.gamma(0.8, scale=6)

    def dry(x: Floats) -> Floats:
        return 0.65 + 0.25 * np.cos(2 * np.pi * x)

    y = (rng.random(3000) > dry(x)) * amounts.rvs(3000, random_state=rng)
    return Sample(x, y, lambda x: amounts.ppf(np.maximum(0.75 - dry(x), 0) / (1 - dry(x))))


def skewed(rng: Generator) -> Sample:
    x = rng.lognormal(0, 1.5, 1000)
    return Sample(x, rng.normal(np.log(x), 0.2), np.log)


def one_far_x(rng: Generator) -> Sample:
    x = np.append(rng.uniform(0, 10, 299), 9999)
    return Sample(x, rng.normal(np.sin(x), 0.2), np.sin)


def cycles(rng: Generator, count: int) -> Sample:
    x, curve = rng.random(2000), wave(rng, count, 1)
    return Sample(x, rng.normal(curve(x), 0.2), curve)


def spaced(rng: Generator, low: int, high: int) -> Floats:
    """Even or uniform x on [0, 1], of any number in this range."""
    n = rng.integers(low, high + 1)
    return np.linspace(0, 1, n) if rng.random() < 0.5 else np.sort(rng.random(n))


def independent(rng: Generator, x: Floats, curve: Callable[[Floats], Floats]) -> Sample:
    return Sample(x, rng.normal(curve(x)), curve)


def seasons(rng: Generator, counts: tuple[int, int], rows: tuple[int, int]) -> Sample:
    """So many cycles of so many rows each, with a second harmonic."""
    count, period = rng.integers(counts[0], counts[1] + 1), rng.integers(rows[0], rows[1] + 1)
    height, (first, second) = rng.uniform(2.5, 5), rng.uniform(0, 2 * np.pi, 2)
    harmonic = rng.uniform(0, 0.3) * (period >= 10)

    def curve(x: Floats) -> Floats:
        angle = 2 * np.pi * x / period
        return height * (np.cos(angle + first) + harmonic * np.cos(2 * angle + second))

    return independent(rng, np.arange(float(count * period)), curve)


def peaks(rng: Generator, count: int, heights: tuple[float, float]) -> Callable[[Floats], Floats]:
    """Gaussian or Lorentzian, each in its own stretch of [0, 1]."""
    centres = (np.arange(count) + rng.uniform(0.25, 0.75, count)) / count
    widths, sizes = rng.uniform(0.025, 0.05, count), rng.uniform(*heights, count)
    has_tails = rng.random() < 0.5

    def curve(x: Floats) -> Floats:
        squares = ((x[:, None] - centres) / widths) ** 2
        return np.asarray((1 / (1 + squares) if has_tails else np.exp(-squares)) @ sizes)

    return curve


def bumps(rng: Generator, count: int, heights: tuple[float, float]) -> Sample:
    return independent(rng, spaced(rng, 100, 200), peaks(rng, count, heights))


def step(rng: Generator) -> Sample:
    place, height = rng.uniform(0.25, 0.75), rng.uniform(3, 15)
    return independent(rng, spaced(rng, 80, 200), lambda x: np.where(x > place, height, 0.0))


def chirp(rng: Generator) -> Sample:
    height, speed = rng.uniform(3, 6), rng.uniform(25, 50)
    return independent(rng, spaced(rng, 200, 300), lambda x: height * np.sin(speed * x * x))


def doses(rng: Generator) -> Sample:
    levels = np.append(0, 2.0 ** np.arange(rng.integers(5, 8)))
    top, half = rng.uniform(5, 15), rng.uniform(1, 4)
    return independent(rng, levels.repeat(rng.integers(4, 9)), lambda x: top * x / (x + half))


def skewed_few(rng: Generator) -> Sample:
    x, slope = rng.lognormal(0, rng.uniform(0.6, 1.2), rng.integers(100, 300)), rng.uniform(1, 3)
    return independent(rng, x, lambda x: slope * np.log(x))


def heavy_tailed(rng: Generator) -> Sample:
    n, rho, curve = rng.integers(100, 301), rng.uniform(0.4, 0.8), wave(rng)
    shocks = rng.standard_t(4, n + 50) * np.sqrt((1 - rho * rho) / 2)
    x = np.linspace(0, 1, n)
    return Sample(x, curve(x) + signal.lfilter([1], [1, -rho], shocks)[50:], curve)


def peak_in_ar1(rng: Generator) -> Sample:
    x, curve = np.linspace(0, 1, rng.integers(100, 301)), peaks(rng, 1, (6, 15))
    return Sample(x, curve(x) + ar1(rng, np.full(len(x) - 1, rng.uniform(0.4, 0.7))), curve)


def shared_by_ties(rng: Generator) -> Sample:
    x, curve = rng.random(40).repeat(4), wave(rng)
    return Sample(x, rng.normal(curve(x) + rng.normal(0, 0.8, 40).repeat(4), 0.6), curve)


def additive(x: Floats, y: Floats, **options: Any) -> Any:
    return sl.additive_model(x[:, None], y, **options)


_PENALIZED = sl.penalized_spline
_NOISIEST, _QUIETEST = partial(fanning, levels=(0.8, 1.0)), partial(fanning, levels=(0.0, 0.2))
_STRONG = partial(series, n=100, rho=0.8)
_SIGNALS: dict[str, Callable[[Generator], Sample]] = {
    "Two cycles of 12 to 15 rows": partial(seasons, counts=(2, 2), rows=(12, 15)),
    "Five to twelve cycles of 12 rows": partial(seasons, counts=(5, 12), rows=(12, 12)),
    "Cycles of 4 to 8 rows": partial(seasons, counts=(6, 15), rows=(4, 8)),
    "A peak of 5 to 25 s.d.": partial(bumps, count=1, heights=(5, 25)),
    "Three bumps of 5 to 15 s.d.": partial(bumps, count=3, heights=(5, 15)),
    "Three bumps of 2 to 5 s.d.": partial(bumps, count=3, heights=(2, 5)),
    "A step": step,
    "A wave that speeds up": chirp,
    "Dose and response, 6 to 8 doses": doses,
    "Log-normal x, 100 to 300 rows": skewed_few,
}

DESIGNS = [
    Design("Independent noise, 60 to 400 rows", clean, samples=400),
    Design("The same, simultaneous band", clean, kind="simultaneous", mgcv=None, samples=400),
    Design("The same, a new reading", new_reading, kind="prediction", mgcv=None),
    Design("Independent noise, 6 to 15 rows", partial(clean, low=6, high=15), samples=400),
    Design(
        "Three cycles, 100 times the noise, 60 rows",
        partial(series, n=60, rho=0.0, cycles=3, height=100),
    ),
    *(Design(name, draw, has_effect=True, samples=100) for name, draw in _SIGNALS.items()),
    Design("AR(1), ρ = 0.3, 100 rows", partial(series, n=100, rho=0.3)),
    Design("AR(1), ρ = 0.8, 100 rows", _STRONG),
    Design("The same, the slope", _STRONG, kind="slope", mgcv=None),
    Design("The same, simultaneous band", _STRONG, kind="simultaneous", mgcv=None),
    Design("The same, `df=6`", _STRONG, options={"df": 6}, mgcv=None),
    Design("The same, P-spline", _STRONG, _PENALIZED, samples=100),
    Design("The same, additive model", _STRONG, additive, samples=100),
    Design("AR(1), ρ = 0.8, 400 rows", partial(series, n=400, rho=0.8)),
    Design("AR(1), ρ = 0.8, 50 rows", partial(series, n=50, rho=0.8)),
    Design("AR(1), ρ = 0.6, 2,000 rows", partial(series, n=2000, rho=0.6), samples=30),
    Design("AR(1) with heavy tails, 100 to 300 rows", heavy_tailed),
    Design("A peak in AR(1) noise", peak_in_ar1),
    Design("Four rows that err together at each of 40 x", shared_by_ties),
    Design("AR(1) at 200 uneven times", uneven),
    Design("AR(1) at 100 times, three rows at each", tied),
    Design("S.d. grows tenfold: noisiest fifth", _NOISIEST),
    Design("The same, quietest fifth", _QUIETEST),
    Design(
        "A new reading, noisiest fifth", partial(_NOISIEST, new=True), kind="prediction", mgcv=None
    ),
    Design(
        "Overdispersed counts, as Poisson",
        counts,
        _PENALIZED,
        {"family": "poisson"},
        mgcv="poisson",
        samples=100,
    ),
    Design(
        "The same, 6 to 15 rows",
        partial(counts, low=6, high=15),
        _PENALIZED,
        {"family": "poisson"},
        mgcv="poisson",
        samples=100,
    ),
    Design(
        "Beta-binomial shares, as binomial",
        shares,
        _PENALIZED,
        {"family": "binomial"},
        mgcv="binomial",
        samples=100,
    ),
    Design(
        "Rain, mostly zero, upper quartile",
        rain,
        _PENALIZED,
        {"quantile": 0.75},
        mgcv=None,
        samples=50,
    ),
    Design("Log-normal x, P-spline", skewed, _PENALIZED, samples=50),
    Design("One x of 9999, P-spline", one_far_x, _PENALIZED, samples=50),
    Design("Ten cycles, additive model", partial(cycles, count=10), additive, samples=30),
    Design("Forty cycles, P-spline", partial(cycles, count=40), _PENALIZED, samples=30),
    Design(
        "Four cycles, independent, 100 rows", partial(series, n=100, rho=0.0, cycles=4, height=3)
    ),
    Design(
        "Eight cycles, AR(1), ρ = 0.8, 200 rows",
        partial(series, n=200, rho=0.8, cycles=8, height=3),
    ),
    Design("Noise that is itself smooth, 300 rows", smooth_noise),
    Design("AR(1), ρ = 0.9, plus independent errors, 500 rows", partial(drift, n=500)),
    Design("The same, 300 rows", partial(drift, n=300)),
    Design("The same, 100 rows", partial(drift, n=100)),
    Design("A line with a faint bend, 300 rows", faint_bend),
]
