"""A fitted surface: a sum of radial functions and a trend."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from splinelib.arrays import Floats, read_only
from splinelib.bases.radial import Radial
from splinelib.inference.auto import Findings, study
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.residuals import Columns
from splinelib.inference.surface import working_surface
from splinelib.inputs.options import check_choice
from splinelib.inputs.table import Table
from splinelib.results import plots
from splinelib.results.mean import LeastSquaresFit
from splinelib.results.table import TableFit
from splinelib.selection.corrected_df import df_for_lam
from splinelib.solvers.surface.problem import SurfaceMean, SurfacePosterior, SurfaceProblem
from splinelib.solvers.surface.sites import Sites

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SURFACE_CRITERIA = ("reml", "gcv", "loocv")


@dataclass(frozen=True, eq=False, repr=False)
class SurfaceFit(LeastSquaresFit, TableFit):
    """A thin-plate spline or radial basis fit. Call it on new points to evaluate it.

    Attributes
    ----------
    lam : float
        The penalty weight λ in the data's own units.
    criterion : str or None
        The criterion that chose λ, if one did.
    scales : ndarray or None
        What each column was divided by before distances were taken, if anything. λ and γ are
        then in those units.
    """

    lam: float
    criterion: str | None
    scales: Floats | None
    _radial: Radial
    _scaled_lam: float
    _radial_coefficients: Floats
    _trend_coefficients: Floats
    noise: str = "classical"

    @cached_property
    def _problem(self) -> SurfaceProblem:
        return self._problem_for(self._table)

    def _problem_for(self, table: Table) -> SurfaceProblem:
        return SurfaceProblem(Sites(table, self.scales), self._radial)

    @property
    def df(self) -> float:
        """The trace of the smoother matrix. At a given λ it costs more than the fit did."""
        return self._problem.df(self._scaled_lam)

    @property
    def gamma(self) -> float | None:
        """The γ of the Gaussians exp(-γr²), in the data's units; None for a thin plate."""
        scaled, unit = self._problem.radial.gamma, self._problem.sites.unit
        return None if scaled is None else scaled / unit / unit

    def score(self, criterion: str | None = None) -> float:
        """This fit's score by "reml", "gcv" or "loocv", in the units of y²; lower is better."""
        name = check_choice(criterion or self.criterion or "reml", "criterion", SURFACE_CRITERIA)
        self._require_residuals("A score")
        y_scale = self._problem.sites.rows.y_scale
        return self._problem.score(name, self._scaled_lam) * y_scale * y_scale

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a contour map with the points, or for one column a curve."""
        columns, label = list(self._table.columns.values()), f"{self._title}, df = {self.df:.1f}"
        if len(columns) > 2:
            raise ValueError(
                f"plot draws one or two columns, and this fit has {len(columns)}. "
                "Evaluate the fit on a slice, with the other columns held fixed, and draw that."
            )
        if len(columns) == 2:
            return plots.of_surface(self._table, self._values, label, self.scales is None).draw(ax)
        at = self._data.axis.decode(np.linspace(self._data.x.min(), self._data.x.max(), 601))
        plot = plots.of_data(self._data).line(at, self(at), label=label)
        if self._has_band:
            plot.band(at, *self.interval(at), label="95% band")
        return plot.draw(ax)

    @cached_property
    def fitted(self) -> Floats:
        """The fit at each row used, in input order."""
        sites = self._problem.sites
        if len(sites.index) < len(self.y):  # Rows of weight 0 have no site.
            return read_only(self._values(self._table.x))
        return read_only(self._values(list(sites.given.T))[sites.index])

    @property
    def _aic_df(self) -> float:
        return self.df + 1 + (df_for_lam(self._problem, self._scaled_lam) if self.criterion else 0)

    @property
    def _residual_terms(self) -> tuple[float, float]:
        spectrum = self._problem.spectrum
        rss, residual_df = spectrum.residual_terms(np.array([spectrum.bounded(self._scaled_lam)]))
        return float(rss[0]), float(residual_df[0])

    @property
    def _residual_df(self) -> float:
        return self._residual_terms[1]

    @property
    def _residual_norm(self) -> float:
        rows = self._problem.sites.rows
        return math.sqrt(self._residual_terms[0] * rows.weight_unit) * rows.y_scale

    def _details(self) -> dict[str, str]:
        lines = {"points": f"{len(self._radial_coefficients):,} distinct"}
        if self.scales is not None:
            lines["columns"] = "each divided by its standard deviation"
        if self.gamma is not None:
            lines["gamma"] = f"{self.gamma:.4g}"
        chosen = f", chosen by {self.criterion}" if self.criterion else ""
        return lines | {"lambda": f"{self.lam:.4g}{chosen}"}

    @property
    def _surface(self) -> SurfaceMean:
        return SurfaceMean(self._problem, self._radial_coefficients, self._trend_coefficients)

    def _linear_predictor(self, x: list[Floats]) -> Floats:
        return self._surface(x)

    @cached_property
    def _posterior(self) -> SurfacePosterior:
        return SurfacePosterior(self._problem, self._scaled_lam)

    @cached_property
    def _findings(self) -> Findings | None:
        if self.noise == "classical":
            return None
        problems = self._problem, self._problem_for
        return study(
            working_surface(self._table, *problems, self.residuals, self.df, lambda: self.leverage)
        )

    @cached_property
    def _band(self) -> Band:
        if self._findings is None:
            return self._classical_band()
        return self._findings.band(self._surface, self._classical_band)

    def _classical_band(self) -> ClassicalBand:
        return ClassicalBand(self._posterior, self.sigma)

    def _columns_to_check(self) -> Columns:
        return Columns({data.x_label: data.x for data in self._columns}, {}, {}, self.fitted)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix, or how far each fitted value follows its own y."""
        spectrum, sites = self._problem.with_directions, self._problem.sites
        of_site = spectrum.directions**2 @ spectrum.kept(self._scaled_lam) / sites.weights
        leverage = np.zeros(len(self.y))
        leverage[self.weights > 0] = sites.row_weights * of_site[sites.index]
        return read_only(np.minimum(leverage, 1))
