"""A curve in one x as a `WorkingFit`: how to refit it, and what its trend could follow."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty
from splinelib.bases.piecewise import Piecewise
from splinelib.inference.cells import CELLS_A_CYCLE, MOST_CELLS, Trend
from splinelib.inference.correlation import SerialFinding
from splinelib.inference.refits import CurveRefit, df_to_match
from splinelib.inference.slow_curve import slow_basis, slow_curve
from splinelib.inference.variance import Covariate
from splinelib.inference.working_fit import Mixture, Ordering, WorkingFit, rounding
from splinelib.inputs.data import Data
from splinelib.selection.lam_uncertainty import MATTERS_BELOW_DF
from splinelib.solvers.basis_problem import ScaledRows
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.serial_basis import SerialBasisProblem

# Each ρ costs the cube of a basis's size. Past this, ρ is sought with a smoothing spline instead.
LARGE_BASIS = 60


@dataclass(frozen=True, eq=False)
class CurveEstimate(ABC):
    """A fitted curve, with the `criterion` that chose its λ, if it has one and one did."""

    curve: Piecewise
    df: float
    criterion: str | None
    has_lam: bool

    @property
    def is_periodic(self) -> bool:
        return self.curve.tails == "periodic"

    @property
    def is_held(self) -> bool:
        """Whether the user fixed the smoothness. All that the curve leaves then counts as noise."""
        return self.has_lam and self.criterion in (None, "blocked")

    @property
    def most_df(self) -> float:
        return self.df if self.is_held else math.inf

    @property
    @abstractmethod
    def null_dimension(self) -> int: ...

    @abstractmethod
    def refit(self, data: Data) -> CurveRefit:
        """The same model on other rows."""

    @abstractmethod
    def slow_basis(self, finding: SerialFinding) -> tuple[BSplines, Penalty]:
        """The space in which the curve is refitted under correlated noise."""

    def surrogate(self, x: Floats, fitted: Floats) -> Callable[[Data], CurveRefit] | None:
        """A quicker model than `refit` with which to weigh the values of ρ, if one is needed."""
        return None

    def trend(self, x: Floats, fitted: Floats) -> Trend:
        return Trend(fitted, df_to_match(self.most_df), is_chosen=not self.is_held)

    def working_fit(self, data: Data, leverage: Callable[[], Floats]) -> WorkingFit:
        """For the rows `data`: the fit's own, or its working response and weights."""
        curve = self.curve
        x, y, weights = data.counted()
        fitted = curve(x)
        covariates: dict[str, Covariate] = {data.x_label: lambda points: points}
        if self.is_periodic:
            start, period = curve.breaks[0], curve.breaks[-1] - curve.breaks[0]
            covariates["the phase"] = lambda points: np.mod(points - start, period)

        def rows(new_weights: Floats | None, along: Ordering | None) -> Data:
            return replace(data, x=x if along is None else along.x, y=y, given_weights=new_weights)

        def refit_under(finding: SerialFinding, new_weights: Floats | None) -> Mixture:
            basis, penalty = self.slow_basis(finding)
            unit = 1.0 if new_weights is None else float(new_weights.max())
            return slow_curve(finding, curve(finding.cells.x), basis, penalty, self.most_df, unit)

        surrogate = self.surrogate(x, fitted)
        return WorkingFit(
            points=x,
            residuals=y - fitted,
            weights=weights,
            df=self.df,
            leverage=lambda: leverage()[data.weights > 0],
            covariates=covariates,
            times={data.x_label: x},
            refit=lambda new, along: self.refit(rows(new, along)),
            unit=curve.y_scale,
            rounding=rounding(curve.y_centre, curve.y_scale),
            averages_lam=self.has_lam,
            surrogate=(lambda new, along: surrogate(rows(new, along))) if surrogate else None,
            trend=lambda time: self.trend(x, fitted),
            refit_under=refit_under,
            clocks=[data.x_label] * (data.axis.kind != "f"),
            is_curve=not self.is_periodic,
            is_nearly_straight=bool(self.criterion)
            and self.df < self.null_dimension + MATTERS_BELOW_DF,
        )


@dataclass(frozen=True, eq=False)
class SmoothingEstimate(CurveEstimate):
    """A smoothing spline that penalizes the derivative of this `order`."""

    order: int

    @property
    def null_dimension(self) -> int:
        return self.order

    def refit(self, data: Data) -> CurveRefit:
        return CurveRefit(SmoothingProblem(data, self.order), self.most_df)

    def slow_basis(self, finding: SerialFinding) -> tuple[BSplines, Penalty]:
        return slow_basis(finding, max(self.order, 2))


@dataclass(frozen=True, eq=False)
class BasisEstimate(CurveEstimate):
    """A regression spline or a penalized spline."""

    basis: BSplines
    penalty: Penalty

    @property
    def null_dimension(self) -> int:
        return int(self.penalty.split[0].shape[1])

    def refit(self, data: Data) -> CurveRefit:
        return CurveRefit(self.problem(data), self.most_df)

    def problem(self, data: Data) -> SerialBasisProblem:
        return SerialBasisProblem(ScaledRows(data), self.basis, self.penalty)

    def slow_basis(self, finding: SerialFinding) -> tuple[BSplines, Penalty]:
        if self.is_periodic or not self.has_lam:
            return self.basis, self.penalty
        return slow_basis(finding)

    def surrogate(self, x: Floats, fitted: Floats) -> Callable[[Data], CurveRefit] | None:
        if not self.has_lam or self.basis.size <= LARGE_BASIS:
            return None

        def smoothing_spline(data: Data) -> CurveRefit:
            # Over many cycles a periodic curve follows no noise, so its residuals hold it all.
            cycles = float(np.ptp(x) / np.ptp(self.curve.breaks))
            y, size = (data.y - fitted, 2) if cycles > 2 else (data.y, self.basis.size * cycles)
            problem = SmoothingProblem(replace(data, y=y))
            return CurveRefit(problem, min(df_to_match(size), self.most_df))

        return smoothing_spline

    def trend(self, x: Floats, fitted: Floats) -> Trend:
        if self.is_periodic:
            return periodic_trend(fitted, x, self.basis, self.most_df)
        if self.has_lam:
            return super().trend(x, fitted)._replace(size=self.basis.size)
        cells = max(MOST_CELLS, 2 * _cells_to_determine(self.basis, x))
        return Trend(fitted, df_to_match(self.basis.size), self.basis.size > 2, False, cells)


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
