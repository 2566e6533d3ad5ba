"""An additive model, as a `WorkingFit`: its posterior, and how to refit it under other noise."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.families.gaussian import Gaussian
from splinelib.families.response import Response
from splinelib.inference.auto import FEW_DOF
from splinelib.inference.cells import CELLS_A_CYCLE, MOST_CELLS, Trend
from splinelib.inference.correlation import SerialFinding
from splinelib.inference.mixture import Component
from splinelib.inference.refits import CurveRefit, df_to_match
from splinelib.inference.residuals import Columns
from splinelib.inference.scan import Refit, SerialRefit, components, scan_lam, tie_ratio
from splinelib.inference.subjects import SubjectSeries
from splinelib.inference.variance import Covariate
from splinelib.inference.working_fit import ROW_ORDER, Mixture, Ordering, WorkingFit, rounding
from splinelib.inputs.data import check_data
from splinelib.inputs.table import Table
from splinelib.noise.ar1 import SerialNoise
from splinelib.noise.series import Series
from splinelib.selection import laplace
from splinelib.selection.lam_uncertainty import lam_uncertainty_root
from splinelib.solvers.irls import Likelihood
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.least_squares import Penalties, Quadratic, Solution
from splinelib.solvers.posterior import BasisPosterior, Curve, Points, Posterior
from splinelib.solvers.serial_model import SerialLikelihood
from splinelib.terms.arrow import Covariance
from splinelib.terms.design import Design
from splinelib.terms.model import ModelTerms


@dataclass(frozen=True, eq=False)
class ModelPosterior:
    """The `Posterior` of a model, or of `only` one term, whose coefficients have `covariance`."""

    terms: ModelTerms
    covariance: Covariance
    only: int | None = None

    def variance(self, points: list[Floats], derivative: int = 0) -> Floats:
        return self._design(points).variances(self.covariance)

    def factor(self, points: list[Floats], derivative: int = 0) -> Floats:
        return self._design(points).factor(self.covariance)

    def _design(self, points: list[Floats]) -> Design:
        if self.only is not None:
            points = self.terms.term_points(self.only, points)
        return self.terms.design(points, self.only)


@dataclass(frozen=True, eq=False)
class ModelMean:
    """The linear predictor for some coefficients, and the `refit` that gave them, if one did."""

    terms: ModelTerms
    coefficients: Floats
    refit: "ModelRefit | None" = None

    def __call__(self, points: list[Floats], derivative: int = 0) -> Floats:
        total = np.full(len(points[0]), self.coefficients[0])
        for j in range(len(self.terms.terms)):
            total += self.terms.values(j, points, self.coefficients)
        return total

    def of_term(self, j: int) -> Curve:
        terms, term = self.terms, self.terms.terms[j]
        if term.is_curve:
            own = np.asarray(term.transform) @ self.coefficients[terms.spans[j]]
            return terms.bases[term.basis].margins[0].curve(own)
        return lambda own, _: terms.values(j, terms.term_points(j, own), self.coefficients)


@dataclass(frozen=True, eq=False)
class ModelEstimate:
    """Terms that were fitted to a table. `criteria` say, for each term, what chose its λ."""

    terms: ModelTerms
    table: Table
    coefficients: Floats
    edf: Floats
    log_lams: Floats
    criteria: tuple[str | None, ...]

    @property
    def intercept(self) -> float:
        return float(self.coefficients[0])

    @property
    def mean(self) -> ModelMean:
        return ModelMean(self.terms, self.coefficients)

    @property
    def population_mean(self) -> ModelMean:
        """Without the random effects. These are shrunken, so they rise with the residuals."""
        return ModelMean(self.terms, self.coefficients * ~self.terms.is_random)

    @property
    def columns(self) -> tuple[dict[str, int], dict[str, int]]:
        """By name, the places of the numeric columns, and of the factors that are not random."""
        labels, terms = [data.x_label for data in self.table.columns.values()], self.terms
        numeric = {labels[place]: place for raw in terms.bases for place in raw.columns}
        fixed = [terms.bases[term.basis].group for term in terms.terms if not term.is_random]
        return numeric, {labels[place]: place for place in fixed if place is not None}

    def place_of(self, label: str) -> int:
        return [data.x_label for data in self.table.columns.values()].index(label)

    def subject_series(self, rows: Array | slice) -> list[SubjectSeries]:
        """Each numeric column within each grouping that has random effects.

        None if there are random curves, which with their sandwich already allow for correlation.
        """
        terms, x, found = self.terms, self.table.x, []
        if terms.subject_basis():
            return []
        groups = [terms.bases[term.basis].group if term.is_random else None for term in terms.terms]
        # Whitening within any other grouping would mix the groups of a block of random effects.
        usable = {terms.blocked_group} if terms.blocked else set(groups)
        for group in sorted(group for group in usable if group is not None):
            subject = list(self.table.columns.values())[group].x_label
            for name, place in self.columns[0].items():
                has_part = [
                    own == group or place in terms.bases[term.basis].columns
                    for own, term in zip(groups, terms.terms, strict=True)
                ]
                df = 1 + sum(
                    self.edf[span].sum() for span in itertools.compress(terms.spans, has_part)
                )
                series = Series.within(x[place][rows], x[group][rows])
                found.append(SubjectSeries(f"{name} within {subject}", group, series, float(df)))
        return found

    def curves_along(self, place: int | None) -> list[int]:
        """The terms that are one curve of this column, and not periodic."""
        bases = [self.terms.bases[self.terms.terms[j].basis] for j in range(len(self.terms.terms))]
        own = [j for j, raw in enumerate(bases) if raw.columns == (place,) and raw.group is None]
        return [j for j in own if not bases[j].periods]

    def part_along(self, place: int | None) -> tuple[Floats, int]:
        """The sum of `curves_along` at the rows, and their count of coefficients plus one."""
        total, size = np.zeros(len(self.table.first.y)), 1
        for j in self.curves_along(place):
            total += self.terms.values(j, self.table.x, self.coefficients)
            size += self.terms.terms[j].size
        return total, size

    def df_along(self, place: int) -> float:
        terms = self.terms
        pairs = zip(terms.terms, terms.spans, strict=True)
        spans = [span for term, span in pairs if place in terms.bases[term.basis].columns]
        return 1 + sum(float(self.edf[span].sum()) for span in spans)

    def time_at(
        self, found: SerialFinding | None, j: int | None = None
    ) -> Callable[[Points], Floats] | None:
        """For `Findings.band`, of the whole model or of its term j."""
        if not found:
            return None
        place = self.columns[0][found.time]
        if j is None:
            return itemgetter(place)
        return (lambda x: x) if self.curves_along(place)[:1] == [j] else None

    def columns_to_check(self, fitted: Floats) -> Columns:
        (numeric, factors), x = self.columns, self.table.x
        return Columns(
            {name: x[place] for name, place in numeric.items()},
            {name: x[place] for name, place in factors.items()},
            {name: self.part_along(place)[0] for name, place in numeric.items()},
            fitted,
        )


@dataclass(frozen=True, eq=False)
class ModelRefit:
    """The model's terms fitted by REML to the response `y`, which is counted from the intercept.

    All its λs are chosen together, so there is none left to scan. `along` is the smoothing spline
    that stands in for it along the order `series`.
    """

    model: ModelEstimate
    points: list[Floats]
    y: Floats
    weights: Floats
    y_scale: float
    series: Series | None = None
    along: SerialRefit | None = None
    noise: SerialNoise | None = None
    set_aside: Floats | float = 0.0
    """Features that were taken out of `y`."""
    near: Floats | None = None
    """Log λs from which to search."""
    tied_ss = 0.0

    @property
    def lam_range(self) -> tuple[float, float] | None:
        return None

    @property
    def reml_dof(self) -> int:
        return len(self.y) - int(np.count_nonzero(~self.model.terms.diagonals.any(axis=0)))

    @property
    def noise_unit(self) -> float:
        return self.y_scale * math.sqrt(self.weights.max())

    def with_rho(self, rho: float, by_rank: bool) -> "ModelRefit":
        assert self.series is not None and self.along is not None
        ratio, weights = tie_ratio(self.along, rho, by_rank), self.weights / self.weights.max()
        return replace(self, noise=SerialNoise(self.series, weights, rho, by_rank, ratio))

    @cached_property
    def _problem(self) -> tuple[Likelihood, Penalties, Array]:
        """In units of `y_scale` and of the largest weight; and which λs are to be chosen."""
        model, terms = self.model, self.model.terms
        response = Response(self.y / self.y_scale, self.weights / self.weights.max())
        parts = terms.design(self.points), response, Gaussian()
        likelihood = (
            SerialLikelihood(*parts, noise=self.noise) if self.noise else Likelihood(*parts)
        )
        # Only a term that was asked to be straight, or to have no penalty, keeps its given λ.
        pairs = zip(model.criteria, terms.terms, strict=True)
        chosen = np.array([bool(by) for by, term in pairs for _ in term.penalties], bool)
        penalties = Penalties.beside(terms.diagonals, likelihood.flat_gram.diagonal)
        return likelihood, penalties, chosen | np.isfinite(model.log_lams)

    @cached_property
    def choice(self) -> laplace.Choice:
        likelihood, penalties, chosen = self._problem
        plan = laplace.Plan(np.where(chosen, np.nan, self.model.log_lams))
        # From much above its range, the score is too flat for a λ to come down again.
        guess = None if self.near is None else (None, np.minimum(self.near, penalties.high))
        return laplace.choose(likelihood, penalties, plan, np.zeros(self.model.terms.size), guess)

    @property
    def solution(self) -> Solution:
        return self.choice.mode.solution

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        log_det = self.solution.log_det + (self.noise.log_det if self.noise else 0.0)
        return np.array([self.solution.cost]), np.array([log_det])

    def posterior(self, lam: float) -> tuple[Curve, Posterior]:
        solution = self.solution
        further = lam_uncertainty_root(self.choice.reml, solution, self._problem[2])
        for_subjects = self.choice.subject_root(self.model.terms, self.points)
        covariance = replace(
            solution.covariance, root=np.hstack([solution.covariance.root, further, for_subjects])
        )
        return self._mean_and_posterior(solution.coefficients, covariance, self)

    def _mean_and_posterior(
        self, coefficients: Floats, covariance: Covariance, refit: "ModelRefit | None"
    ) -> tuple[Curve, Posterior]:
        terms, coefficients = self.model.terms, coefficients * self.y_scale
        coefficients[0] += self.model.intercept
        posterior = ModelPosterior(terms, covariance.scaled(self.weights.max() ** -0.5))
        return ModelMean(terms, coefficients, refit), posterior


class FewRowsRefit(ModelRefit):
    """Too few rows to tell the λs apart: each is one multiple, λ, of the middle of its range."""

    @property
    def lam_range(self) -> tuple[float, float] | None:
        _, penalties, chosen = self._problem
        factor = math.exp(float((penalties.high - penalties.low)[chosen].max()) / 2)
        return 1 / factor, factor

    @cached_property
    def _quadratic(self) -> Quadratic:
        likelihood = self._problem[0]
        return likelihood.expand(likelihood.evaluate(np.zeros(self.model.terms.size)))

    def _at(self, lam: float) -> Solution:
        _, penalties, chosen = self._problem
        middle = (penalties.low + penalties.high) / 2
        return Solution(
            self._quadratic,
            penalties,
            np.where(chosen, middle + math.log(lam), self.model.log_lams),
        )

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        found = [self._at(lam) for lam in lams]
        return np.array([s.cost for s in found]), np.array([s.log_det for s in found])

    def posterior(self, lam: float) -> tuple[Curve, Posterior]:
        solution = self._at(lam)
        return self._mean_and_posterior(solution.coefficients, solution.covariance, None)


def working_model(
    model: ModelEstimate,
    values: Floats,
    weights: Floats,
    df: float,
    residual_df: float,
    leverage: Callable[[], Floats],
    *,
    is_least_squares: bool,
    has_dispersion: bool,
    row_order: bool = False,
    time: str | None = None,
) -> WorkingFit:
    """The model as a `WorkingFit`. For any family but the Gaussian, the residuals `values` and
    the weights are those of the last IRLS step.

    Its `times` are the terms' numeric columns, the `row_order` if wanted, and any other `time`.
    """
    numeric, factors = model.columns
    rows = slice(None) if weights.all() else weights > 0
    points, values, weights = [x[rows] for x in model.table.x], values[rows], weights[rows]
    eta = model.mean(model.table.x)
    y = eta[rows] - model.intercept + values
    y_scale = float(np.abs(y if is_least_squares else eta[rows] - model.intercept).max())
    y_scale = (y_scale or 1.0) if is_least_squares else max(y_scale, 1.0)
    covariates: dict[str, Covariate] = {
        name: itemgetter(place) for name, place in {**numeric, **factors}.items()
    }
    if len(covariates) > 1 or not covariates:
        covariates["the fitted value"] = model.population_mean
    if not is_least_squares:
        covariates = {"the fitted value": model.mean} if has_dispersion else {}
    # Whitening would mix the groups of a block of random effects.
    times = {} if model.terms.blocked else {name: points[j] for name, j in numeric.items()}
    if time not in (None, ROW_ORDER):
        times[str(time)] = points[model.place_of(str(time))]
    if row_order:
        times[ROW_ORDER] = np.arange(float(len(y)))

    # A block of random effects cannot be averaged over several λs.
    has_few_rows = any(model.criteria) and residual_df < FEW_DOF and not model.terms.blocked

    def trend(time: str) -> Trend:
        place = numeric.get(time)
        (part, size), own = model.part_along(place), model.curves_along(place)
        is_chosen = any(model.criteria[j] for j in own)
        spent = 1 + sum(model.edf[model.terms.spans[j]].sum() for j in own)
        most_df = df_to_match(size if is_chosen else round(spent, 6))
        cycles = [
            np.ptp(times[time]) / raw.periods[place]
            for raw in model.terms.bases
            if place in raw.periods
        ]
        cells = max(MOST_CELLS, math.ceil(min(CELLS_A_CYCLE * max(cycles, default=0), len(y))))
        return Trend(part[rows], most_df, size > 2, is_chosen, cells, size)

    def refit_under(finding: SerialFinding, new_weights: Floats | None) -> Mixture:
        # Rows move to the middle of their cell, or the curve would follow their noise within it.
        series, place = finding.cells.series, numeric[finding.time]
        moved = [series.in_row_order() if j == place else x for j, x in enumerate(points)]
        features = finding.features_at(moved[place])
        response = model.mean(moved) - model.intercept + values - features
        used = weights if new_weights is None else new_weights
        relative, tied = used / used.max(), len(y) - len(series.distinct)
        within = series.merged(values / y_scale, relative)[2] / max(tied, 1)
        found, slow_df = [], 0.0
        for noise, probability in finding.models:
            ratio = max(within / (noise.variance * finding.cells.weights.mean()), 1e-6)
            serial = SerialNoise(series, relative, noise.rho, False, ratio, noise.share)
            refit = ModelRefit(
                model, moved, response, used, y_scale, noise=serial, set_aside=features
            )
            found.append(replace(components([scan_lam(refit)], 1)[0], share=probability))
            slow_df += probability * refit.solution.edf.sum()
        between = sum(c.share * (c.scale / refit.noise_unit) ** 2 for c in found)
        sd = refit.noise_unit * math.sqrt(between + (within - between) * tied / len(y))
        return Mixture(found, sd, len(series.distinct) - 2, slow_df)

    last: ModelRefit | None = None

    def refit_with(used: Floats, noise: SerialNoise) -> Refit:
        nonlocal last
        near = None if last is None else last.choice.log_lams
        last = ModelRefit(model, points, y, used, y_scale, noise=noise, near=near)
        return last

    def surrogate(new_weights: Floats | None, along: Ordering) -> SerialRefit:
        part, size = model.part_along(numeric.get(along.name))
        data = check_data(along.x, values + part[rows], new_weights, "raise")
        return CurveRefit(SmoothingProblem(data), df_to_match(size))

    def refit(new_weights: Floats | None, along: Ordering | None) -> Refit:
        kind = FewRowsRefit if has_few_rows and (along is None or residual_df < 1) else ModelRefit
        plain = kind(model, points, y, weights if new_weights is None else new_weights, y_scale)
        if along is None:
            return plain
        return replace(plain, series=along.series, along=surrogate(new_weights, along))

    return WorkingFit(
        points=points,
        residuals=values,
        weights=None if is_least_squares and model.table.first.given_weights is None else weights,
        df=df,
        leverage=lambda: leverage()[rows],
        covariates=covariates,
        times=times,
        refit=refit,
        unit=y_scale,
        rounding=rounding(model.intercept, y_scale),
        averages_lam=has_few_rows,
        surrogate=surrogate,
        df_along={name: model.df_along(place) for name, place in numeric.items()},
        trend=trend,
        clocks=[d.x_label for d in model.table.columns.values() if d.axis.kind != "f"],
        refit_under=refit_under,
        subjects=lambda: model.subject_series(rows),
        refit_with=refit_with,
    )


def refit_of(component: Component) -> ModelRefit | None:
    assert isinstance(component.mean, ModelMean)
    return component.mean.refit


def term_view(j: int, component: Component) -> Component:
    """A mixture component of the model, as one of its term j."""
    mean, posterior = component.mean, component.posterior
    assert isinstance(mean, ModelMean) and isinstance(posterior, ModelPosterior)
    return replace(component, mean=mean.of_term(j), posterior=term_posterior(posterior, j))


def term_posterior(posterior: ModelPosterior, j: int) -> Posterior:
    terms, term = posterior.terms, posterior.terms.terms[j]
    if not term.is_curve:
        return replace(posterior, only=j)
    root = np.asarray(term.transform) @ posterior.covariance.root[terms.spans[j]]
    return BasisPosterior(terms.bases[term.basis].margins[0], root)


def error_covariance(model: ModelEstimate, mixture: Mixture) -> Covariance:
    """The mean square error of the model's coefficients, in units of the mixture's noise."""
    roots, blocks = [], None
    for c in mixture.components:
        assert isinstance(c.mean, ModelMean) and isinstance(c.posterior, ModelPosterior)
        spread = c.posterior.covariance.scaled(math.sqrt(c.share) * c.scale / mixture.noise)
        shift = math.sqrt(c.share) * (c.mean.coefficients - model.coefficients) / mixture.noise
        roots += [spread.root, shift[:, None]]
        blocks = spread.blocks  # A model with blocks has one component.
    return Covariance(np.hstack(roots), blocks)
