"""Members of the least-squares curves in one x, for their account of the noise.

A class that lists them gives `_classical_band`, and `_refit` for its own model on other rows.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.inference.ar1 import modelled
from splinelib.inference.auto import Findings, study
from splinelib.inference.band import Band
from splinelib.inference.cells import CELLS_A_CYCLE, MOST_CELLS, Trend
from splinelib.inference.correlation import Finding
from splinelib.inference.refits import BasisRefit, KalmanRefit, df_to_match
from splinelib.inference.scan import Refit
from splinelib.inference.slow_curve import slow_basis, slow_curve
from splinelib.inference.variance import Covariate
from splinelib.inference.working_fit import Mixture, Ordering, WorkingFit
from splinelib.inputs.data import Data
from splinelib.results import common
from splinelib.selection.doubt import MATTERS_BELOW_DF
from splinelib.solvers.basis_problem import ScaledRows
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.serial_basis import SerialBasisProblem

# Each ρ costs the cube of a basis's size. Past this, ρ is sought with a smoothing spline instead.
LARGE_BASIS = 60


def basis_refit(self: Any, data: Data) -> BasisRefit:
    spline = self._spline
    return BasisRefit(SerialBasisProblem(ScaledRows(data), spline.basis, spline.penalty))


def working_fit(self: Any, data: Data) -> WorkingFit:
    """For the rows `data`: the fit's own, or its working response and weights."""
    curve = self._curve
    x, y, weights = data.counted()
    fitted = curve(x)
    covariates: dict[str, Covariate] = {data.x_label: lambda points: points}
    if is_periodic := curve.tails == "periodic":
        start, period = curve.breaks[0], curve.breaks[-1] - curve.breaks[0]
        covariates["the phase"] = lambda points: np.mod(points - start, period)

    # Whoever asks for a stiff curve counts all that it leaves as noise, however smooth that is.
    is_held = self._has_lam and self.criterion in (None, "blocked")
    most_df = self.df if is_held else math.inf

    def rows(new_weights: Floats | None, along: Ordering | None) -> Data:
        return replace(data, x=x if along is None else along.x, y=y, given_weights=new_weights)

    def refit(new_weights: Floats | None, along: Ordering | None) -> Refit:
        found: BasisRefit | KalmanRefit = self._refit(rows(new_weights, along))
        return replace(found, most_df=most_df)

    def surrogate(new_weights: Floats | None, along: Ordering | None) -> Refit:
        # Over many cycles a periodic curve follows no noise, so its residuals hold it all.
        cycles = float(np.ptp(x) / np.ptp(curve.breaks))
        series, size = (y - fitted, 2) if cycles > 2 else (y, self._spline.basis.size * cycles)
        problem = SmoothingProblem(replace(rows(new_weights, along), y=series))
        return KalmanRefit(problem, min(df_to_match(size), most_df))

    def refit_under(finding: Finding, new_weights: Floats | None) -> Mixture:
        if is_periodic or not self._has_lam:
            basis, penalty = self._spline.basis, self._spline.penalty
        else:
            basis, penalty = slow_basis(finding, max(getattr(self, "order", 2), 2))
        unit = 1.0 if new_weights is None else float(new_weights.max())
        return slow_curve(finding, curve(finding.cells.x), basis, penalty, most_df, unit)

    def trend(time: str) -> Trend:
        if is_periodic:
            return periodic_trend(fitted, x, self._spline.basis, most_df)
        if self._has_lam:
            return Trend(fitted, df_to_match(most_df), is_chosen=not is_held)
        basis = self._spline.basis
        cells = max(MOST_CELLS, 2 * _cells_to_determine(basis, x))
        return Trend(fitted, df_to_match(basis.size), basis.size > 2, False, cells)

    is_large = self._has_lam and hasattr(self, "_spline") and self._spline.basis.size > LARGE_BASIS
    fewest_df = self.order if hasattr(self, "order") else self._spline.penalty.split[0].shape[1]
    return WorkingFit(
        points=x,
        residuals=y - fitted,
        weights=weights,
        df=self.df,
        leverage=lambda: self.leverage[data.weights > 0],
        covariates=covariates,
        times={data.x_label: x},
        refit=refit,
        unit=curve.height,
        rounding=common.rounding(curve.level, curve.height),
        has_lam=self._has_lam,
        surrogate=surrogate if is_large else None,
        trend=trend,
        refit_under=refit_under,
        clocks=[data.x_label] * (data.axis.kind != "f"),
        is_curve=not is_periodic,
        is_nearly_straight=bool(self.criterion) and self.df < fewest_df + MATTERS_BELOW_DF,
    )


def periodic_trend(fitted: Floats, x: Floats, basis: BSplines, most_df: float) -> Trend:
    """Over many cycles a periodic curve follows no noise, so its residuals hold it all."""
    cycles = float(np.ptp(x) / np.ptp(basis.breaks))
    cells = max(MOST_CELLS, math.ceil(min(CELLS_A_CYCLE * cycles, len(x))))
    if cycles > 2:
        return Trend(np.zeros(len(x)), 2, False, most_cells=cells)
    return Trend(fitted, df_to_match(min(basis.size * cycles, most_df)), False)


def _cells_to_determine(basis: BSplines, x: Floats) -> int:
    """Enough for two in the emptiest piece, and for two to each coefficient."""
    fewest = np.bincount(basis.pieces(x), minlength=len(basis.breaks) - 1).min()
    return 2 * max(len(x) // max(int(fewest), 1), basis.size)


def findings(self: Any) -> Findings | None:
    """None where the textbook's band stands as it is."""
    if self.noise == "auto":
        return study(working_fit(self, self._data))
    if self.noise == "ar1" and (self.criterion or not self._has_lam):
        return modelled(working_fit(self, self._data), self._data.x_label, self._by_rank)
    return None


def noise_summary(self: Any) -> dict[str, str]:
    lines = common.noise_summary(self)
    if self.rho is not None:
        days = " days" * (self._data.axis.kind != "f")
        gap = f"{self._problem.median_gap:.4g}{days}"
        where = "between neighbouring x" if self._by_rank else f"at a distance of {gap}"
        lines["noise"] = f"AR(1), correlation {self.rho:.3f} {where}"
        lines |= common.through_every_point(self)
    return lines


def band(self: Any) -> Band:
    findings: Findings | None = self._findings
    return findings.band(self._curve, self._classical_band) if findings else self._classical_band()
