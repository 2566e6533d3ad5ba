"""What neighbouring rows say of the noise, in O(n): a first look for correlation, and its s.d."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from splinelib.arrays import Floats
from splinelib.noise.series import Series

_ORDER = 6
_MOST_DIFFERENCES = 10_000
# AR(1) noise widens a band by a share of about ρ, so less than this is not worth a test.
_LEAST_RHO = 0.02


@dataclass(frozen=True)
class Neighbours:
    """How alike the residuals are at neighbouring x, and at tied x.

    Each score is about standard normal, or less, when the noise is independent and the curve right.
    `zigzag` is for a negative correlation one or two places apart, which a missed fast wave leaves.
    """

    score: float
    tie_score: float = 0.0
    zigzag: float = 0.0
    count: int = 0

    @classmethod
    def of(
        cls, series: Series, residuals: Floats, weights: Floats | None, df: float
    ) -> "Neighbours":
        means, totals, within = series.merged(residuals, weights)
        z = means if weights is None and series.firsts is None else means * np.sqrt(totals)
        count, squares = len(z), float(z @ z)
        residual_df, tied = count - df, len(residuals) - count
        if squares == 0 or residual_df < 1:
            return cls(math.inf)
        first, second = (float(z[lag:] @ z[:-lag]) / squares for lag in (1, 2))
        if series.restarts is not None:  # Only pairs from one subject count.
            first = float(np.mean((z[1:] * z[:-1])[~series.restarts])) * count / squares
        # Residuals have the covariance σ²(I - S), and S beside its diagonal is at most about as
        # large as on it. So smoothing alone lowers a correlation by about df / (n - df).
        score, zigzag = first + df / residual_df, -min(first, second) - 2 * df / residual_df
        ratio = squares / residual_df * tied / within if within > 0 else math.inf
        tie_score = math.log(ratio) / math.sqrt(2 / residual_df + 2 / tied) if tied else 0.0
        return cls(score * math.sqrt(count), tie_score, zigzag * math.sqrt(count), count)

    @property
    def are_alike(self) -> bool:
        """Whether a test is called for. The bar is low, since the test itself comes after."""
        bar = max(1.0, _LEAST_RHO * math.sqrt(self.count))
        return self.score > bar or self.tie_score > 1 or self.zigzag > 3 * bar


def sd_from_differences(x: Floats, y: Floats, weights: Floats) -> float:
    """The noise s.d. at weight 1, from the divided differences of y at rising x. It needs no fit.

    What the differences leave of the signal only adds to it, and their order makes that little.
    """
    some = slice(None, None, len(x) // _MOST_DIFFERENCES + 1)
    at, values, precisions = (sliding_window_view(a, _ORDER + 1)[some] for a in (x, y, weights))
    gaps = (at[:, :, None] - at[:, None, :]) / (at[:, -1] - at[:, 0])[:, None, None]
    stencils = 1 / np.maximum(np.abs(gaps + np.eye(_ORDER + 1)), 1e-20).prod(axis=2)
    stencils *= (-1) ** np.arange(_ORDER + 1)
    differences = (stencils * (values - values[:, :1])).sum(axis=1)
    standard = differences / np.sqrt((stencils**2 / precisions).sum(axis=1))
    return float(np.hypot.reduce(standard)) / math.sqrt(len(standard))
