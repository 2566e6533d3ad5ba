"""Problem set 2: the smoothing spline and its smoother matrix."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from . import dense
from .parts import Data, Names, Part, function, letter, look_up, number, shuffled_letters


def draw(rng: np.random.Generator) -> Data:
    x = dense.uneven(rng, 80, rng.uniform(50, 120))
    height, period = rng.uniform([3, 0.5], [8, 0.9])
    y = 20 + height * np.sin(2 * np.pi * x / (period * x[-1])) + rng.normal(0, 0.6, 80)
    y = y.round(2)
    lam = dense.lam_for_df(dense.eigenvalues(x), 8)
    S = dense.smoother(x, lam)
    key = {
        "lam": lam,
        "lam_seconds": lam * 60**3,
        "rss": np.sum((y - S @ y) ** 2),
        "roughness": (S @ y) @ dense.penalty(x) @ (S @ y),
        "moves": [S[40, 40], S[-1, -1]],
    }

    ramp = np.arange(float(rng.integers(50, 90)))
    matrices = three_smoothers(ramp, int(rng.integers(8, 13)))
    letters = shuffled_letters(rng, *matrices)
    tables = {f"smoother_{letters[name]}": pd.DataFrame(matrices[name]) for name in letters}
    key["report"] = letters["smoothing"]
    key["ramp_error"] = np.max(np.abs(matrices["average"] @ ramp - ramp))
    return Data({"greenhouse": pd.DataFrame({"minute": x, "celsius": y})} | tables, key | letters)


def three_smoothers(x: np.ndarray, df: int) -> dict[str, np.ndarray]:
    def average(width: float) -> np.ndarray:
        weights = np.exp(-0.5 * ((x[:, None] - x) / width) ** 2)
        return weights / weights.sum(axis=1, keepdims=True)

    X = dense.natural_splines(np.linspace(x[0], x[-1], df), x)
    return {
        "regression": X @ np.linalg.pinv(X),
        "smoothing": dense.smoother_with_df(x, df),
        "average": average(brentq(lambda width: np.trace(average(width)) - df, 0.5, 50)),
    }


def reaches_df(marks: int, description: str, *cases: tuple[np.ndarray, float]) -> Part:
    """Any λ will do whose df is as near as the question asks."""

    def passes(work: Names, key: Names) -> bool:
        theirs = look_up(work, "lam_for_df")
        return all(abs(np.sum(1 / (1 + theirs(d.copy(), df) * d)) - df) <= 1e-3 for d, df in cases)

    return Part(marks, description, passes)


def pinned(x: np.ndarray, y: np.ndarray, lam: float, k: int, value: float) -> np.ndarray:
    """Fix one height, and solve the normal equations of the others."""
    A, free = np.eye(len(x)) + lam * dense.penalty(x), np.arange(len(x)) != k
    heights = np.full(len(x), value)
    heights[free] = np.linalg.solve(A[free][:, free], y[free] - A[free, k] * value)
    return heights


_rng = np.random.default_rng(2)
EVEN, X = np.arange(30.0), dense.uneven(_rng, 30, 10)
Y = np.sqrt(X) + _rng.normal(0, 0.2, 30)
D = dense.eigenvalues(dense.uneven(_rng, 30, 30))

QUESTIONS = {
    3: [
        reaches_df(2, "ordinary targets", (D, 6), (D, 11.5)),
        reaches_df(2, "targets near 2 and near n", (D, 2.01), (D, 29.99)),
        reaches_df(2, "x in any units", (D * 1e-24, 6), (D * 1e24, 6)),
    ],
    4: [
        function(2, "the first point", pinned, (EVEN, Y, 20.0, 0, 0.0), (X, Y, 0.5, 0, 0.0)),
        function(2, "any point and value", pinned, (X, Y, 2.0, 12, 3.0), (X, Y, 2.0, 29, -1.0)),
        function(2, "small and large λ", pinned, (X, Y, 1e-4, 0, 1.0), (X, Y, 1e4, 0, 1.0)),
    ],
    5: [
        number(1, "lam"),
        number(2, "lam_seconds"),
        number(1, "rss"),
        number(1, "roughness"),
        number(2, "moves"),
    ],
    6: [
        letter(2, "regression", "smoothing", "average"),
        letter(1, "report"),
        number(1, "ramp_error"),
    ],
}
