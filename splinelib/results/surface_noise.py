"""A surface, as the study of the noise uses it."""

import math
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.auto import Findings, study
from splinelib.inference.band import Posterior
from splinelib.inference.mixture import Curve
from splinelib.inference.scan import Refit
from splinelib.inference.working_fit import Ordering, WorkingFit
from splinelib.results import common

if TYPE_CHECKING:
    from splinelib.results.surface import SurfaceFit

# Each λ of an average costs a factorization. With more rows than this, one λ stands for all.
_FEW_ROWS = 200


def findings(fit: "SurfaceFit") -> Findings:
    """A changing variance and the doubt about λ. A map has no order for correlation."""
    rows, scaled, table = fit.weights > 0, fit._problem.sites.rows, fit._table

    def refit(weights: Floats | None, along: Ordering | None) -> Refit:
        if weights is None:
            return SurfaceRefit(fit)
        every = np.zeros(len(rows))
        every[rows] = weights
        columns = {name: replace(data, given_weights=every) for name, data in table.columns.items()}
        return SurfaceRefit(replace(fit, _table=replace(table, columns=columns)))

    working = WorkingFit(
        points=[x[rows] for x in table.x],
        residuals=fit.residuals[rows],
        weights=fit._data.counted()[2],
        df=fit.df,
        leverage=lambda: fit.leverage[rows],
        covariates={data.x_label: itemgetter(j) for j, data in enumerate(table.columns.values())},
        times={},
        refit=refit,
        unit=scaled.height,
        rounding=common.rounding(scaled.level, scaled.height),
        most_components=16 if len(scaled.x) <= _FEW_ROWS else 1,
    )
    return study(working)


@dataclass(frozen=True, eq=False)
class SurfaceRefit:
    """A surface's own model at any λ, for the weights in the table of `fit`."""

    fit: "SurfaceFit"
    tied_ss = 0.0

    @property
    def reml_dof(self) -> int:
        spectrum = self.fit._problem.spectrum
        return spectrum.rows - spectrum.null_dimension

    @property
    def unit(self) -> float:
        rows = self.fit._problem.sites.rows
        return rows.height * math.sqrt(rows.weight_unit)

    @property
    def lam_range(self) -> tuple[float, float] | None:
        problem = self.fit._problem
        (fewest, most), (low, high) = problem.df_range, problem.lam_range
        least = problem.least_lam
        return (max(low, least), max(high, 10 * least)) if fewest < most else None

    def with_rho(self, rho: float, by_rank: bool) -> Refit:
        raise TypeError("A surface has no order along which noise could be AR(1).")

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.fit._problem.spectrum.likelihood_terms(lams)

    def solve(self, lam: float) -> tuple[Curve, Posterior]:
        problem = self.fit._problem
        radial, trend = problem.coefficients(lam)
        other = replace(
            self.fit, _scaled_lam=lam, _radial_coefficients=radial, _trend_coefficients=trend
        )
        vars(other)["_problem"] = problem
        return other._mean_function, other._posterior
