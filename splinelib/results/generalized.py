"""A fitted curve for counts, amounts or shares."""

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
from splinelib.results.family import FamilyFit
from splinelib.results.least_squares import MeanCurve
from splinelib.results.spline import LinkedSplineFit
from splinelib.solvers.posterior import BasisPosterior


@dataclass(frozen=True, eq=False, repr=False)
class GeneralizedFit(FamilyFit, MeanCurve, LinkedSplineFit):
    """A fit to counts, amounts or shares. Calling it gives the mean of y.

    The spline itself is :meth:`linear_predictor`, and `coefficients` and `roughness` describe it.
    Intervals for the mean are formed on that scale, so they keep to the values that a mean can
    take. Among zero counts, the top of a band is held to what the zeros allow.
    Derivatives of the mean go up to the third, and their standard errors up to the first.
    A mean is for an exposure of 1 and an offset of 0. A call, :meth:`standard_error` and
    :meth:`interval` take others as `exposure` and `offset`: one value, or one for each point.

    Attributes
    ----------
    family : str
    noise : str
        With "auto", λ and the band allow for any dispersion other than 1 that the data show.
    theta : float or None
        The negative binomial's θ, the Tweedie's power p, or the beta's precision.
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
    _offset: Floats | None = None
    _lam_df: float = 0.0

    @cached_property
    def fitted(self) -> Floats:
        """The expected y of each row used: the mean, for its own exposure and offset."""
        return read_only(self._mean(self._row_eta))

    @cached_property
    def leverage(self) -> Floats:
        """The leverages of the last weighted least-squares step. They sum to df."""
        spread = self._constrained_posterior.variance(self._data.x)
        information = self._data.weights * self._family.expected_information(self._row_eta)
        return read_only(np.minimum(information * spread, 1))

    def __call__(
        self, x_new: ArrayLike, derivative: int = 0, *, exposure: Any = None, offset: Any = None
    ) -> Any:
        """The mean, or one of its derivatives, at `x_new`."""
        given = self._given(x_new, derivative, exposure, offset)
        return self._mean_given(*given) if given else super().__call__(x_new, derivative)

    def standard_error(
        self, x_new: ArrayLike, derivative: int = 0, *, exposure: Any = None, offset: Any = None
    ) -> Any:
        """As :meth:`Fit.standard_error`."""
        given = self._given(x_new, derivative, exposure, offset)
        return self._error_given(*given) if given else super().standard_error(x_new, derivative)

    def interval(
        self,
        x_new: ArrayLike,
        level: float = 0.95,
        derivative: int = 0,
        *,
        kind: str = "pointwise",
        exposure: Any = None,
        offset: Any = None,
    ) -> tuple[Any, Any]:
        """As :meth:`Fit.interval`."""
        if given := self._given(x_new, derivative, exposure, offset):
            return self._interval_given(*given, level, kind)
        return super().interval(x_new, level, derivative, kind=kind)

    def _given(
        self, x_new: ArrayLike, derivative: int, exposure: Any, offset: Any
    ) -> tuple[Any, tuple[int, ...], Floats] | None:
        if exposure is None and offset is None:
            return None
        if derivative:
            raise ValueError(
                "A derivative is for an exposure of 1 and an offset of 0; give neither."
            )
        return self._read_given(x_new, "x_new", exposure, offset)

    def _plain_limits(self, x: Floats, level: float, kind: str) -> tuple[Floats, Floats]:
        return self._limits(x, 0, level, kind)

    def prediction_interval(
        self, x_new: ArrayLike, level: float = 0.95, *, size: ArrayLike = 1, offset: Any = None
    ) -> tuple[Any, Any]:
        """Limits for a new y on the exposure `size`, or for the share of `size` new trials.

        ``interval(kind="prediction")`` is this with a size of 1. Counts are whole numbers, so
        where they are small the interval holds more than `level`.
        """
        x, shape, shift = self._read_given(x_new, "x_new", None, offset)
        return self._prediction_interval(x, shape, level, size, shift)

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
        return ClassicalBand(posterior, self._scale, self._dispersion_dof)

    @cached_property
    def _findings(self) -> Findings | None:
        """Correlation is sought in the least-squares problem of the last IRLS step."""
        if not self._studies_noise:
            return None
        values, weights = self._working
        working = replace(self._data, y=self._curve(self._data.x) + values, given_weights=weights)
        may_change = self._family.is_spread_estimated(self._dispersion)
        covariates = {"the fitted value": self._curve} if may_change else {}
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
        return self._known.added_to(self._curve(self._data.x))

    @property
    def _has_band(self) -> bool:
        return True

    def _plotted(self) -> Data:
        data, exposure = self._data, self._exposure
        if self._offset is not None:  # Each share is moved to where it would be with no offset.
            with np.errstate(divide="ignore"):
                return replace(data, y=self._mean(np.log(data.y / (1 - data.y)) - self._offset))
        if exposure is None:
            return data
        rates = np.divide(data.y, exposure, out=np.full(len(exposure), np.nan), where=exposure > 0)
        return replace(data, y=rates, y_label=f"{data.y_label} per unit of exposure")
