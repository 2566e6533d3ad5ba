"""Problem set 5: Kalman filters, kernels and rates."""

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from . import dense
from .parts import Data, function, letter, number, shuffled_letters

VAGUE = 100 * np.eye(2)
TRACK_LAM = 50.0


def draw(rng: np.random.Generator) -> Data | None:
    if (first := draw_track(rng)) is None or (second := draw_risks(rng)) is None:
        return None
    return Data(first.tables | second.tables, first.key | second.key)


def covariance(x: np.ndarray, lam: float, P: np.ndarray) -> np.ndarray:
    """The covariance of the readings: a random line, integrated Brownian motion, and noise."""
    t = x - x[0]
    line, early, late = np.c_[np.ones(len(t)), t], np.minimum.outer(t, t), np.maximum.outer(t, t)
    return line @ P @ line.T + early**2 * (3 * late - early) / (6 * lam) + np.eye(len(t))


def surprises(x: np.ndarray, y: np.ndarray, lam: float, P: np.ndarray) -> np.ndarray:
    """Whitening by the Cholesky factor gives the standardized innovations without a filter."""
    seen = ~np.isnan(y)
    factor = np.linalg.cholesky(covariance(x, lam, P)[seen][:, seen])
    return solve_triangular(factor, y[seen], lower=True)


def draw_track(rng: np.random.Generator) -> Data | None:
    x, row = dense.uneven(rng, 200, 200), int(rng.integers(70, 170))
    y = np.linalg.cholesky(covariance(x, TRACK_LAM, np.eye(2))) @ rng.normal(size=200)
    y = (y + rng.uniform(6, 9) * (np.arange(200) >= row)).round(2)
    scores, residuals = surprises(x, y, TRACK_LAM, VAGUE), y - dense.smoother(x, TRACK_LAM) @ y
    if scores[row] < 1.2 * np.abs(np.delete(scores, row)).max() or residuals[row - 1] > -2:
        return None
    key = {
        "jump_row": row,
        "jump_score": scores[row],
        "spread": np.sqrt(np.mean(scores[2:row] ** 2)),
        "hindsight": residuals[row - 1 : row + 1].tolist(),
    }
    return Data({"track": pd.DataFrame({"second": x, "metres": y})}, key)


def draw_risks(rng: np.random.Generator) -> Data | None:
    """The exact bias and variance of the periodic spline, by its eigenvalues in chapter 21."""
    sizes = int(rng.integers(40, 80)) * 2 ** np.arange(11)
    sigma, decay, first_lam = rng.uniform([0.2, 2.55, 0.001], [0.5, 2.7, 0.003])
    powers = {"fixed_df": 1, "fixed_share": -3, "balanced": 1 / 5}
    letters, table = shuffled_letters(rng, *powers), pd.DataFrame({"n": sizes})
    for name, shown in letters.items():
        rows = []
        for n in sizes.astype(float):
            j = np.minimum(np.arange(1, n), n - np.arange(1, n))
            d = 48 * n**3 * np.sin(np.pi * j / n) ** 4 / (2 + np.cos(2 * np.pi * j / n))
            kept = 1 / (1 + first_lam * (n / sizes[0]) ** powers[name] * d)
            bias = np.sum(((1 - kept) * j**-decay) ** 2)
            rows.append((bias, sigma**2 * (1 + kept @ kept) / n))
        table[[f"squared_bias_{shown}", f"variance_{shown}"]] = rows
    risk = {
        name: table.filter(like=f"_{shown}").sum(axis=1).to_numpy()
        for name, shown in letters.items()
    }
    if 2 * risk["balanced"][-1] > min(risk["fixed_df"][-1], risk["fixed_share"][-1]):
        return None
    slope = np.log2(risk["balanced"][-1] / risk["balanced"][-2])
    key = {"report": letters["balanced"], "needed": sizes[-1] * 10 ** (-1 / slope)}
    return Data({"risks": table}, key | letters)


def kernel_fit(x: np.ndarray, y: np.ndarray, lam: float, at: np.ndarray) -> np.ndarray:
    """Find the level by generalized least squares, and smooth what is left."""
    inverse = np.linalg.inv(np.exp(-np.abs(x[:, None] - x)) + lam * np.eye(len(x)))
    level = np.sum(inverse @ y) / np.sum(inverse)
    return level + np.exp(-np.abs(at[:, None] - x)) @ inverse @ (y - level)


_rng = np.random.default_rng(5)
EVEN, X = np.arange(25.0), dense.uneven(_rng, 25, 12)
Y = 4 + 3 * np.sin(X / 2) + _rng.normal(0, 1, 25)
GAPS = np.where(np.isin(EVEN, [3, 10, 11, 12, 24]), np.nan, Y)
PRIOR = np.array([[9.0, 1.0], [1.0, 2.0]])
SYMMETRIC = np.linspace(-3, 3, 13)

QUESTIONS = {
    3: [
        function(2, "even steps", surprises, (EVEN, Y, 5.0, VAGUE), (EVEN, Y, 0.5, PRIOR)),
        function(2, "uneven steps", surprises, (X, Y, 2.0, PRIOR)),
        function(2, "missing readings", surprises, (EVEN, GAPS, 2.0, PRIOR)),
    ],
    4: [
        function(2, "a level of zero", kernel_fit, (SYMMETRIC, np.sin(SYMMETRIC), 0.5, SYMMETRIC)),
        function(2, "any level", kernel_fit, (X, Y, 0.3, X), (X.round(), Y, 2.0, X.round())),
        function(2, "new points", kernel_fit, (X, Y, 0.3, np.linspace(-10, 25, 15))),
    ],
    5: [
        number(1, "jump_row"),
        number(2, "jump_score"),
        number(2, "spread"),
        number(2, "hindsight"),
    ],
    6: [
        letter(2, "fixed_df", "fixed_share", "balanced"),
        letter(1, "report"),
        number(1, "needed"),
    ],
}
