"""Additive models with each family, each kind of term, and noise within subjects."""

from collections.abc import Callable
from typing import Any

import numpy as np

import splinelib as sl
from benchmarks.harness import Columns, Job, Python, R, rms_from_truth
from benchmarks.jobs.curves import gamfit, mgcv_rust
from splinelib.arrays import Floats

SMOOTHS = "abcd"
FOUR = [sl.smooth(column) for column in SMOOTHS]
FOUR_IN_R = " + ".join(f's({column}, bs = "cr", k = 20)' for column in SMOOTHS)
# bam takes ρ as given, so its REML score is searched, to the tolerance of our own search.
BAM_WITH_RHO = """
    at <- function(rho) {
      bam(y ~ s(a, bs = "cr", k = 20), rho = rho, AR.start = a == 0, discrete = TRUE)
    }
    fitted(at(optimize(function(rho) at(rho)$gcv.ubre, c(0, 0.99), tol = 0.005)$minimum))
"""
SIZES = 1000, 10_000, 100_000, 1_000_000
SUBJECTS = 1000
DRAWS: dict[str, Callable[[np.random.Generator, Floats], Any]] = {
    "gaussian": lambda rng, mean: rng.normal(mean, 0.5),
    "binomial": lambda rng, mean: rng.binomial(1, mean),
    "poisson": lambda rng, mean: rng.poisson(mean),
    "negative_binomial": lambda rng, mean: rng.negative_binomial(3, 3 / (3 + mean)),
    "gamma": lambda rng, mean: rng.gamma(3, mean / 3),
    # A Poisson number of exponential amounts: the power is 1.5, and the dispersion 1.
    "tweedie": lambda rng, mean: rng.gamma(rng.poisson(2 * mean**0.5), mean**0.5 / 2),
    "beta": lambda rng, mean: rng.beta(30 * mean, 30 * (1 - mean)),
}
IN_R = {
    "negative_binomial": "nb()",
    "gamma": 'Gamma(link = "log")',
    "tweedie": "tw()",
    "beta": "betar()",
}


def sampled(family: str, curve: Callable[..., Floats]) -> Callable[[int, bool], Columns]:
    def data(n: int, shuffled: bool) -> Columns:
        rng = np.random.default_rng(n)
        columns: Columns = dict(zip(SMOOTHS, rng.random((4, n)), strict=True))
        columns |= {"g": 1.0 * rng.integers(5, size=n), "id": 1.0 * rng.permutation(n) % SUBJECTS}
        columns["h"] = 1.0 * rng.integers(4, size=n)
        eta = curve(**columns)
        share = 1 / (1 + np.exp(-eta))
        truth = {"gaussian": eta, "binomial": share, "beta": share}.get(family, np.exp(eta))
        return columns | {"truth": truth, "y": 1.0 * DRAWS[family](rng, truth)}

    return data


def four_curves(a: Floats, b: Floats, c: Floats, d: Floats, **_: Floats) -> Floats:
    return np.sin(10 * a) + np.exp(b) + 4 * (c - 0.5) ** 2 + d - 2.5


