"""What fits in a family share, whether they have one x or several."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats, read_only
from splinelib.families import Family, check_family, family_named
from splinelib.families.base import NewRows
from splinelib.families.response import Known, Response, counted_rows
from splinelib.inference import intervals
from splinelib.inference.checks import ALLOWED
from splinelib.inference.diagnostics import LOOK, OK, Check
from splinelib.inference.residuals import Residuals
from splinelib.inference.student import multiplier
from splinelib.inputs.columns import as_numbers, complete, located
from splinelib.inputs.data import with_missing
from splinelib.inputs.options import check_choice, check_fraction
from splinelib.inputs.table import per_point
from splinelib.results.base import shaped
from splinelib.results.mean import MeanFit

_CHANGES = "the dispersion changes with the mean"


class FamilyFit(MeanFit):
    """A fit in a family: its dispersion, its working residuals, and limits for a new y."""

    if TYPE_CHECKING:  # These are fields of each such fit.

        @property
        def family(self) -> str: ...

        @property
        def theta(self) -> float | None: ...

        @property
        def _exposure(self) -> Floats | None: ...

        @property
        def _offset(self) -> Floats | None: ...

        @property
        def _lam_df(self) -> float: ...

        @property
        def _dispersion(self) -> float: ...

        @property
        def _dispersion_dof(self) -> float: ...

    @cached_property
    @abstractmethod
    def _row_eta(self) -> Floats:
        """η at each row, for its own exposure or offset."""

    @property
    @abstractmethod
    def _chose_lam(self) -> bool: ...

    @abstractmethod
    def _prediction_error(self, points: Any, /) -> Floats:
        """The standard error of η for a new row."""

    @property
    def dispersion(self) -> float:
        """Pearson's χ² over n - df, which is near 1 if y varies as its family says.

        The summary gives the factor that the band allows for, which is estimated more robustly.
        """
        self._require_residuals("The dispersion")
        return self._family.pearson(self._row_eta, self.y, self.weights) / self._residual_df

    def _log_likelihood(self) -> float:
        if self._is_quasi:
            return math.nan
        family, (rows, response) = self._family, counted_rows(self._data, self._known)
        dispersion = family.likeliest_dispersion(response, self._deviance, self._dispersion)
        return family.log_likelihood(
            self._row_eta[rows], response.y, self.weights[rows], dispersion
        )

    @cached_property
    def deviance_residuals(self) -> Floats:
        """The signed root of each row's deviance. Their squares add up to the deviance."""
        rows, residuals = counted_rows(self._data, self._known)[0], np.zeros(len(self.y))
        parts = self._row_eta[rows], self.y[rows], self.weights[rows]
        residuals[rows] = self._family.deviance_residuals(*parts)
        return read_only(residuals)

    def quantile_residuals(self, seed: int | None = 0) -> Floats:
        """Each y's place in its own fitted distribution, as a standard normal quantile.

        If the family and the mean are right they are standard normal, however skewed y is. Where
        one value of y has a probability of its own, as a count or an exact zero does, its place is
        drawn at random within that (Dunn and Smyth, 1996). They stop at ±6, and are NaN for rows
        that do not count. Poisson and binomial ones show any overdispersion.
        """
        family, (rows, response) = self._family, counted_rows(self._data, self._known)
        dispersion = self._scale**2 if family.has_scale else 1.0
        parts = self._row_eta[rows], response.y, self.weights[rows]
        below, up_to = family.probabilities(*parts, dispersion)
        # A child stream, since simulated data may have been drawn with this very seed.
        rng = np.random.default_rng(seed).spawn(1)[0]
        places = below + (up_to - below) * rng.random(len(below))
        residuals = np.full(len(self.y), np.nan)
        residuals[rows] = [NormalDist().inv_cdf(p) for p in places.clip(1e-9, 1 - 1e-9).tolist()]
        return residuals

    @property
    def _scale(self) -> float:
        """The root of the dispersion that the band allows for."""
        return math.sqrt(self._dispersion)

    @property
    def _aic_df(self) -> float:
        return self.df + self._lam_df + self._family.extra_df

    @cached_property
    def _deviance(self) -> float:
        """The weighted deviance; for a Gaussian model, the RSS."""
        return float(self.deviance_residuals @ self.deviance_residuals)

    @property
    def _known(self) -> Known:
        return Known(self._exposure, self._offset)

    @property
    def _family(self) -> Family:
        return family_named(self.family, self.theta)

    @property
    def _response(self) -> Response:
        return counted_rows(self._data, self._known)[1]

    @property
    def _is_quasi(self) -> bool:
        return self._family.is_quasi(self._response, self._dispersion)

    @property
    def _studies_noise(self) -> bool:
        """The study takes weights for precisions, so it is misled by any that count rows."""
        return self.noise == "auto" and not self._family.has_uneven_repeats(self._response)

    @property
    def _working(self) -> tuple[Floats, Floats]:
        """The residuals and weights of the last IRLS step. A row with no information weighs 0."""
        return self._family.working(self._row_eta, self.y, self.weights)

    def _family_summary(self) -> dict[str, str]:
        findings = self._findings
        lines = self._spread_summary()
        if findings and findings.variance.curves:
            lines["spread"] = _CHANGES + "; bands allow for it"
        if findings and findings.serial:
            lines["noise"] = f"{findings.serial}; bands allow for it"
            lines |= self._readings(findings)
        return lines

    def _spread_summary(self) -> dict[str, str]:
        family, response = self._family, self._response
        lines = {name: f"{value:.4g}" for name, value in family.parameters.items()}
        if (repeats := family.repeats(response)) is not None:
            lines["weights"] = f"they count as {repeats.sum():,.0f} rows"
        if family.has_scale:
            return lines | {"dispersion": f"{self._dispersion:.3g}"}
        if self._dispersion != 1:
            what = "λ and the band allow" if self._chose_lam else "the band allows"
            times = f"{self._dispersion:.3g} times the {family.title} variance"
            return lines | {"dispersion": f"{times}; {what} for it"}
        if self._residual_df <= 1e-9 or not family.estimates_dispersion(response, allow_quasi=True):
            return lines
        found = "; no clear departure from 1" * (self.noise == "auto")
        return lines | {"dispersion": f"{self.dispersion:.3g}{found}"}

    # Predictions for an exposure or an offset of their own.

    def _read_given(
        self, new: Any, name: str, exposure: Any, offset: Any
    ) -> tuple[Any, tuple[int, ...], Floats]:
        """`_read`, and what the `exposure` and the `offset` add to η at each point."""
        points, shape = self._read(new, name)
        check_family(self.family, exposure)
        shift = np.zeros(math.prod(shape))
        if offset is not None:
            shift += per_point(offset, "offset", new, shape, self._data.kept is not None)
        if exposure is not None:
            exposures = per_point(exposure, "exposure", new, shape, self._data.kept is not None)
            if (exposures <= 0).any():
                raise ValueError(
                    f"exposure has {located(exposures <= 0, 'non-positive')}; give a time or size."
                )
            shift += np.log(exposures)
        shape = with_missing(shape, np.isnan(shift))
        return points, shape, np.nan_to_num(shift)

    def _mean_given(self, points: Any, shape: tuple[int, ...], shift: Floats) -> Any:
        return shaped(self._mean(self._linear_predictor(points) + shift), shape)

    def _error_given(self, points: Any, shape: tuple[int, ...], shift: Floats) -> Any:
        slopes = self._family.mean_slope(self._linear_predictor(points) + shift)
        return shaped(slopes * self._band.standard_error(points), shape)

    def _interval_given(
        self, points: Any, shape: tuple[int, ...], shift: Floats, level: float, kind: str
    ) -> tuple[Any, Any]:
        level, kind = check_fraction(level, "level"), check_choice(kind, "kind", intervals.KINDS)
        if kind == "prediction" and self._link is not None:
            return self._prediction_interval(points, shape, level, 1, shift)
        if self._link is None:
            low, high = np.add(self._plain_limits(points, level, kind), shift)
        elif self._family.takes_exposure:  # These limits heed any ceiling from zero counts.
            low, high = np.multiply(self._plain_limits(points, level, kind), np.exp(shift))
        else:
            eta = self._linear_predictor(points) + shift
            half_width = intervals.half_width(self._band, points, 0, level, kind)
            low, high = self._mean(eta - half_width), self._mean(eta + half_width)
        return shaped(low, shape), shaped(high, shape)

    @abstractmethod
    def _plain_limits(self, points: Any, level: float, kind: str, /) -> tuple[Floats, Floats]:
        """The limits for an exposure of 1 and an offset of 0."""

    def _prediction_interval(
        self,
        points: Any,
        shape: tuple[int, ...],
        level: float,
        size: ArrayLike,
        shift: Floats | float = 0.0,
    ) -> tuple[Any, Any]:
        level, sizes = check_fraction(level, "level"), as_numbers(complete(size, "size"), "size")
        if sizes.shape not in ((), shape):
            raise ValueError(
                f"size has shape {sizes.shape}; give one value, or one for each point."
            )
        self._family.check_sizes(sizes)
        sizes = np.broadcast_to(sizes, shape).ravel()
        eta, error = self._linear_predictor(points) + shift, self._prediction_error(points)
        factor: Floats | float = self._dispersion
        dof, found = self._dispersion_dof, self._findings
        if found and found.mixture and found.variance.curves:
            factor = found.mixture.noise**2 * found.variance(points)
            dof = min(dof, found.variance.dof)
        if dof < math.inf:  # An estimated dispersion is allowed for as in Student's t.
            factor = factor * (multiplier(level, dof) / multiplier(level)) ** 2
        new = NewRows(eta, error, sizes, factor, self._is_quasi)
        low, high = self._family.prediction_limits(new, level)
        return shaped(low, shape), shaped(high, shape)

    def _family_residuals(self) -> Residuals:
        """The working residuals, with the deviance residuals by which outliers are judged."""
        values, weights = self._working
        return replace(
            self._counted_residuals(values, weights),
            deviance=self.deviance_residuals[weights > 0] / self._scale,
            family_title=self._family.title,
            spread=self._settled_spread(),
        )

    def _settled_spread(self) -> Check | None:
        """The check of the dispersion, where it needs no test."""
        if self._findings and self._findings.variance.curves:
            return Check("spread", LOOK, _CHANGES + ALLOWED)
        if reason := self._family.why_dispersion_is_untested(self._response, self._dispersion):
            return Check("spread", OK, reason)
        if self._dispersion != 1:  # The summary gives this figure too.
            finding = (
                f"the variance is {self._dispersion:.3g} times the {self._family.title} family's"
            )
            return Check("spread", LOOK, finding + ALLOWED)
        return None
