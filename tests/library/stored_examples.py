"""One result of every kind, and all that a user can ask of each.

``python tests/library/stored_examples.py format-N`` stores them, with their answers, in stored/.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import splinelib as sl
from splinelib.saving import files
from splinelib.sklearn import SmoothingSplineRegressor

FOLDER = Path(__file__).with_name("stored")
ATTRIBUTES = [
    *("df", "lam", "criterion", "knots", "x", "y", "weights", "kept", "fitted", "residuals"),
    *("sigma", "leverage", "family", "dispersion", "quantile", "quantiles", "shares", "intercept"),
    *("columns", "gamma", "boundary", "counts", "errors", "best", "lam_", "df_", "rho", "theta"),
    *("subject", "log_likelihood", "aic"),
]
QUESTIONS = {
    "curve": lambda fit, at: fit(at),
    "slope": lambda fit, at: fit(at, derivative=1),
    "interval": lambda fit, at: fit.interval(at),
    "narrow interval": lambda fit, at: fit.interval(at, 0.5),
    "slope's interval": lambda fit, at: fit.interval(at, derivative=1),
    "standard error": lambda fit, at: fit.standard_error(at),
    "linear predictor": lambda fit, at: fit.linear_predictor(at),
    "survival": lambda fit, at: fit.survival(at),
    "roughness": lambda fit, at: fit.roughness(),
    "score": lambda fit, at: fit.score(),
    "coefficients": lambda fit, at: fit.coefficients + 0,
    "design": lambda fit, at: fit.design_matrix(at),
    "penalty": lambda fit, at: fit.penalty_matrix(),
    "terms": lambda fit, at: [term.interval(term.x[:3]) for term in fit.terms.values()],
    "terms' df": lambda fit, at: [term.df for term in fit.terms.values()],
    "best fit": lambda choice, at: choice.fit.interval(at),
    "prediction": lambda model, at: model.predict(at),
    "regressor's band": lambda model, at: model.spline_.interval(at),
    "matrix": lambda matrix, at: np.array(matrix.view(np.ndarray)),
} | {name: lambda fit, at, name=name: getattr(fit, name) for name in ATTRIBUTES}


def answers(result, at):
    """Its answer to each question that applies to it."""
    found = {}
    for name, ask in QUESTIONS.items():
        try:
            found[name] = ask(result, at)
        except (AttributeError, TypeError, ValueError):
            continue
    return found


def examples():
    """Each kind of result that every format has, with points to evaluate it at."""
    rng = np.random.default_rng(0)
    x, y = sl.datasets.hill()["x"][::2], sl.datasets.hill()["y"][::2]
    n, weights, gappy = len(x), np.append(0, 1 + x[1:]), np.where(x == x[3], np.nan, y)
    zoned = pd.Series(pd.date_range("2021-03-13 18:00", periods=n, freq="h", tz="America/New_York"))
    points, times, died = rng.random((n, 2)), rng.exponential(5, 60), rng.random(60) < 0.8
    table = {"when": zoned, "u": points[:, 0], "yes": np.arange(n) % 2, "phase": points[:, 1]}
    new = {"when": zoned.dt.tz_convert(None).to_numpy()[:3], "u": 0.4, "yes": 1, "phase": 0.2}
    additive = sl.additive_model(table, y, knots=3, period={"phase": 1}, weights=weights)
    counts = rng.poisson(y * (x > 3) * (1 + x))
    curves = {
        "smoothing": sl.smoothing_spline(x.round(), gappy, weights=weights, missing="drop"),
        "smoothing by gcv": sl.smoothing_spline(x, y, criterion="gcv"),
        "interpolating": sl.interpolating_spline(x, y),
        "regression": sl.regression_spline(x, y, 2, degree=2),
        "natural": sl.regression_spline(x, y, 3, natural=True),
        "P-spline": sl.penalized_spline(x, y, 5, weights=weights),
        "ridge": sl.penalized_spline(x, y, 5, penalty="ridge", df=5),
        "periodic": sl.penalized_spline(x, y, 5, period=11),
        "monotone": sl.penalized_spline(x, -y, 5, shape="increasing"),
        "quantile": sl.penalized_spline(x, y, 5, quantile=0.7),
        "poisson": sl.penalized_spline(x, counts, 5, family="poisson", exposure=1 + x),
        "monotone poisson": sl.penalized_spline(x, counts, 5, family="poisson", shape="increasing"),
        "binomial": sl.penalized_spline(x, y / 8, 5, family="binomial", weights=np.full(n, 8)),
        "percentiles": sl.percentile_curves(x, y, [0.25, 0.5, 0.75], knots=5),
        "hazard": sl.hazard_spline(times, died, knots=5),
        "knot count": sl.choose_knot_count(x, y, range(4)),
        "basis matrix": sl.ns(x, df=4),
    }
    surfaces = {
        "additive": sl.additive_model(points, y, knots=4),
        "thin plate": sl.thin_plate_spline(points, y, weights=weights),
        "gaussian": sl.radial_basis_fit(points, y, gamma=3, lam=0.1),
    }
    days, huge = (times * 86400).astype("m8[s]"), 2**60 + 1000 * np.arange(n)
    return {
        **{name: (fit, [1.0, 5.0, 11.0]) for name, fit in curves.items()},
        **{name: (fit, points[:3] / 2) for name, fit in surfaces.items()},
        "zoned times": (sl.smoothing_spline(zoned, y), new["when"]),
        "zoned P-spline": (sl.penalized_spline(zoned, y, 4), new["when"]),
        "huge integers": (sl.smoothing_spline(huge, y), huge[:3] + 7),
        "hazard on durations": (sl.hazard_spline(days, died, knots=3), days[:3]),
        "named additive": (additive, new),
        "term": (additive.terms["u"], [0.2, 0.7]),
        "periodic term": (additive.terms["phase"], [0.2, 1.7]),
        "regressor": (SmoothingSplineRegressor(df=5).fit(x[:, None], y), [[1.0], [5.0]]),
    }


def examples_since_format_2():
    rng = np.random.default_rng(0)
    x, z, ids = rng.random(140), rng.random(140), np.arange(140) // 2
    y, counts = rng.normal(np.sin(6 * x) + ids % 3, 0.3), rng.negative_binomial(3, 0.2 + x / 2)
    table = {"x": x, "z": z, "id": ids, "sex": np.where(ids % 2, "f", "m")}
    new = {"x": [0.2, 0.7], "z": 0.5, "id": 3, "sex": "f"}
    terms = [sl.smooth("x", by="sex", knots=3), sl.random_effect("id"), sl.linear("z")]
    mixed = sl.additive_model(table, y, terms=terms)
    surface = sl.additive_model(
        table, counts, terms=[sl.tensor("x", "z", knots=0)], family="poisson"
    )
    x, z, y, counts = x[:40], z[:40], y[:40], counts[:40]
    curves = {
        "third order": sl.smoothing_spline(x, y, order=3),
        "AR(1)": sl.smoothing_spline(np.sort(x), y.cumsum(), noise="ar1"),
        "convex": sl.penalized_spline(x, y, 5, shape="convex"),
        "negative binomial": sl.penalized_spline(x, counts, 5, family="negative_binomial"),
        "delayed entry": sl.hazard_spline(x + z, counts > 2, 3, entry=z / 2),
        "term request": terms[0],
    }
    return {
        **{name: (fit, [0.3, 0.6]) for name, fit in curves.items()},
        "scaled surface": (sl.thin_plate_spline(np.c_[x, 1e3 * z], y), [[0.5, 400]]),
        "mixed model": (mixed, new),
        "factor": (mixed.terms["sex"], ["f", "m"]),
        "tensor term": (surface.terms["x:z"], [[0.2, 0.5]]),
    }


def examples_since_format_3():
    rng = np.random.default_rng(0)
    x, z, ids, known = (
        np.tile(np.arange(8.0), 10),
        rng.random(80),
        np.arange(80) // 8,
        rng.random(80),
    )
    table = {"x": x, "z": z, "id": ids, "g": ids % 2, "h": ids % 3, "y": rng.gamma(5, 1 + x * z)}
    new, shares = {"x": [2.0, 5.5], "z": 0.5, "id": 3, "g": 1, "h": 0}, rng.beta(2 + x, 5)
    terms = [sl.smooth("x", slope="z", knots=2), sl.factor("g", by="h")]
    options = {"terms": terms, "noise": "classical", "select": True}
    curves = [sl.smooth("x", knots=2), sl.random_curve("x", by="id", knots=1)]
    within = sl.additive_model(table, "y", terms=curves, noise=sl.ar1("x", by="id"))
    return {
        "gamma": (sl.additive_model(table, "y", family="gamma", offset=known, **options), new),
        "tweedie": (
            sl.additive_model(table, table["y"] * (z > 0.2), family="tweedie", **options),
            new,
        ),
        "beta": (
            sl.penalized_spline(x, shares, 3, family="beta", offset=known, noise="classical"),
            [2.5],
        ),
        "within subjects": (within, new),
        "random curves": (within.terms["x:id"], new),
    }


if __name__ == "__main__":
    made = examples() | examples_since_format_2() | examples_since_format_3()
    stored = {name: (pickle.dumps(r), at, answers(r, at)) for name, (r, at) in made.items()}
    with (FOLDER / f"{sys.argv[1]}-every-kind.pickle").open("xb") as file:
        pickle.dump(stored, file)
    results = {name: result for name, (result, _) in made.items() if hasattr(result, "save")}
    files.save(results, FOLDER / f"{sys.argv[1]}.spline")
