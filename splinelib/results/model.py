"""An additive model as a whole: its rows, its posterior, and what its terms ask of it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from splinelib.arrays import Floats, read_only
from splinelib.families.links import Link
from splinelib.inference import term_tests
from splinelib.inference.ar1 import modelled
from splinelib.inference.auto import Findings, study, study_family
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.ceiling import MOST_ZEROS, Zeros
from splinelib.inference.checks import ALLOWED, Assumptions
from splinelib.inference.diagnostics import LOOK, OK, Check
from splinelib.inference.model import (
    ModelEstimate,
    ModelPosterior,
    ModelRefit,
    error_covariance,
    refit_of,
    term_posterior,
    term_view,
    working_model,
)
from splinelib.inference.residuals import Columns, Residuals
from splinelib.inference.student import multiplier
from splinelib.inference.term_tests import Evidence, TermTest
from splinelib.inference.working_fit import ROW_ORDER, WorkingFit
from splinelib.noise.ar1 import SerialNoise
from splinelib.noise.series import Series
from splinelib.results.base import OrderedFit
from splinelib.results.family import FamilyFit
from splinelib.results.mean import LeastSquaresFit
from splinelib.results.table import TableFit
from splinelib.selection.sandwich import excess_root, subject_excess_root
from splinelib.solvers.least_squares import Penalties
from splinelib.terms.arrow import Covariance, Gram
from splinelib.terms.basis import RawBasis
from splinelib.terms.model import ModelTerms


@dataclass(frozen=True, eq=False, repr=False)
class ModelFit(FamilyFit, LeastSquaresFit, OrderedFit, TableFit):
    """The part of an `AdditiveFit` that knows its terms only by their index j.

    The result of each term refers to this, and `AdditiveFit` adds the reports that list those.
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
    _lam_uncertainty: Floats | None = None  # columns added to V's root, for λ and any sandwich
    _at_cap: tuple[int, ...] = ()  # the terms whose default knots could not grow as far as needed
    rho: float | None = None
    time: str | None = None
    _by_rank: bool = False
    _tie_ratio: float = 1.0
    subject: str | None = None
    _offset: Floats | None = None
    _lam_df: float = 0.0  # what the estimation of the λs adds to df

    @cached_property
    def sigma(self) -> float:
        """The noise standard deviation of a Gaussian row of weight 1: √(RSS / (n - df))."""
        if not self._family.is_least_squares:
            raise AttributeError(f"A {self._family.title} model has no sigma; see dispersion.")
        return super().sigma

    @cached_property
    def fitted(self) -> Floats:
        """The expected y of each row used: the mean, for its own exposure and offset."""
        return read_only(self._mean(self._row_eta))

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix, or how far each fitted value follows its own y."""
        if self.rho is not None:
            return read_only(self._serial_leverage())
        variance = self._posterior.variance(self._table.x)
        return read_only(np.minimum(self._working_weights * variance, 1))

    def _details(self) -> dict[str, str]:
        return {"lambda": "chosen by reml"} if self._chose_lam else {}

    def _noise_summary(self) -> dict[str, str]:
        if not self._family.is_least_squares:
            return self._family_summary()
        lines = super()._noise_summary()
        if self.rho is not None:
            lines["noise"] = self._serial_noise().describe(self._along)
            lines |= self._through_every_point()
        return lines

    # The model at any points.

    @property
    def _link(self) -> Link | None:
        return self._family.link

    @property
    def _has_band(self) -> bool:
        return not self._family.is_least_squares or self._residual_df > 1e-9

    @cached_property
    def _estimate(self) -> ModelEstimate:
        return ModelEstimate(
            self._terms, self._table, self._coefficients, self._edf, self._log_lams, self._criteria
        )

    def _linear_predictor(self, x: list[Floats]) -> Floats:
        return self._estimate.mean(x)

    @cached_property
    def _uncertain_zeros(self) -> Zeros | None:
        """The rows that may limit the band: y is 0, and η has a standard error over 1."""
        if not self._family.zeros_bound_mean:
            return None
        rows = np.flatnonzero((self.y == 0) & (self.weights > 0) & np.isfinite(self._row_eta))
        if len(rows):
            rows = rows[self._band.standard_error([x[rows] for x in self._table.x]) > 1]
        rows = rows[:: len(rows) // MOST_ZEROS + 1]
        if not len(rows):
            return None
        x = [column[rows] for column in self._table.x]
        return Zeros(self._family, x, self._row_eta[rows], self.weights[rows])

    @cached_property
    def _posterior(self) -> ModelPosterior:
        return ModelPosterior(self._terms, self._covariance)

    @property
    def _scale(self) -> float:
        """The noise standard deviation, or the root of the dispersion that is allowed for."""
        return self.sigma if self._family.is_least_squares else super()._scale

    def _classical_band(self) -> ClassicalBand:
        """The band with no refit. With ``noise="auto"`` it includes the uncertainty of the λs."""
        covariance, dof = self._covariance, self._dispersion_dof
        if self._lam_uncertainty is not None:
            covariance = replace(
                covariance, root=np.hstack([covariance.root, self._lam_uncertainty])
            )
        if self._family.is_least_squares and self.noise != "classical":
            dof = self._residual_df
        return ClassicalBand(ModelPosterior(self._terms, covariance), self._scale, dof)

    @cached_property
    def _error(self) -> tuple[Covariance, float, float]:
        """For tests of coefficients: a covariance, its scale, and the dof of Student's t."""
        if self._findings and (mixture := self._findings.mixture):
            dof = min(mixture.dof, self._findings.variance.dof)
            return error_covariance(self._estimate, mixture), mixture.noise, dof
        own = self._classical_band()
        assert isinstance(own.posterior, ModelPosterior)
        return own.posterior.covariance, own.scale, own.dof

    @cached_property
    def _band(self) -> Band:
        if self._findings is None:
            return self._classical_band()
        centre, time_at = self._estimate.mean, self._estimate.time_at(self._findings.finding)
        return self._findings.band(centre, self._classical_band, time_at=time_at)

    def _limits(self, x: list[Floats], level: float, kind: str) -> tuple[Floats, Floats]:
        low, high = super()._limits(x, level, kind)
        if kind == "pointwise" and (zeros := self._uncertain_zeros):
            rise = zeros.greatest_rise(self._band, x, level, self._dispersion)
            high = np.minimum(high, self._mean(self._linear_predictor(x) + rise))
        return low, high

    def _prediction_limits(self, x: list[Floats], level: float) -> tuple[Floats, Floats]:
        if not self._family.is_least_squares:
            return self._prediction_interval(x, x[0].shape, level, 1)
        (low, high), centre = self._limits(x, level, "prediction"), self._linear_predictor(x)
        more = self._new_level_sd(x)
        more[more > 0] *= multiplier(level, self._band.dof)
        return centre - np.hypot(centre - low, more), centre + np.hypot(high - centre, more)

    def _plain_limits(self, x: list[Floats], level: float, kind: str) -> tuple[Floats, Floats]:
        return (
            self._prediction_limits(x, level)
            if kind == "prediction"
            else self._limits(x, level, kind)
        )

    def _prediction_error(self, x: list[Floats]) -> Floats:
        return np.hypot(self._band.standard_error(x), self._new_level_sd(x))

    def _new_level_sd(self, x: list[Floats]) -> Floats:
        """The spread of the random effects of levels that the fit has not seen."""
        variance = self._terms.unseen_variance(x, self._lams, self._coefficients, self._table.x)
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
            return replace(whole, posterior=term_posterior(whole.posterior, j))

        if self._findings is None:
            return own()
        centre = self._estimate.mean.of_term(j)
        view, time_at = partial(term_view, j), self._estimate.time_at(self._findings.finding, j)
        return self._findings.band(centre, own, view, time_at)

    # The rows of the data.

    @cached_property
    def _row_eta(self) -> Floats:
        return self._known.added_to(self._linear_predictor(self._table.x))

    @cached_property
    def _working_weights(self) -> Floats:
        """The W of XᵀWX."""
        return np.asarray(self.weights * self._family.expected_information(self._row_eta))

    @cached_property
    def _working_residuals(self) -> Floats:
        return self._working[0]

    @cached_property
    def _gram(self) -> Gram:
        """XᵀWX."""
        return self._terms.design(self._table.x).gram(self._working_weights)

    def _log_likelihood(self) -> float:
        own = LeastSquaresFit if self._family.is_least_squares else FamilyFit
        return own._log_likelihood(self)

    @property
    def _aic_df(self) -> float:
        return super()._aic_df + (self.rho is not None)

    @property
    def _noise_log_det(self) -> float:
        return 0.0 if self.rho is None else self._serial_noise().log_det

    @property
    def _chose_lam(self) -> bool:
        return any(self._criteria)

    @property
    def _link_label(self) -> str:
        return self._family.link_label + self._data.y_label

    # The noise.

    def _working_fit(self, row_order: bool = False, time: str | None = None) -> WorkingFit:
        is_least_squares = self._family.is_least_squares
        values, weights = (self.residuals, self.weights) if is_least_squares else self._working
        return working_model(
            self._estimate,
            values,
            weights,
            self.df,
            self._residual_df,
            lambda: self.leverage,
            is_least_squares=is_least_squares,
            has_dispersion=self._family.is_spread_estimated(self._dispersion),
            row_order=row_order,
            time=time,
        )

    @cached_property
    def _findings(self) -> Findings | None:
        if self.noise == "classical" or not (self._has_band or self._chose_lam):
            return None
        if self.noise == "auto":
            if self._family.is_least_squares:
                return study(self._working_fit())
            return study_family(self._working_fit()) if self._studies_noise else None
        if self.subject is not None:  # Many series determine ρ well, so it is taken as known.
            return None
        studied = self._working_fit(self.time == ROW_ORDER, self.time)
        return modelled(studied, str(self.time), self._by_rank) if self._chose_lam else None

    def _serial_noise(self) -> SerialNoise:
        """The noise of a model with ``noise="ar1"``, for the rows whose weight is not zero."""
        assert self.rho is not None
        rows, x, place_of = self.weights > 0, self._table.x, self._estimate.place_of
        if self.time == ROW_ORDER:
            series = Series.along(np.arange(float(rows.sum())))
        elif self.subject is None:
            series = Series.along(x[place_of(str(self.time))][rows])
        else:
            series = Series.within(*(x[place_of(str(n))][rows] for n in (self.time, self.subject)))
        return SerialNoise(series, self.weights[rows], self.rho, self._by_rank, self._tie_ratio)

    @property
    def _along(self) -> str:
        return str(self.time) + f" within {self.subject}" * (self.subject is not None)

    def _serial_leverage(self) -> Floats:
        """The diagonal of X V XᵀΣ⁻¹, from one column of the root of V at a time."""
        rows, noise, leverage = self.weights > 0, self._serial_noise(), np.zeros(len(self.y))
        design = self._terms.design([x[rows] for x in self._table.x])
        for column in self._covariance.root_columns().T:
            curve = design.times(column)
            leverage[rows] += curve * noise.precision_times(curve)
        return leverage

    # Tests and checks.

    def _refit_for_tests(self) -> ModelRefit | None:
        """The refit at the middle ρ, or with the estimated variances, if the noise needs one."""
        if self._findings and (mixture := self._findings.mixture):
            refit = refit_of(mixture.components[len(mixture.components) // 2])
            return (
                replace(refit, y=refit.y + refit.set_aside)
                if refit and np.any(refit.set_aside)
                else refit
            )
        if self.rho is None or not self._has_band:
            return None
        noise = self._serial_noise()
        relative = replace(noise, weights=noise.weights / noise.weights.max())
        serial = self._working_fit().refit_with(noise.weights, relative)
        assert isinstance(serial, ModelRefit)
        return serial

    @cached_property
    def _evidence(self) -> Evidence:
        """If the noise is not the textbook's, the problem is the reweighted or whitened one."""
        if refit := self._refit_for_tests():
            solution, rows = refit.solution, len(refit.y)
            coefficients, dof = solution.coefficients, rows - float(solution.edf.sum())
            scale = math.sqrt(max(solution.quadratic.at(coefficients), 0) / dof)
            problem = (
                solution.quadratic.gram,
                coefficients,
                solution.penalty * coefficients,
                solution.penalty,
            )
            scores = refit.choice.likelihood.evaluate(coefficients).scores / scale
            excess = self._subject_excess(refit.points, scores, problem[0], problem[3])
            return Evidence(*problem, solution.edf, scale, dof, True, excess)
        diagonals, gaussian = self._terms.diagonals, self._family.is_least_squares
        log_lams = Penalties.beside(diagonals, self._gram.diagonal).bounded(self._log_lams)
        scores = self._working_weights * self._working_residuals
        design, penalty = self._terms.design(self._table.x), np.exp(log_lams) @ diagonals
        excess = self._subject_excess(self._table.x, scores / self._scale, self._gram, penalty)
        gradient = design.transpose_times(scores)
        if self._family.is_sampled(self._response):
            excess = partial(excess_root, design, scores / self._scale, self._working_weights)
        dof = self._residual_df if gaussian else self._dispersion_dof
        problem = self._gram, self._coefficients, gradient, penalty
        return Evidence(*problem, self._edf, self._scale, dof, gaussian, excess)

    def _subject_excess(
        self, x: list[Floats], scores: Floats, gram: Gram, penalty: Floats
    ) -> Callable[[Floats], Floats] | None:
        # AR(1) is only a guess at how subjects differ. A pointwise band averages over its errors,
        # but a term's test seeks out the shape in which the guess is furthest out.
        within = self._findings.within if self._findings else None
        basis = self._terms.subject_basis(within.group if within else None)
        if basis is None or self.noise == "classical":
            return None
        return partial(subject_excess_root, self._terms, basis, x, scores, gram, penalty)

    def _term_test(self, j: int) -> TermTest:
        if not self._has_band:
            return TermTest(math.nan, math.nan)
        if not self._terms.terms[j].null_space.all():
            evidence = self._evidence
            if self._terms.terms[j].is_random and not self._family.is_sampled(self._response):
                evidence = replace(evidence, excess=None)  # That subjects differ is what is tested.
            return term_tests.penalized_test(evidence, self._terms, j)
        (covariance, scale, dof), span = self._error, self._terms.spans[j]
        estimate, root = self._coefficients[span], scale * covariance.root[span]
        return TermTest(term_tests.wald_test(estimate, root, dof), math.nan)

    def _concurvity(self, j: int) -> float:
        return term_tests.concurvity(self._gram, self._terms, self._coefficients, j)

    def _residuals_to_check(self) -> Residuals:
        return (
            super()._residuals_to_check()
            if self._family.is_least_squares
            else self._family_residuals()
        )

    def _columns_to_check(self) -> Columns:
        eta = self._known.added_to(self._estimate.population_mean(self._table.x))
        return self._estimate.columns_to_check(self._mean(eta))

    def _assumptions(self) -> Assumptions:
        remedies = []
        if not any(term.is_random for term in self._terms.terms):
            remedies.append("random_effect for repeated measures")
        if self._family.is_least_squares and self.noise != "ar1" and not self._terms.blocked:
            remedies.append('noise="ar1"')
        within: tuple[Check, Callable[[Floats], Floats] | None] | None = None
        if self.subject is not None:
            words = f"the noise is correlated along {self._along}, as the model has it"
            within = Check("correlation", OK, words), self._serial_noise().innovations
        elif found := self._findings and self._findings.within:
            within = (
                Check("correlation", LOOK, f"the noise is {found}{ALLOWED}"),
                found.noise.innovations,
            )
        elif self._terms.subject_basis() and self._findings and not self._findings.finding:
            words = "the band allows for any among the rows of one subject"
            within = Check("correlation", OK, words), None
        return replace(
            super()._assumptions(),
            ar1_along=self.time if self.noise == "ar1" else None,
            within=within,
            takes_random_effects=True,
            remedies=remedies,
        )

    @property
    def _met_cap(self) -> bool:
        return bool(self._at_cap)
