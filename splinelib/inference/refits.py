"""The `Refit` of any fit that has one λ: its restricted likelihood and posterior at other λs."""

import math
from dataclasses import dataclass
from functools import cached_property

from splinelib.arrays import Floats
from splinelib.selection.one_lambda import lam_with_df
from splinelib.solvers.posterior import Curve, Posterior
from splinelib.solvers.problem import Problem, SerialProblem


def df_to_match(size: float) -> float:
    """The df at which a smoothing spline follows all that a basis of this size can.

    A wave at a third of its cut-off frequency keeps 1 / (1 + 3⁻⁴), or 99%, of its height.
    """
    return 3 * size if size > 2 else 2


@dataclass(frozen=True, eq=False)
class ProblemRefit:
    """A `Problem` that may spend at most `most_df`."""

    problem: Problem
    most_df: float = math.inf

    @property
    def reml_dof(self) -> int:
        return self.problem.reml_dof

    @property
    def noise_unit(self) -> float:
        return self.problem.noise_unit

    @cached_property
    def lam_range(self) -> tuple[float, float] | None:
        (fewest, most), (low, high) = self.problem.df_range, self.problem.lam_range
        if min(most, self.most_df) <= fewest:
            return None
        if self.most_df < most:
            low = min(max(low, lam_with_df(self.problem, self.most_df)), high / 100)
        return low, high

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.problem.likelihood_terms(
            lams if self.lam_range else lams * self.problem.bounded(math.inf)
        )

    def posterior(self, lam: float) -> tuple[Curve, Posterior]:
        return self.problem.posterior(lam if self.lam_range else math.inf)


@dataclass(frozen=True, eq=False)
class CurveRefit(ProblemRefit):
    """Along one x, the noise may also be made AR(1). So this is a `SerialRefit`."""

    problem: SerialProblem

    @property
    def tied_ss(self) -> float:
        return self.problem.tied_ss

    def with_rho(self, rho: float, by_rank: bool) -> "CurveRefit":
        return CurveRefit(self.problem.with_rho(rho, by_rank), self.most_df)