def series_by_subject(subjects: Callable[[int], int], rho: float) -> Callable[..., Columns]:
    """Evenly spaced readings of subjects who differ in height and shape, or else err in runs."""

    def data(n: int, shuffled: bool) -> Columns:
        rng, count = np.random.default_rng(n), subjects(n)
        a, noise = np.linspace(0, 1, n // count), rng.normal(0, 0.5, (count, n // count))
        for t in range(1, len(a)):
            noise[:, t] = rho * noise[:, t - 1] + np.sqrt(1 - rho**2) * noise[:, t]
        height, wave = rng.normal(0, 0.5 * (rho == 0), (2, count, 1))
        truth = (np.sin(6 * a) + height + wave * np.cos(5 * a)).ravel()
        ids = np.arange(1.0 * count).repeat(len(a))
        return {"a": np.tile(a, count), "id": ids, "truth": truth, "y": truth + noise.ravel()}

    return data


def ours(terms: list[Any], family: str = "gaussian", **options: Any) -> Python:
    def call(y: Floats, truth: Floats, **columns: Floats) -> Any:
        return sl.additive_model(columns, y, terms=terms, family=family, **options).fitted

    return Python(call)


def mgcv(formula: str, family: str = "gaussian", more: str = "") -> Any:
    """`bam`, and `gam` too on the few rows where it may be the faster."""
    given = f"y ~ {formula}, family = {IN_R.get(family, family)}{more}"
    setup = 'library(mgcv); for (f in intersect(c("g", "h", "id"), ls())) assign(f, factor(get(f)))'
    return {
        "mgcv bam": R(f"fitted(bam({given}, discrete = TRUE))", prepare=setup),
        "mgcv gam": R(f'fitted(gam({given}, method = "REML"))', 1000, setup),
    }


def job(name: str, data: Any, contenders: Any, sizes: tuple[int, ...], goal: Any) -> Job:
    return Job(
        name, data, contenders, rms_from_truth, "RMS from the truth", sizes, ("shuffled",), goal
    )


def with_four_smooths(name: str, family: str, largest: int, goal: Any) -> Job:
    contenders = {"splinelib": ours(FOUR, family), **mgcv(FOUR_IN_R, family)}
    if family not in IN_R:
        reach = 100_000 if family == "gaussian" else 10_000
        contenders["mgcv-rust"] = mgcv_rust(SMOOTHS, 20, reach, family)
    if family in ("gaussian", "binomial"):  # On these counts it takes 30 s at n = 1,000.
        contenders["gamfit"] = gamfit(SMOOTHS, 1000, family)
    sizes = tuple(n for n in SIZES if n <= largest)
    return job(f"{name} model, 4 smooths", sampled(family, four_curves), contenders, sizes, goal)


def five_on_many_rows(n: int) -> float:
    return 5 if n >= 10**5 else 2


JOBS = [
    with_four_smooths("Gaussian", "gaussian", 10**6, lambda n: 10 if n >= 10**5 else 2),
    with_four_smooths("Logistic", "binomial", 10**6, lambda n: 10 if n >= 10**6 else 5),
    with_four_smooths("Poisson", "poisson", 10**6, lambda n: 10 if n >= 10**6 else 5),
    with_four_smooths("Negative binomial", "negative_binomial", 10**5, lambda n: 2),
    *(
        with_four_smooths(f.title(), f, 10**5, five_on_many_rows)
        for f in ("gamma", "tweedie", "beta")
    ),
    job(
        "Gaussian model, 4 smooths, with selection",
        sampled("gaussian", lambda d, **others: four_curves(d=0 * d, **others)),
        {"splinelib": ours(FOUR, select=True), **mgcv(FOUR_IN_R, more=", select = TRUE")},
        SIZES,
        five_on_many_rows,
    ),
    job(
        "A smooth and a varying coefficient",
        sampled("gaussian", lambda a, b, **_: np.exp(a) + b * np.sin(6 * a)),
        {
            "splinelib": ours([sl.smooth("a"), sl.smooth("a", slope="b")]),
            **mgcv('s(a, bs = "cr", k = 20) + s(a, by = b, bs = "cr", k = 20)'),
        },
        SIZES,
        five_on_many_rows,
    ),
    job(
        "A smooth and an interaction of factors",
        sampled("gaussian", lambda a, g, h, **_: np.sin(6 * a) + np.cos(g * h)),
        {
            "splinelib": ours([sl.smooth("a"), sl.factor("g", by="h")]),
            **mgcv('s(a, bs = "cr", k = 20) + g * h'),
        },
        SIZES,
        five_on_many_rows,
    ),
    job(
        "Random curves for 50 subjects",
        series_by_subject(lambda n: 50, rho=0),
        {
            "splinelib": ours([sl.smooth("a"), sl.random_curve("a", by="id")]),
            **mgcv('s(a, bs = "cr", k = 20) + s(a, id, bs = "fs", xt = "cr", k = 10)'),
        },
        SIZES[:3],
        five_on_many_rows,
    ),
    job(
        "AR(1) noise within subjects, λ and ρ by REML",
        series_by_subject(lambda n: n // 50, rho=0.7),
        {
            "splinelib": ours([sl.smooth("a")], noise=sl.ar1("a", by="id")),
            "mgcv bam": R(BAM_WITH_RHO, prepare="library(mgcv)"),
        },
        SIZES,
        five_on_many_rows,
    ),
    job(
        "Curves for 5 groups",
        sampled("gaussian", lambda a, g, **_: np.sin(6 * a + g)),
        {
            "splinelib": ours([sl.smooth("a", by="g")]),
            **mgcv('g + s(a, by = g, bs = "cr", k = 20)'),
        },
        SIZES,
        lambda n: 3,
    ),
    job(
        "Tensor product",
        sampled("gaussian", lambda a, b, **_: np.sin(6 * a) * np.cos(4 * b)),
        {"splinelib": ours([sl.tensor("a", "b")]), **mgcv("te(a, b, k = 7)")},
        SIZES,
        lambda n: 3,
    ),
    job(
        "A smooth and 1,000 random effects",
        sampled("gaussian", lambda a, id, **_: np.sin(6 * a) + np.sin(id * id)),
        {
            "splinelib": ours([sl.smooth("a"), sl.random_effect("id")]),
            **mgcv('s(a, bs = "cr", k = 20) + s(id, bs = "re")'),
        },
        (10_000,),
        lambda n: 3,
    ),
]
