"""A fitted curve for counts or proportions."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats, read_only
from splinelib.families.links import Link
from splinelib.inference.auto import Findings, study_family
from splinelib.inference.band import ClassicalBand
from splinelib.inference.curve import BasisEstimate
from splinelib.inference.residuals import Residuals
from splinelib.inference.student import multiplier
from splinelib.inputs.data import Data
from splinelib.results.family import FamilyFit, with_offset
from splinelib.results.least_squares import MeanCurve
from splinelib.results.spline import LinkedSplineFit
from splinelib.solvers.posterior import BasisPosterior


@dataclass(frozen=True, eq=False, repr=False)
class GeneralizedFit(FamilyFit, MeanCurve, LinkedSplineFit):
    """A fit to counts or proportions. Calling it gives the mean: a rate or a probability.

    The spline itself is :meth:`linear_predictor`, and `coefficients` and `roughness` describe it.
    Intervals for the mean are formed on that scale, so they keep to the values that a mean can
    take. Among zero counts, the top of a band is held to what the zeros allow.
    Derivatives of the mean go up to the third, and their standard errors up to the first.

    Attributes
    ----------
    family : str
    noise : str
        With "auto", λ and the band allow for any dispersion other than 1 that the data show.
    theta : float or None
        For the negative binomial family, the θ in its variance μ + μ²/θ.
    """

    _posterior: BasisPosterior
    _constrained_posterior: BasisPosterior
    family: str
    _exposure: Floats | None
    noise: str = "classical"
    theta: float | None = None
    _dispersion: float = 1.0
    _dispersion_dof: float = math.inf
    _lam_uncertainty: Floats | None = None  # further columns for the root of the posterior

    @cached_property
    def fitted(self) -> Floats:
        """The expected y of each row used: the mean, times the exposure if there is one."""
        return read_only(self._values(self._data.x, 0) * self._exposures)

    @cached_property
    def leverage(self) -> Floats:
        """The leverages of the last weighted least-squares step. They sum to df."""
        spread = self._constrained_posterior.variance(self._data.x)
        information = self._data.weights * self._family.expected_information(self._row_eta)
        return read_only(np.minimum(information * spread, 1))

    def prediction_interval(
        self, x_new: ArrayLike, level: float = 0.95, *, size: ArrayLike = 1
    ) -> tuple[Any, Any]:
        """Limits for a new count on the exposure `size`, or for the share of `size` new trials.

        ``interval(kind="prediction")`` is this with a size of 1. Counts are whole numbers, so
        where they are small the interval holds more than `level`.
        """
        return self._prediction_interval(*self._read(x_new), level, size)

    @property
    def _link(self) -> Link | None:
        return self._family.link

    @property
    def _chose_lam(self) -> bool:
        return self.criterion is not None

    @property
    def _estimate(self) -> BasisEstimate:
        basis, penalty = self._spline.basis, self._spline.penalty
        return BasisEstimate(self._curve, self.df, self.criterion, True, basis, penalty)

    def _noise_summary(self) -> dict[str, str]:
        return self._family_summary()

    def _residuals_to_check(self) -> Residuals:
        return self._family_residuals()

    def _classical_band(self) -> ClassicalBand:
        posterior = self._posterior
        if self._lam_uncertainty is not None:
            posterior = replace(posterior, root=np.hstack([posterior.root, self._lam_uncertainty]))
        return ClassicalBand(posterior, math.sqrt(self._dispersion), self._dispersion_dof)

    @cached_property
    def _findings(self) -> Findings | None:
        """Correlation is sought in the least-squares problem of the last IRLS step."""
        if not self._studies_noise:
            return None
        values, weights = self._working
        working = replace(self._data, y=self._curve(self._data.x) + values, given_weights=weights)
        covariates = {"the fitted value": self._curve} if self._dispersion != 1 else {}
        return study_family(replace(self._working_fit(working), covariates=covariates))

    def _prediction_limits(self, x: Floats, level: float) -> tuple[Floats, Floats]:
        return self._prediction_interval(x, x.shape, level, 1)

    def _prediction_error(self, x: Floats) -> Floats:
        return self._band.standard_error(x)

    def _limits(self, x: Floats, derivative: int, level: float, kind: str) -> tuple[Floats, Floats]:
        low, high = super()._limits(x, derivative, level, kind)
        # The bound takes each count for independent evidence.
        is_capped = self._family.zeros_bound_mean and not self._has_slow_reading
        if is_capped and derivative == 0 and kind == "pointwise":
            ceiling = self._ceiling(
                x, multiplier(level, self._dispersion_dof) * self._dispersion**0.5
            )
            high = np.minimum(high, np.maximum(ceiling, self._values(x, 0)))
        return low, high

    def _ceiling(self, at: Floats, z: float) -> Floats:
        """A bound on the top of the band. Among zero counts the parabola in η gives none."""
        sizes = self._data.weights * self._exposures
        x, place = np.unique(
            self._spline.basis.folded(self._data.x[sizes > 0]), return_inverse=True
        )
        pooled, weights = (
            np.bincount(place, column[sizes > 0]).astype(float)
            for column in (sizes, self._data.weights)
        )
        eta = self._curve(x)
        tops = self._family.highest_mean(eta, pooled, weights, z)
        rise = z * self._band.standard_error(x) / self._dispersion**0.5
        binds = self._family.mean(eta + rise) > tops
        at = self._spline.basis.folded(at)
        return np.where(np.interp(at, x, binds, 0, 0) > 0, np.interp(at, x, tops), np.inf)

    @property
    def _exposures(self) -> Floats | float:
        return 1.0 if self._exposure is None else self._exposure

    @cached_property
    def _row_eta(self) -> Floats:
        return with_offset(self._curve(self._data.x), self._exposure)

    @property
    def _has_band(self) -> bool:
        return True

    def _plotted(self) -> Data:
        data, exposure = self._data, self._exposure
        if exposure is None:
            return data
        rates = np.divide(data.y, exposure, out=np.full(len(exposure), np.nan), where=exposure > 0)
        return replace(data, y=rates, y_label=f"{data.y_label} per unit of exposure")
