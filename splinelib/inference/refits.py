"""The `Refit`s of a curve in one x: its restricted likelihood and its posterior at any λ and ρ."""

import math
from dataclasses import dataclass
from functools import cached_property

from splinelib.arrays import Floats
from splinelib.inference.band import BasisPosterior, Posterior
from splinelib.inference.mixture import Curve
from splinelib.inputs.options import Smoothness
from splinelib.selection.one_lambda import choose_filtered_lam, lam_for_df
from splinelib.solvers.kalman.posterior import KalmanPosterior
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.serial_basis import SerialBasisProblem


def df_to_match(size: float) -> float:
    """The df at which a smoothing spline follows all that a basis of this size can.

    A wave at a third of its cut-off frequency keeps 1 / (1 + 3⁻⁴), or 99%, of its height.
    """
    return 3 * size if size > 2 else 2


@dataclass(frozen=True, eq=False)
class KalmanRefit:
    """A smoothing spline that may spend at most `most_df`."""

    problem: SmoothingProblem
    most_df: float = math.inf

    @property
    def reml_dof(self) -> int:
        return self.problem.reml_dof

    @property
    def tied_ss(self) -> float:
        return self.problem.tied_ss

    @property
    def unit(self) -> float:
        return self.problem.y_scale * math.sqrt(self.problem.weight_unit)

    @cached_property
    def lam_range(self) -> tuple[float, float] | None:
        (fewest, most), (low, high) = self.problem.df_range, self.problem.lam_range
        if min(most, self.most_df) <= fewest:
            return None
        if self.most_df < most:
            roughest = choose_filtered_lam(self.problem, Smoothness(None, self.most_df, None, 0))[0]
            low = min(max(low, roughest), high / 100)
        return low, high

    def with_rho(self, rho: float, by_rank: bool) -> "KalmanRefit":
        return KalmanRefit(self.problem.with_rho(rho, by_rank), self.most_df)

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.problem.likelihood_terms(lams if self.lam_range else lams * math.inf)

    def solve(self, lam: float) -> tuple[Curve, Posterior]:
        lam = lam if self.lam_range else math.inf
        return self.problem.solve(lam)[0], KalmanPosterior(self.problem, lam)


@dataclass(frozen=True, eq=False)
class BasisRefit:
    """A spline on a basis that may spend at most `most_df`."""

    problem: SerialBasisProblem
    most_df: float = math.inf

    @property
    def reml_dof(self) -> int:
        return self.problem.reml_dof

    @property
    def tied_ss(self) -> float:
        return self.problem.tied_ss

    @property
    def unit(self) -> float:
        return self.problem.rows.y_scale * math.sqrt(self.problem.rows.weight_unit)

    @cached_property
    def lam_range(self) -> tuple[float, float] | None:
        (fewest, most), (low, high) = self.problem.df_range, self.problem.lam_range
        if min(most, self.most_df) <= fewest:
            return None
        if self.most_df < most:
            low = min(max(low, lam_for_df(self.problem, self.most_df)), high / 100)
        return low, high

    def with_rho(self, rho: float, by_rank: bool) -> "BasisRefit":
        return BasisRefit(self.problem.with_rho(rho, by_rank), self.most_df)

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.problem.likelihood_terms(
            lams if self.lam_range else lams * self.problem.bounded(math.inf)
        )

    def solve(self, lam: float) -> tuple[Curve, Posterior]:
        problem, lam = self.problem, lam if self.lam_range else math.inf
        basis, rows = problem.basis, problem.rows
        curve = basis.curve(problem.solver.coefficients(lam), rows.y_centre, rows.y_scale)
        return curve, BasisPosterior(basis, problem.root(lam))
