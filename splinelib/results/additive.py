"""A fitted additive model.

It inherits `interval` from `table.py`, and `_band` and `_findings` from `model.py`.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Floats, read_only
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.inputs.table import TableLike
from splinelib.plotting import draw_panels
from splinelib.results.base import AT_CAP, shaped
from splinelib.results.model import ModelFit
from splinelib.results.model_summary import Coefficient, aligned, p_text
from splinelib.results.terms import GroupTerm, term_result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveFit(ModelFit):
    """An intercept plus a sum of terms. Call it on new rows for the mean of y there.

    With an exposure the mean is a rate for one unit. Intervals are formed on the scale of the
    link, so they keep to the values that a mean can take.

    Attributes
    ----------
    intercept : float
        The constant, about which the terms are centred. For a Gaussian model with no random
        effects and no terms by group, it is the weighted mean of y.
    df : float
        The trace of the smoother matrix: 1 for the intercept, plus each term's df.
    family, noise : str
        As they were given.
    theta : float or None
        For the negative binomial family, the θ in its variance μ + μ²/θ.
    rho, time : float and str, or None
        With ``noise="ar1"``, the correlation of the noise across the median gap, and the column
        (or "the row order") along which it runs.
    """

    @property
    def lam(self) -> Floats:
        """Each term's λ in its own units: two for a tensor product; infinity if it has none."""
        return read_only(np.concatenate([self._term_lams(j) for j in range(len(self._criteria))]))

    @cached_property
    def terms(self) -> Mapping[Hashable, Any]:
        """Each :class:`Term`, :class:`TensorTerm` or :class:`GroupTerm`, by its name."""
        terms = self._terms.terms
        return MappingProxyType({term.name: term_result(self, j) for j, term in enumerate(terms)})

    @cached_property
    def coefficients(self) -> Mapping[str, Coefficient]:
        """The intercept, each straight term's slope, and each level of a factor less its first
        level.

        The keys are such as ``"intercept"``, ``"year"`` and ``"sex=male"``. Terms are centred, so
        the intercept is the mean over the rows and not, as in R, the value at each first level.
        """
        covariance, scale, dof = self._error

        def coefficient(place: int, per_unit: float = 1.0) -> Coefficient:
            estimate = float(self._coefficients[place])
            error = scale * math.sqrt(covariance.diagonal[place])
            p_value = f_tail((estimate / error) ** 2, 1, dof) if error else math.nan
            return Coefficient(estimate * per_unit, error * abs(per_unit), p_value)

        table = {"intercept": coefficient(0)}
        for j, (term, span) in enumerate(zip(self._terms.terms, self._terms.spans, strict=True)):
            label = self._term_label(j)
            if term.is_factor:
                for k, level in enumerate(self.terms[term.name].levels[1:]):
                    table[f"{label}={level}"] = coefficient(span.start + k)
            elif (
                term.is_curve
                and term.size == 1
                and term.null_space.all()
                and term.transform is not None
            ):
                basis = self._raw_basis(j).margins[0]
                slope = basis.curve(term.transform[:, 0])(basis.breaks[:1], 1)[0]
                table[label + " (slope)" * (label in table)] = coefficient(span.start, float(slope))
        return MappingProxyType(table)

    @cached_property
    def aic(self) -> float:
        """Akaike's criterion, -2 log likelihood + 2 df, where σ, θ or ρ adds one df; lower is
        better.

        It takes the λs as known, and so leans a little toward the larger of two models. It also
        takes the family at its word. For overdispersed counts, compare negative binomial models.
        Amounts and shares that are no counts have no likelihood in a family for counts, and so give
        NaN.
        """
        if self._is_quasi:
            return math.nan
        if self.rho is not None:
            return -2 * self._serial_log_likelihood() + 2 * (self.df + 2)
        return -2 * self._log_likelihood + 2 * (self.df + self._family.extra_df)

    @cached_property
    def deviance_explained(self) -> float:
        """The share of a constant model's deviance that this one removes; for Gaussian data, R²."""
        constant = self._family.null_deviance(self._response)
        return 1 - self._deviance / constant if constant > 0 else math.nan

    def linear_predictor(self, new: TableLike) -> Any:
        """The sum of the terms at new points: the log of a rate, the log odds, or the mean."""
        x, shape = self._read(new)
        return shaped(self._linear_predictor(x), shape)

    def prediction_interval(
        self, new: TableLike, level: float = 0.95, *, size: ArrayLike = 1
    ) -> tuple[Any, Any]:
        """Limits for a new count on the exposure `size`, or for the share of `size` new trials.

        ``interval(kind="prediction")`` is this with a size of 1, and serves Gaussian models too.
        For a new level of a random effect, both include the variation between levels. Counts are
        whole numbers, so where they are small the interval holds more than `level`.
        """
        if self._family.is_least_squares:
            raise ValueError('For a Gaussian model, use interval(new, kind="prediction").')
        return self._prediction_interval(*self._read(new), level, size)

    def plot(self, axes: Sequence[Axes] | None = None, *, level: float | None = 0.95) -> list[Axes]:
        """Draw each term on an axes of its own.

        A curve has its band and partial residuals, a tensor product its contours, a factor each
        level's interval, and random effects a normal quantile plot.
        """
        panels = [term._plot(level) for term in self.terms.values()]
        for panel, term in zip(panels, self.terms.values(), strict=True):
            own = self._terms.terms[term._index]
            panel.title = f"{own.name}, " * (own.level is not None) + f"df = {term.df:.1f}"
            panel.legend = False  # It would cover much of a small panel.
        alike = [j for j, own in enumerate(self._terms.terms) if own.is_curve or own.is_factor]
        return draw_panels(panels, axes, share_y=alike)

    @progress.reported
    def __str__(self) -> str:
        terms = [["term", "df", "p-value", "non-linear p", "lambda", "concurvity"]]
        notes = []
        for j, term in enumerate(self.terms.values()):
            label, nonlinear = self._term_label(j), term._test.nonlinear_p_value
            overlap = "" if math.isnan(term.concurvity) else f"{term.concurvity:.2f}"
            lams = ", ".join(f"{lam:.4g}" for lam in self._lams[self._terms.penalty_spans[j]])
            terms.append(
                [
                    label,
                    f"{max(term.df, 0):.2f}",
                    p_text(term.p_value),
                    p_text(nonlinear),
                    lams,
                    overlap,
                ]
            )
            if isinstance(term, GroupTerm) and term.sd is not None:
                notes.append(f"  {label}: random effects of s.d. {term.sd:.4g}")
            if j in self._at_cap:
                notes.append(f"  {label}{AT_CAP}")
        if self._has_band and any(term.is_factor for term in self._terms.terms):
            notes.insert(
                0, "  Each level is less the first. The intercept is the mean over all rows."
            )
        rows = [["coefficient", "estimate", "std. error", "p-value"]]
        for name, found in self.coefficients.items() if self._has_band else ():
            rows.append(
                [name, f"{found.estimate:.4g}", f"{found.standard_error:.3g}", p_text(found[2])]
            )
        blocks = [[super().__str__()], aligned(terms), aligned(rows) * (len(rows) > 1), notes]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def _details(self) -> dict[str, str]:
        aic = {} if math.isnan(self.aic) else {"AIC": f"{self.aic:.1f}"}
        explained = f"{self.deviance_explained:.1%} of the deviance"
        return super()._details() | aic | {"explained": explained}
