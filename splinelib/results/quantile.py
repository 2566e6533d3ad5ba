"""A fitted quantile curve."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.piecewise import Piecewise
from splinelib.inference.auto import Findings, study_correlation
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.cells import Trend
from splinelib.inference.correlation import SerialFinding
from splinelib.inference.curve import periodic_trend
from splinelib.inference.quantile import error_root, for_level
from splinelib.inference.residuals import Residuals, of_quantile
from splinelib.inference.slow_curve import slow_basis, slow_curve
from splinelib.inference.working_fit import LEAST_ROWS, Mixture, WorkingFit
from splinelib.results.spline import SplineFit
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.quantile.check_loss import ON_CURVE
from splinelib.solvers.quantile.problem import CheckProblem
from splinelib.solvers.quantile.working import LocationScale, Working


@dataclass(frozen=True, eq=False, repr=False)
class QuantileFit(SplineFit):
    """A curve with the share `quantile` of the data below it.

    Its df and band are large-sample approximations that rest on an estimate of the density of y
    at the curve, and intervals use Student's t to allow for the error in that. They also allow for
    smoothing bias, for the uncertainty in λ and, if y is rounded, for a true quantile that moves in
    steps. They follow a changing spread and, with ``noise="auto"``, allow for correlation along x.
    With fewer than about five rows on the curve's thinner side they are unreliable.
    """

    quantile: float
    _posterior: BasisPosterior | None = None
    """Set only in a fit that was stored with its band."""
    noise: str = "classical"

    @cached_property
    def _pilot(self) -> LocationScale:
        return LocationScale(CheckProblem(self._data, self._spline.basis, self._spline.penalty))

    @cached_property
    def _centre(self) -> Piecewise:
        """The pilot's centre, less the level of y."""
        coefficients = self._pilot.design.in_basis_order(self._pilot.coefficients)
        return self._spline.basis.curve(coefficients, 0.0, self._pilot.problem.y_scale)

    @cached_property
    def _findings(self) -> Findings:
        pilot, basis = self._pilot, self._spline.basis
        x, y_scale = pilot.problem.x, pilot.problem.y_scale
        if self.noise == "classical" or pilot.is_exact or len(x) < LEAST_ROWS:
            return Findings(math.inf, is_tested=False)
        centre, is_periodic = y_scale * pilot.centre, basis.tails == "periodic"

        def refit_under(finding: SerialFinding, weights: Floats | None) -> Mixture:
            assert weights is not None
            own = (basis, self._spline.penalty) if is_periodic else slow_basis(finding)
            return slow_curve(finding, self._centre(finding.cells.x), *own, math.inf, weights.max())

        working = WorkingFit(
            points=x,
            residuals=y_scale * pilot.scale * pilot.noise(),
            weights=pilot.precisions / pilot.scale**2,
            df=pilot.df,
            leverage=lambda: np.full(len(x), pilot.df / len(x)),
            covariates={},
            times={self._data.x_label: x},
            clocks=[self._data.x_label] * (self._data.axis.kind != "f"),
            unit=y_scale,
            rounding=ON_CURVE * y_scale,
            trend=lambda _: (
                periodic_trend(centre, x, basis, math.inf)
                if is_periodic
                else Trend(centre, size=basis.size)
            ),
            refit_under=refit_under,
        )
        return study_correlation(working)

    @cached_property
    def _band(self) -> Band:
        self._require_residuals("The standard error")
        y_scale = self._curve.y_scale
        if self._posterior is not None:
            beyond = min(self.quantile, 1 - self.quantile) * (self._residual_df + self.df)
            return ClassicalBand(self._posterior, y_scale, max(beyond - self.df, 2))
        working = Working(self._pilot, self.quantile)
        own = BasisPosterior(self._spline.basis, error_root(working, self._spline.lam))
        return self._findings.band(
            self._centre,
            lambda: ClassicalBand(own, y_scale, working.dof),
            lambda component: for_level(component, working, own),
        )

    def _residuals_to_check(self) -> Residuals:
        return of_quantile(self._data, self.fitted, self.quantile, self.df)

    def _noise_summary(self) -> dict[str, str]:
        lines = {"quantile": f"{self.quantile:g}"}
        if self.noise == "auto" and self._has_band and self._findings.is_tested:
            found = self._findings
            lines["noise"] = str(found) if found.finding else "no correlation found"
            lines |= self._readings(found)
        return lines
