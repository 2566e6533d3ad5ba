"""A fitted additive model."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats, read_only
from splinelib.families.links import Link
from splinelib.families.response import counted_rows
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.student import multiplier
from splinelib.inputs.table import TableLike
from splinelib.plotting import draw_panels
from splinelib.results import ceiling, common, counts, model_noise, model_summary
from splinelib.results.model_noise import ModelMean, ModelPosterior
from splinelib.results.table import TableFit
from splinelib.results.terms import term_result
from splinelib.solvers.irls import Likelihood, irls
from splinelib.solvers.least_squares import Penalties
from splinelib.terms.arrow import Covariance, Gram
from splinelib.terms.model import ModelTerms, RawBasis

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveFit(TableFit):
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

    intercept: float
    df: float
    _residual_df: float
    _residual_norm: float  # the root of the weighted RSS, for a Gaussian model
    _terms: ModelTerms
    _coefficients: Floats  # in the units of y, or of the link
    _covariance: Covariance  # (XᵀWX + S)⁻¹, to be multiplied by `_scale` squared
    _edf: Floats  # for each coefficient
    _lams: Floats  # in the user's units, one for each row of `_terms.diagonals`
    _log_lams: Floats  # of the multipliers of those rows
    _criteria: tuple[str | None, ...]  # for each term
    family: str = "gaussian"
    noise: str = "classical"
    theta: float | None = None
    _exposure: Floats | None = None
    _dispersion: float = 1.0
    _dispersion_dof: float = math.inf
    _doubt: Floats | None = None  # further columns for the covariance's root, as λ was estimated
    _at_cap: tuple[int, ...] = ()  # the terms whose default knots could not grow as far as needed
    rho: float | None = None
    time: str | None = None
    _by_rank: bool = False
    _tie_ratio: float = 1.0

    _family = property(counts.family)
    aic = cached_property(model_summary.aic)
    deviance_explained = cached_property(model_summary.deviance_explained)
    coefficients = cached_property(model_summary.coefficients)
    _evidence = cached_property(model_summary.evidence)
    __str__ = model_summary.summary
    slow_reading = common.slow_reading
    _findings = cached_property(model_noise.findings)
    _loose_zeros = cached_property(ceiling.loose_zeros)
    _columns_for_checks = model_noise.columns_for_checks

    @cached_property
    def sigma(self) -> float:
        """The noise standard deviation of a Gaussian row of weight 1: √(RSS / (n - df))."""
        if self.family != "gaussian":
            raise AttributeError(f"A {self._family.title} model has no sigma; see dispersion.")
        return common.sigma(self)

    dispersion = property(counts.dispersion)

    @cached_property
    def fitted(self) -> Floats:
        """The expected y of each row used: the mean, times the exposure if there is one."""
        return read_only(self._mean(self._row_eta))

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix, or how far each fitted value follows its own y."""
        if self.rho is not None:
            return read_only(model_noise.serial_leverage(self))
        variance = self._posterior.variance(self._table.x)
        return read_only(np.minimum(self._working_weights * variance, 1))

    @property
    def lam(self) -> Floats:
        """Each term's λ in its own units: two for a tensor product; infinity if it has none."""
        return read_only(np.concatenate([self._term_lams(j) for j in range(len(self._criteria))]))

    @cached_property
    def terms(self) -> Mapping[Hashable, Any]:
        """Each :class:`Term`, :class:`TensorTerm` or :class:`GroupTerm`, by its name."""
        terms = self._terms.terms
        return MappingProxyType({term.name: term_result(self, j) for j, term in enumerate(terms)})

    def linear_predictor(self, new: TableLike) -> Any:
        """The sum of the terms at new points: the log of a rate, the log odds, or the mean."""
        x, shape = self._read(new)
        return common.shaped(self._linear_predictor(x), shape)

    def prediction_interval(
        self, new: TableLike, level: float = 0.95, *, size: ArrayLike = 1
    ) -> tuple[Any, Any]:
        """Limits for a new count on the exposure `size`, or for the share of `size` new trials.

        ``interval(kind="prediction")`` is this with a size of 1, and serves Gaussian models too.
        For a new level of a random effect, both include the variation between levels. Counts are
        whole numbers, so where they are small the interval holds more than `level`.
        """
        if self.family == "gaussian":
            raise ValueError('For a Gaussian model, use interval(new, kind="prediction").')
        return counts.prediction_interval(self, *self._read(new), level, size)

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
        kinds = [term.kind for term in self._terms.terms]
        alike = [j for j, kind in enumerate(kinds) if kind not in ("tensor", "random")]
        return draw_panels(panels, axes, share_y=alike)

    def _details(self) -> dict[str, str]:
        lines = {"lambda": "chosen by reml"} if self._chose_lam else {}
        aic = {} if math.isnan(self.aic) else {"AIC": f"{self.aic:.1f}"}
        explained = f"{self.deviance_explained:.1%} of the deviance"
        return lines | aic | {"explained": explained}

    def _noise_summary(self) -> dict[str, str]:
        if self.family != "gaussian":
            return counts.noise_summary(self)
        lines = common.noise_summary(self)
        if self.rho is not None:
            where = "between neighbours" if self._by_rank else "across the median gap"
            lines["noise"] = f"AR(1) along {self.time}, correlation {self.rho:.3f} {where}"
            lines |= common.through_every_point(self)
        return lines

    # The model at any points.

    @property
    def _link(self) -> Link | None:
        return self._family.link

    @property
    def _has_band(self) -> bool:
        return self.family != "gaussian" or self._residual_df > 1e-9

    def _linear_predictor(self, x: list[Floats]) -> Floats:
        total = np.full(len(x[0]), self.intercept)
        for j in range(len(self._criteria)):
            total += self._term_values(j, x)
        return total

    @cached_property
    def _posterior(self) -> ModelPosterior:
        return ModelPosterior(self._terms, self._covariance)

    @property
    def _scale(self) -> float:
        """The noise standard deviation, or the root of the dispersion that is allowed for."""
        return self.sigma if self.family == "gaussian" else math.sqrt(self._dispersion)

    def _classical_band(self) -> ClassicalBand:
        covariance, dof = self._covariance, self._dispersion_dof
        if self._doubt is not None:
            covariance = replace(covariance, root=np.hstack([covariance.root, self._doubt]))
        if self.family == "gaussian" and self.noise != "classical":
            dof = self._residual_df
        return ClassicalBand(ModelPosterior(self._terms, covariance), self._scale, dof)

    @cached_property
    def _error(self) -> tuple[Covariance, float, float]:
        """For tests of coefficients: a covariance, its scale, and the dof of Student's t."""
        if self._findings and (mixture := self._findings.mixture):
            dof = min(mixture.dof, self._findings.variance.dof)
            return model_noise.error_covariance(self, mixture), mixture.noise, dof
        own = self._classical_band()
        assert isinstance(own.posterior, ModelPosterior)
        return own.posterior.covariance, own.scale, own.dof

    @cached_property
    def _band(self) -> Band:
        if self._findings is None:
            return self._classical_band()
        centre = ModelMean(self._terms, self._coefficients)
        return self._findings.band(centre, self._classical_band, time_at=model_noise.time_at(self))

    def _limits(self, x: list[Floats], level: float, kind: str) -> tuple[Floats, Floats]:
        low, high = super()._limits(x, level, kind)
        if kind == "pointwise" and len(self._loose_zeros):
            high = np.minimum(high, ceiling.ceiling(self, self._loose_zeros, x, level))
        return low, high

    def _prediction_limits(self, x: list[Floats], level: float) -> tuple[Floats, Floats]:
        if self.family != "gaussian":
            return counts.prediction_interval(self, x, x[0].shape, level, 1)
        (low, high), centre = self._limits(x, level, "prediction"), self._linear_predictor(x)
        more = self._new_level_sd(x)
        more[more > 0] *= multiplier(level, self._band.dof)
        return centre - np.hypot(centre - low, more), centre + np.hypot(high - centre, more)

    def _prediction_error(self, x: list[Floats]) -> Floats:
        return np.hypot(self._band.standard_error(x), self._new_level_sd(x))

    def _new_level_sd(self, x: list[Floats]) -> Floats:
        """The spread of the random effects of levels that the fit has not seen."""
        variance = np.zeros(len(x[0]))
        for j, term in enumerate(self._terms.terms):
            if term.kind == "random":
                raw = self._raw_basis(j)
                variance += raw.multipliers(x, ~raw.groups(x)[1]) ** 2 / max(
                    self._term_lams(j)[0], 1e-300
                )
        return self._scale * np.sqrt(variance) if variance.any() else variance

    # One term.

    def _raw_basis(self, j: int) -> RawBasis:
        return self._terms.bases[self._terms.terms[j].basis]

    def _term_label(self, j: int) -> str:
        name, table = self._terms.terms[j].name, self._table
        return table.columns[name].x_label if name in table.columns else str(name)

    def _term_lams(self, j: int) -> Floats:
        lams = self._lams[self._terms.penalty_spans[j]]
        return read_only(lams if len(lams) else np.array([np.inf]))

    def _term_values(self, j: int, x: list[Floats]) -> Floats:
        """Term j at rows that have all the model's columns."""
        return self._terms.values(j, x, self._coefficients)

    def _term_band(self, j: int) -> Band:
        def own() -> ClassicalBand:
            whole = self._classical_band()
            assert isinstance(whole.posterior, ModelPosterior)
            return replace(whole, posterior=model_noise.term_posterior(whole.posterior, j))

        if self._findings is None:
            return own()
        centre = ModelMean(self._terms, self._coefficients).of_term(j)
        view, time_at = partial(model_noise.term_view, j), model_noise.time_at(self, j)
        return self._findings.band(centre, own, view, time_at)

    # The rows of the data.

    @cached_property
    def _row_eta(self) -> Floats:
        return counts.with_offset(self._linear_predictor(self._table.x), self._exposure)

    @cached_property
    def _working_weights(self) -> Floats:
        """The W of XᵀWX."""
        return np.asarray(self.weights * self._family.expected_information(self._row_eta))

    @cached_property
    def _working_residuals(self) -> Floats:
        slopes = self._family.mean_slope(self._row_eta)
        return np.divide(self.residuals, slopes, out=np.zeros(len(slopes)), where=slopes > 1e-150)

    @cached_property
    def _gram(self) -> Gram:
        """XᵀWX."""
        return self._terms.design(self._table.x).gram(self._working_weights)

    @cached_property
    def _deviance(self) -> float:
        """The weighted deviance; for a Gaussian model, the RSS."""
        rows, response = counted_rows(self._data, self._exposure)
        return float(self.weights[rows] @ self._family.deviances(self._row_eta[rows], response.y))

    @cached_property
    def _log_likelihood(self) -> float:
        rows, response = counted_rows(self._data, self._exposure)
        return float(
            self._family.log_likelihood(self._row_eta[rows], response.y, self.weights[rows])
        )

    @property
    def _chose_lam(self) -> bool:
        return any(self._criteria)

    @property
    def _link_label(self) -> str:
        prefix = {"gaussian": "", "binomial": "log odds of "}.get(self.family, "log ")
        return prefix + self._data.y_label

    def _refit(self, rows: Array) -> Floats:
        """The coefficients that these terms, λs and θ give for the rows of a mask."""
        data = replace(self._data, given_weights=self.weights * rows)
        kept, response = counted_rows(data, self._exposure)
        design = self._terms.design([column[kept] for column in self._table.x])
        penalties = Penalties.beside(self._terms.diagonals, self._gram.diagonal)
        likelihood = Likelihood(design, response, self._family)
        return irls(likelihood, penalties, self._log_lams, self._coefficients).position
