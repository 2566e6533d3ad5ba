"""What fits in a family share, whether they have one x or several."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats
from splinelib.families import Family, family_named
from splinelib.families.base import NewRows
from splinelib.families.response import Response, counted_rows
from splinelib.inference.checks import ALLOWED
from splinelib.inference.diagnostics import LOOK, OK, Check
from splinelib.inference.residuals import Residuals
from splinelib.inference.student import multiplier
from splinelib.inputs.columns import as_numbers, complete
from splinelib.inputs.options import check_fraction
from splinelib.results.base import shaped
from splinelib.results.mean import MeanFit


def with_offset(eta: Floats, exposure: Floats | None) -> Floats:
    """η for each row's own exposure; minus infinity where that is 0."""
    with np.errstate(divide="ignore"):
        return eta if exposure is None else eta + np.log(exposure)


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
        def _dispersion(self) -> float: ...

        @property
        def _dispersion_dof(self) -> float: ...

    @cached_property
    @abstractmethod
    def _row_eta(self) -> Floats:
        """η at each row, for its own exposure."""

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
        squares, variances = self.weights * self.residuals**2, self._family.variance(self._row_eta)
        return float((squares[variances > 0] / variances[variances > 0]).sum() / self._residual_df)

    @property
    def _family(self) -> Family:
        return family_named(self.family, self.theta)

    @property
    def _response(self) -> Response:
        return counted_rows(self._data, self._exposure)[1]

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
        return self._family.working(self._row_eta, self.residuals, self.weights)

    def _family_summary(self) -> dict[str, str]:
        findings = self._findings
        lines = self._spread_summary()
        if findings and findings.variance.curves:
            lines["spread"] = "the dispersion changes with the mean; bands allow for it"
        if findings and findings.finding:
            lines["noise"] = f"{findings.finding}; bands allow for it"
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

    def _prediction_interval(
        self, points: Any, shape: tuple[int, ...], level: float, size: ArrayLike
    ) -> tuple[Any, Any]:
        level, sizes = check_fraction(level, "level"), as_numbers(complete(size, "size"), "size")
        if sizes.shape not in ((), shape):
            raise ValueError(
                f"size has shape {sizes.shape}; give one value, or one for each point."
            )
        self._family.check_sizes(sizes)
        sizes = np.broadcast_to(sizes, shape).ravel()
        eta, error = self._linear_predictor(points), self._prediction_error(points)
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
        rows = weights > 0
        roots = self._family.deviance_residuals(
            self._row_eta[rows], self.y[rows], self.weights[rows]
        )
        return replace(
            self._counted_residuals(values, weights),
            deviance=roots / math.sqrt(self._dispersion),
            family_title=self._family.title,
            spread=self._settled_spread(),
        )

    def _settled_spread(self) -> Check | None:
        """The check of the dispersion, where it needs no test."""
        if reason := self._family.why_dispersion_is_untested(self._response, self._dispersion):
            return Check("spread", OK, reason)
        if self._dispersion != 1:  # The summary gives this figure too.
            finding = (
                f"the variance is {self._dispersion:.3g} times the {self._family.title} family's"
            )
            return Check("spread", LOOK, finding + ALLOWED)
        return None
