"""A surface as a `WorkingFit`. A map has no order, so only a changing variance is looked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from splinelib.arrays import Floats, batches
from splinelib.inference.band import Posterior
from splinelib.inference.mixture import Curve
from splinelib.inference.scan import Refit
from splinelib.inference.working_fit import Ordering, WorkingFit, rounding
from splinelib.inputs.table import Table
from splinelib.solvers.surface.problem import SurfacePosterior, SurfaceProblem

# Each λ of an average costs a factorization. With more rows than this, one λ stands for all.
_FEW_ROWS = 200


@dataclass(frozen=True, eq=False)
class SurfaceRefit:
    """A surface's own model at any λ."""

    problem: SurfaceProblem
    tied_ss = 0.0

    @property
    def reml_dof(self) -> int:
        spectrum = self.problem.spectrum
        return spectrum.rows - spectrum.null_dimension

    @property
    def unit(self) -> float:
        rows = self.problem.sites.rows
        return rows.y_scale * math.sqrt(rows.weight_unit)

    @property
    def lam_range(self) -> tuple[float, float] | None:
        problem = self.problem
        (fewest, most), (low, high) = problem.df_range, problem.lam_range
        least = problem.least_lam
        return (max(low, least), max(high, 10 * least)) if fewest < most else None

    def with_rho(self, rho: float, by_rank: bool) -> Refit:
        raise TypeError("A surface has no order along which noise could be AR(1).")

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.problem.spectrum.likelihood_terms(lams)

    def solve(self, lam: float) -> tuple[Curve, Posterior]:
        problem = self.problem
        return SurfaceMean(problem, *problem.coefficients(lam)), SurfacePosterior(problem, lam)


@dataclass(frozen=True, eq=False)
class SurfaceMean:
    """The surface that has these coefficients of the radial functions and of the trend."""

    problem: SurfaceProblem
    radial: Floats
    trend: Floats

    def __call__(self, x: list[Floats], derivative: int = 0) -> Floats:
        problem, sites = self.problem, self.problem.sites
        points = sites.scaled(np.array(x).T)
        values = problem.trend(points) @ self.trend
        for part in batches(len(points), len(sites.points)):
            values[part] += problem.radial.matrix(points[part], sites.points) @ self.radial
        return sites.rows.y_centre + sites.rows.y_scale * values


def working_surface(
    table: Table,
    problem: SurfaceProblem,
    problem_for: Callable[[Table], SurfaceProblem],
    residuals: Floats,
    df: float,
    leverage: Callable[[], Floats],
) -> WorkingFit:
    """`problem` is that of the fit to `table`, and `problem_for` sets it up for other weights."""
    rows, scaled = table.first.weights > 0, problem.sites.rows

    def refit(weights: Floats | None, along: Ordering | None) -> Refit:
        if weights is None:
            return SurfaceRefit(problem)
        every = np.zeros(len(rows))
        every[rows] = weights
        columns = {name: replace(data, given_weights=every) for name, data in table.columns.items()}
        return SurfaceRefit(problem_for(replace(table, columns=columns)))

    return WorkingFit(
        points=[x[rows] for x in table.x],
        residuals=residuals[rows],
        weights=table.first.counted()[2],
        df=df,
        leverage=lambda: leverage()[rows],
        covariates={data.x_label: itemgetter(j) for j, data in enumerate(table.columns.values())},
        times={},
        refit=refit,
        unit=scaled.y_scale,
        rounding=rounding(scaled.y_centre, scaled.y_scale),
        most_components=16 if len(scaled.x) <= _FEW_ROWS else 1,
    )
