"""The `Problem` interface: one data set and one penalty, ready to be scored at any λ.

The Kalman filter (`kalman.problem`), a basis (`basis_problem`) and radial functions
(`surface.problem`) each give one, and `selection` chooses λ through it alone, as in chapter 7.
λ is in the solver's own units, and so are sums of squares.
"""

from typing import Protocol, Self

import numpy as np

from splinelib.arrays import Floats
from splinelib.solvers.criteria import profiled
from splinelib.solvers.posterior import Curve, Posterior


class Smoother(Protocol):
    """What it takes to find the λ for a wanted df."""

    @property
    def df_range(self) -> tuple[int, int]:
        """df at λ = ∞ and at λ = 0."""

    @property
    def lam_range(self) -> tuple[float, float]:
        """Values of λ that give nearly the roughest and nearly the smoothest fit."""

    def df(self, lam: float) -> float:
        """The trace of the smoother matrix."""


class Problem(Smoother, Protocol):
    """What it takes to choose λ by a criterion, and to fit at that λ."""

    @property
    def noise_unit(self) -> float:
        """The noise s.d. at weight 1, in the units of y, that a mean square of 1 stands for."""

    @property
    def lam_unit(self) -> float:
        """The user's λ for the solver's λ = 1."""

    @property
    def first_grid(self) -> tuple[float, float, float]:
        """Where the search for λ starts: its least and greatest λ, and its spacing in decades."""

    def lam_near(self, df: float) -> float | None:
        """Roughly the λ that gives this df, if each df costs a pass over the rows; else None."""

    @property
    def reml_dof(self) -> int:
        """The number of rows less the dimension of the penalty's null space."""

    def bounded(self, lam: float) -> float:
        """A λ that can be scored, and gives the same fit to every digit: so never 0."""

    def needs_no_curve(self) -> bool:
        """Whether the fit at λ = ∞ already matches y to rounding."""

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        """The penalized RSS and the log determinant of the restricted likelihood, for each λ.

        The second is 0 for independent noise at λ = ∞. Its slope in log λ is df at ∞ less df.
        """

    def scores(self, criterion: str, blocks: int, lams: Floats) -> Floats:
        """The criterion at each λ. With AR(1) noise, only "reml" is defined."""

    def posterior(self, lam: float) -> tuple[Curve, Posterior]:
        """The fitted function in the units of y, and its covariance for noise of variance 1."""


class SerialProblem(Problem, Protocol):
    """A problem along one x, whose noise may be made AR(1), as in chapter 11."""

    @property
    def times(self) -> Floats:
        """The distinct x, rising."""

    @property
    def tied_ss(self) -> float:
        """The sum of squares within ties, which `with_rho` leaves out as it merges them."""

    def with_rho(self, rho: float, by_rank: bool = False) -> Self:
        """The same data with AR(1) noise, whose correlation across the median gap is `rho`.

        At a distance of k such gaps it is rhoᵏ; `by_rank` counts every gap as one. The series is
        the mean at each x, times the root of its weight. Tied rows may or may not share their
        noise, so their scatter is left out.
        """


def reml_deviance(problem: Problem, lam: float) -> float:
    """-2 log restricted likelihood with σ profiled out, up to a constant free of λ and ρ."""
    penalized_rss, log_det = problem.likelihood_terms(np.array([problem.bounded(lam)]))
    return float((profiled(penalized_rss, problem.reml_dof) + log_det)[0])
