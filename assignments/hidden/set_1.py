"""Problem set 1: bases, counts and B-splines."""

import numpy as np
import pandas as pd

from .dense import bsplines, least_squares, natural_splines
from .parts import Data, function, letter, number, shuffled_letters


def draw(rng: np.random.Generator) -> Data | None:
    bare, gain, scale = rng.uniform([2, 4, 35], [4, 7, 60])

    def plots(doses: np.ndarray) -> pd.DataFrame:
        harvest = bare + gain * (1 - np.exp(-doses / scale)) + rng.normal(0, 0.35, len(doses))
        return pd.DataFrame({"dose": np.sort(doses), "harvest": harvest[np.argsort(doses)]})

    crop = plots(np.r_[0, 200, rng.uniform(0, 200, 58)]).round(2)
    later = plots(rng.choice(np.arange(100.0, 251), 30, replace=False)).round(2)
    x, y = crop.to_numpy().T
    quartiles, sextiles = (np.quantile(x, np.linspace(0, 1, parts + 1)) for parts in (4, 6))
    cubic, natural = bsplines(x, quartiles[1:-1], x), natural_splines(quartiles, x)
    heights = least_squares(natural, y)
    rise = np.diff(natural_splines(quartiles, np.array([49.999, 50.001])) @ heights)[0]

    bases = {
        "polynomial": lambda at: bsplines(x, np.array([]), at, degree=6),
        "cubic": lambda at: bsplines(x, quartiles[1:-1], at),
        "natural": lambda at: natural_splines(sextiles, at),
    }
    letters, grid = shuffled_letters(rng, *bases), np.arange(251.0)
    curves = {name: bases[name](grid) @ least_squares(bases[name](x), y) for name in letters}
    errors = {
        name: np.sqrt(np.mean((later["harvest"] - curve[later["dose"].astype(int)]) ** 2))
        for name, curve in curves.items()
    }
    if errors["natural"] > min(0.5, errors["cubic"] / 1.5, errors["polynomial"] / 1.5):
        return None
    if abs(rise / 0.002) < 0.01:
        return None

    shown = pd.DataFrame({"dose": grid} | {letters[name]: curves[name] for name in letters})
    key = {
        "rss_cubic": np.sum((y - cubic @ least_squares(cubic, y)) ** 2),
        "rss_natural": np.sum((y - natural @ heights) ** 2),
        "counts": [7, 5],
        "slope": rise / 0.002,
        "report": letters["natural"],
        "report_error": errors["natural"],
    }
    return Data({"crop": crop, "later": later, "curves": shown}, key | letters)


def plateau(x: np.ndarray, y: np.ndarray, knots: np.ndarray, p: int, at: np.ndarray) -> np.ndarray:
    def design(points: np.ndarray) -> np.ndarray:
        return np.c_[np.ones(len(points)), np.maximum(knots - points[:, None], 0) ** p]

    return design(at) @ least_squares(design(x), y)


def noise_gain(x: np.ndarray, knots: np.ndarray, at: np.ndarray) -> np.ndarray:
    weights = bsplines(x, knots, at) @ np.linalg.pinv(bsplines(x, knots, x))
    return np.sum(weights**2, axis=1)


_rng = np.random.default_rng(1)
X = _rng.uniform(0, 10, 50)
Y = np.tanh(X / 3) + _rng.normal(0, 0.1, 50)
KNOTS, INSIDE = np.array([2.0, 4.5, 7.0]), np.linspace(1, 9, 7)
YEARS = np.arange(1900.0, 2021)

QUESTIONS = {
    3: [
        function(2, "a broken stick", plateau, (X, Y, KNOTS[1:2], 1, X), (X, Y, KNOTS, 1, X)),
        function(2, "higher degrees", plateau, (X, Y, KNOTS, 2, X), (X, Y, KNOTS, 3, X)),
        function(2, "new points", plateau, (X, Y, KNOTS, 1, np.linspace(-2, 15, 9))),
    ],
    4: [
        function(2, "at the data", noise_gain, (X, KNOTS, X), (X, KNOTS[:1], X)),
        function(2, "at new points", noise_gain, (X, KNOTS, INSIDE)),
        function(2, "calendar years", noise_gain, (YEARS, np.arange(1905.0, 2020, 5), YEARS)),
    ],
    5: [number(2, "rss_cubic"), number(2, "rss_natural"), number(1, "counts"), number(2, "slope")],
    6: [
        letter(2, "polynomial", "cubic", "natural"),
        letter(1, "report"),
        number(1, "report_error"),
    ],
}
