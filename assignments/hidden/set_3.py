"""Problem set 3: choosing λ, and what a band promises."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.stats import norm

from . import dense
from .parts import Data, function, letter, number, shuffled_letters

DFS = [3, 4, 5, 6, 8, 12, 16, 24, 32]


def draw(rng: np.random.Generator) -> Data | None:
    first, second = draw_river(rng), draw_gauges(rng)
    if first is None or second is None:
        return None
    return Data(first.tables | second.tables, first.key | second.key)


def draw_river(rng: np.random.Generator) -> Data | None:
    x, day = dense.uneven(rng, 120, 60), np.repeat(np.arange(1, 16), 8)
    height, place = rng.uniform([3, 22], [6, 38])
    y = 6 + height * np.exp(-(((x - place) / 15) ** 2))
    y = (y + rng.normal(0, 0.6, 15)[day - 1] + rng.normal(0, 0.25, 120)).round(2)
    d = dense.eigenvalues(x)
    matrices = [dense.smoother(x, dense.lam_for_df(d, df)) for df in DFS]
    by_row = np.array([np.mean(((y - S @ y) / (1 - np.diag(S))) ** 2) for S in matrices])
    by_day = np.array([group_cv(S, y, day) for S in matrices])
    row, whole = by_row.argmin(), by_day.argmin()
    clear = all(np.sort(scores)[1] > 1.01 * scores.min() for scores in (by_row, by_day))
    if not clear or DFS[row] < 2 * DFS[whole] or by_day[row] < 2 * by_row[row]:
        return None
    key = {
        "df_rows": DFS[row],
        "score_rows": by_row[row],
        "df_days": DFS[whole],
        "score_days": by_day[whole],
        "new_day": by_day[row],
    }
    return Data({"river": pd.DataFrame({"km": x, "day": day, "nitrate": y})}, key)


def draw_gauges(rng: np.random.Generator) -> Data | None:
    x, size = np.arange(240.0), rng.uniform(2, 5)
    noise = {
        "steady": rng.normal(0, 1, 240),
        "growing": rng.normal(0, 0.15 + 1.5 * x / 240),
        "correlated": lfilter([0.7], [1, -0.7], rng.normal(0, 1, 240)),
    }
    letters, S = shuffled_letters(rng, *noise), dense.smoother_with_df(x, 8)
    level = 100 + 20 * np.sin(x / 50 + rng.uniform(0, 6))
    readings = {name: (level + size * noise[name]).round(1) for name in letters}
    residuals = {name: y - S @ y for name, y in readings.items()}
    for name, r in residuals.items():
        neighbours, growth = r[1:] @ r[:-1] / (r @ r), r[160:].std() / r[:80].std()
        if not (neighbours > 0.5 if name == "correlated" else abs(neighbours) < 0.1):
            return None
        if not (growth > 2.5 if name == "growing" else 0.8 < growth < 1.25):
            return None
    table = pd.DataFrame({"hour": x} | {letters[name]: y for name, y in readings.items()})
    sigma = np.sqrt(np.sum(residuals["steady"] ** 2) / (240 - 8))
    half_width = 1.96 * sigma * np.sqrt(S[120, 120])
    return Data(
        {"gauges": table}, letters | {"report": letters["steady"], "half_width": half_width}
    )


def group_cv(S: np.ndarray, y: np.ndarray, groups: np.ndarray) -> float:
    """Recover λΩ from S, and really refit with each group's weights set to zero."""
    penalty, errors = np.linalg.inv(S) - np.eye(len(y)), np.empty(len(y))
    for group in np.unique(groups):
        kept = groups != group
        errors[~kept] = (y - np.linalg.solve(np.diag(kept) + penalty, kept * y))[~kept]
    return float(np.mean(errors**2))


def coverage(S: np.ndarray, f: np.ndarray, sigma: float) -> np.ndarray:
    fitted = norm(S @ f, sigma * np.linalg.norm(S, axis=1))
    half_width = 1.96 * sigma * np.sqrt(np.diag(S))
    return fitted.cdf(f + half_width) - fitted.cdf(f - half_width)


_rng = np.random.default_rng(3)
X = dense.uneven(_rng, 36, 10)
Y, S, PEAK = np.sin(X) + _rng.normal(0, 0.3, 36), dense.smoother(X, 0.7), np.exp(-((X - 4) ** 2))
NEARBY = np.exp(-((X[:, None] - X) ** 2))
NEARBY /= NEARBY.sum(axis=1, keepdims=True)

QUESTIONS = {
    3: [
        function(2, "one row in each group", group_cv, (S, Y, np.arange(36))),
        function(2, "blocks of neighbours", group_cv, (S, Y, np.arange(36) // 6)),
        function(
            2, "scattered, unequal groups", group_cv, (S, Y, _rng.choice(["n", "e", "s"], 36))
        ),
    ],
    4: [
        function(2, "a straight truth", coverage, (S, 1 + 2 * X, 0.5)),
        function(2, "a curved truth", coverage, (S, PEAK, 0.2), (S, np.sin(X), 0.1)),
        function(2, "a matrix that is not symmetric", coverage, (NEARBY, PEAK, 0.3)),
    ],
    5: [
        number(2, "df_rows", "score_rows"),
        number(3, "df_days", "score_days"),
        number(2, "new_day"),
    ],
    6: [letter(2, "steady", "growing", "correlated"), letter(1, "report"), number(1, "half_width")],
}
