"""Curves in one x that are fitted to the mean of y, and the choice of their band."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.ar1 import modelled
from splinelib.inference.auto import Findings, study
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.checks import Assumptions
from splinelib.inference.curve import CurveEstimate
from splinelib.inference.residuals import Columns
from splinelib.inference.working_fit import WorkingFit
from splinelib.inputs.data import Data
from splinelib.inputs.options import CRITERIA, check_choice, check_count, check_size
from splinelib.noise.ar1 import SerialNoise
from splinelib.noise.series import Series
from splinelib.results.curve import Fit
from splinelib.results.mean import LeastSquaresFit, MeanFit
from splinelib.selection.corrected_df import df_for_lam
from splinelib.solvers.problem import Problem

MAX_SMOOTHER_ROWS = 5000


class MeanCurve(MeanFit, Fit):
    """A curve whose band allows for what the study of the noise finds."""

    @property
    @abstractmethod
    def _estimate(self) -> CurveEstimate: ...

    @abstractmethod
    def _classical_band(self) -> ClassicalBand: ...

    @cached_property
    def _band(self) -> Band:
        findings = self._findings
        return (
            findings.band(self._curve, self._classical_band) if findings else self._classical_band()
        )

    def _working_fit(self, data: Data) -> WorkingFit:
        return self._estimate.working_fit(data, lambda: self.leverage)

    def _columns_to_check(self) -> Columns:
        name, x = self._data.x_label, self._data.x
        # A trend that a periodic curve leaves is a pattern, and its cycles are not.
        part = self._curve(x) * (self._curve.tails != "periodic")
        return Columns({name: x}, {}, {name: part}, self.fitted, is_table=False)


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresCurve(LeastSquaresFit, MeanCurve):
    """A curve that is fitted by least squares, with independent or AR(1) noise."""

    noise: str = field(default="classical", kw_only=True)
    rho: float | None = field(default=None, kw_only=True)
    _by_rank: bool = field(default=False, kw_only=True)

    @property
    @abstractmethod
    def _median_gap(self) -> float:
        """The distance across which the noise has the correlation ρ."""

    @cached_property
    @abstractmethod
    def _problem(self) -> Problem: ...

    @property
    @abstractmethod
    def _solver_lam(self) -> float: ...

    @property
    def _aic_df(self) -> float:
        for_lam = df_for_lam(self._problem, self._solver_lam) if self.criterion else 0.0
        return self.df + for_lam + 1 + (self.rho is not None)

    @property
    def _noise_log_det(self) -> float:
        if self.rho is None:
            return 0.0
        x = self._data.counted()[0]
        series = Series.along(x)
        if series.firsts is not None:  # AR(1) noise leaves the scatter within ties unmodelled.
            return math.nan
        return SerialNoise(series, np.ones(len(x)), self.rho, self._by_rank).log_det

    @cached_property
    def _findings(self) -> Findings | None:
        if self.noise == "auto":
            return study(self._working_fit(self._data))
        if self.noise == "ar1" and (self.criterion or not self._estimate.has_lam):
            return modelled(self._working_fit(self._data), self._data.x_label, self._by_rank)
        return None

    def _noise_summary(self) -> dict[str, str]:
        lines = super()._noise_summary()
        if self.rho is not None:
            days = " days" * (self._data.axis.kind != "f")
            gap = f"{self._median_gap:.4g}{days}"
            where = "between neighbouring x" if self._by_rank else f"at a distance of {gap}"
            lines["noise"] = f"AR(1), correlation {self.rho:.3f} {where}"
            lines |= self._through_every_point()
        return lines

    def _assumptions(self) -> Assumptions:
        along = self._data.x_label if self.noise == "ar1" else None
        return replace(super()._assumptions(), ar1_along=along)

    def _prediction_limits(self, x: Floats, level: float) -> tuple[Floats, Floats]:
        return self._limits(x, 0, level, "prediction")


class LinearSmoother(LeastSquaresCurve):
    """A curve whose fitted values are linear in y at a given λ."""

    def score(self, criterion: str | None = None, blocks: int = 10) -> float:
        """This fit's score by a criterion, in the units of y²; lower is better.

        Parameters
        ----------
        criterion : {"reml", "gcv", "loocv", "blocked"}, optional
            By default the one that chose λ, or else "reml".
        blocks : int
            The number of blocks for "blocked".
        """
        name = check_choice(criterion or self.criterion or "reml", "criterion", CRITERIA)
        self._require_residuals("A score")
        if self.rho is not None and name != "reml":
            raise ValueError(
                f'"{name}" scores squared errors, so a fit with noise="ar1" has no such score. '
                'Use "reml".'
            )
        return self._score(name, check_count(blocks, "blocks", 3))

    def smoother_matrix(self) -> Floats:
        """The matrix S for which ``fitted = S @ y`` at this λ. At most 5,000 rows."""
        check_size(
            len(self._data.x),
            MAX_SMOOTHER_ROWS,
            "rows for a smoother matrix",
            "Its diagonal, fit.leverage, and its trace, fit.df, have no limit.",
        )
        return self._smoother_matrix()

    @abstractmethod
    def _score(self, criterion: str, blocks: int) -> float: ...

    @abstractmethod
    def _smoother_matrix(self) -> Floats: ...
