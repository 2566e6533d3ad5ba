"""Fits to the mean of y, on one x or several."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.checks import Assumptions
from splinelib.inference.residuals import Columns, Residuals, is_sorted_by_y, places_in_input
from splinelib.inference.working_fit import rounding
from splinelib.results.base import Result


class MeanFit(Result):
    """A fit that ends in a weighted least-squares step, and so has leverages."""

    if TYPE_CHECKING:

        @property
        def noise(self) -> str: ...

    @cached_property
    @abstractmethod
    def leverage(self) -> Floats: ...

    @abstractmethod
    def _columns_to_check(self) -> Columns: ...

    @cached_property
    def log_likelihood(self) -> float:
        """The log likelihood of the rows, with all its constants, at the likeliest σ or φ.

        Random effects stand at their estimates. It is NaN for amounts or shares that were fitted in
        a family for counts, since they have no such likelihood.
        """
        return self._log_likelihood()

    @abstractmethod
    def _log_likelihood(self) -> float: ...

    @property
    @abstractmethod
    def _aic_df(self) -> float:
        """df, plus what the estimation of λ adds, plus one for each of σ or φ, θ and ρ."""

    @cached_property
    def aic(self) -> float:
        """Akaike's criterion, -2 log likelihood + 2 df; lower is better. See :func:`compare`.

        σ or φ, θ and ρ each add one df, and an estimated λ adds part of one. It takes the family at
        its word, and the noise as independent unless it was modelled as AR(1). For overdispersed
        counts, compare negative binomial models.
        """
        return 2 * (self._aic_df - self.log_likelihood)

    def _assumptions(self) -> Assumptions:
        assumed = super()._assumptions()
        return assumed if self.noise == "auto" else replace(assumed, band_findings=lambda: None)

    def _counted_residuals(self, values: Floats, weights: Floats) -> Residuals:
        """These working residuals and weights, for the rows whose weight is not zero."""
        rows, columns = weights > 0, self._columns_to_check()
        return Residuals(
            columns={name: x[rows] for name, x in columns.numeric.items()},
            groups={name: x[rows] for name, x in columns.groups.items()},
            parts={name: part[rows] for name, part in columns.parts.items()},
            is_table=columns.is_table,
            fitted=columns.fitted[rows],
            values=values[rows],
            weights=weights[rows],
            leverage=self.leverage[rows],
            places=places_in_input(self._data)[rows],
            df=self.df,
            is_sorted_by_y=is_sorted_by_y(self.y[rows], self.residuals[rows]),
        )


class LeastSquaresFit(MeanFit):
    """A fit that estimates the variance of its noise from its residuals."""

    if TYPE_CHECKING:

        @property
        def _residual_norm(self) -> float:
            """The root of the weighted RSS."""

    @cached_property
    def sigma(self) -> float:
        """The estimated noise standard deviation of a row of weight 1: √(RSS / (n - df))."""
        self._require_residuals("The noise level")
        return float(self._residual_norm / math.sqrt(self._residual_df))

    def _log_likelihood(self) -> float:
        weights = self.weights[self.weights > 0]
        rows, log_det = len(weights), self._noise_log_det - float(np.log(weights).sum())
        if not self._residual_norm:
            return math.inf
        log_variance = 2 * math.log(self._residual_norm) - math.log(rows)
        return -(rows * (math.log(2 * math.pi) + log_variance + 1) + log_det) / 2

    @property
    def _noise_log_det(self) -> float:
        """As `Noise.log_det`."""
        return 0.0

    def _noise_summary(self) -> dict[str, str]:
        lines = {"noise s.d.": f"{self.sigma:.4g}"} if self._residual_df > 1e-9 else {}
        if self.noise == "auto" and self._has_band and (findings := self._findings):
            lines |= {"noise": str(findings), **self._readings(findings, offers_ar1=True)}
        return lines

    def _through_every_point(self) -> dict[str, str]:
        """For ``noise="ar1"``, a line in place of a ρ that the fit has no residuals to show."""
        if self._residual_df >= 1 or self._findings is None:
            return {}
        return {
            "noise": "the curve passes through every point, so rho is not determined; "
            "bands allow for the doubt about lambda and rho"
        }

    def _residuals_to_check(self) -> Residuals:
        low, high = float(self.y.min()), float(self.y.max())
        found = self._counted_residuals(self.residuals, self.weights)
        return replace(found, is_least_squares=True, rounding=rounding(max(-low, high), high - low))
