"""Members that fits to counts and proportions share, whether they have one x or several."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats
from splinelib.families.dispersion import shows_dispersion
from splinelib.families.distributions import Family, family_named
from splinelib.families.prediction import amount_limits, prediction_limits
from splinelib.families.response import counted_rows
from splinelib.inference.student import multiplier
from splinelib.inputs.columns import as_numbers, complete
from splinelib.inputs.options import check_fraction
from splinelib.results import common


def family(self: Any) -> Family:
    return family_named(self.family, self.theta)


def has_amounts(self: Any) -> bool:
    """Whether a family for counts has been fitted to y that are none, with their own dispersion."""
    return self._dispersion != 1 and not counted_rows(self._data, self._exposure)[1].is_counts


def studies_noise(self: Any) -> bool:
    """The study takes weights for precisions, and would find patterns in any that count rows."""
    return (
        self.noise == "auto" and not counted_rows(self._data, self._exposure)[1].has_uneven_repeats
    )


def with_offset(eta: Floats, exposure: Floats | None) -> Floats:
    """η for each row's own exposure; minus infinity where that is 0."""
    with np.errstate(divide="ignore"):
        return eta if exposure is None else eta + np.log(exposure)


def dispersion(self: Any) -> float:
    """Pearson's χ² over n - df, which is near 1 if y varies as its family says.

    The summary gives the factor that the band allows for, which is estimated more robustly.
    """
    common.require_residuals(self, "The dispersion")
    squares, variances = self.weights * self.residuals**2, self._family.variance(self._row_eta)
    return float((squares[variances > 0] / variances[variances > 0]).sum() / self._residual_df)


def noise_summary(self: Any) -> dict[str, str]:
    findings = self._findings
    lines = _spread_summary(self)
    if findings and findings.variance.curves:
        lines["spread"] = "the dispersion changes with the mean; bands allow for it"
    if findings and findings.finding:
        lines["noise"] = f"{findings.finding}; bands allow for it"
        lines |= common.readings(self, findings)
    return lines


def _spread_summary(self: Any) -> dict[str, str]:
    lines = {} if self.theta is None else {"theta": f"{self.theta:.4g}"}
    response = counted_rows(self._data, self._exposure)[1]
    if response.weights is not None and response.is_whole:
        lines["weights"] = f"they count as {response.weights.sum():,.0f} rows"
    if self._dispersion != 1:
        what = "λ and the band allow" if self._chose_lam else "the band allows"
        times = f"{self._dispersion:.3g} times the {self._family.title} variance"
        return lines | {"dispersion": f"{times}; {what} for it"}
    if self._residual_df <= 1e-9 or not shows_dispersion(self._family, response):
        return lines
    found = "; no clear departure from 1" * (self.noise == "auto")
    return lines | {"dispersion": f"{self.dispersion:.3g}{found}"}


def prediction_interval(
    self: Any, points: Any, shape: tuple[int, ...], level: float, size: ArrayLike
) -> tuple[Any, Any]:
    level, sizes = check_fraction(level, "level"), as_numbers(complete(size, "size"), "size")
    if sizes.shape not in ((), shape):
        raise ValueError(f"size has shape {sizes.shape}; give one value, or one for each point.")
    if (sizes <= 0).any() or (self.family == "binomial" and (sizes % 1).any()):
        raise ValueError("size must be a positive exposure, or a whole number of trials.")
    sizes = np.broadcast_to(sizes, shape).ravel()
    eta, error = self._linear_predictor(points), self._prediction_error(points)
    factor, dof, found = self._dispersion, self._dispersion_dof, self._findings
    if found and found.mixture and found.variance.curves:
        factor = found.mixture.noise**2 * found.variance(points)
        dof = min(dof, found.variance.dof)
    if dof < math.inf:  # An estimated dispersion is allowed for as in Student's t.
        factor = factor * (multiplier(level, dof) / multiplier(level)) ** 2
    limits = amount_limits if has_amounts(self) else prediction_limits
    low, high = limits(self._family, eta, error, np.asarray(factor), sizes, level)
    return common.shaped(low, shape), common.shaped(high, shape)
