"""One data set with a basis and a penalty, scaled and ordered for the check loss."""

from functools import cached_property

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty
from splinelib.inputs.data import Data
from splinelib.solvers.quantile.check_loss import Kinks, Solution, Squares, minimize_check_loss
from splinelib.solvers.quantile.design import Design, banded
from splinelib.solvers.quantile.givens import times

_FARTHEST = 1e100


def middle(values: Floats) -> float:
    """The lower median."""
    rank = (len(values) - 1) // 2
    return float(np.partition(values, rank)[rank])


class CheckProblem:
    """The rows in the design's order, with weights of mean 1 and y in a unit that outliers spare.

    With `constraints` C, the coefficients are held to Cβ ≥ 0.
    """

    def __init__(
        self, data: Data, basis: BSplines, penalty: Penalty, constraints: Floats | None = None
    ) -> None:
        x, y, given = data.counted()
        self.design = design = Design(basis, penalty, x)
        self._x, self.given_y, self._constraints = x, y[design.order], constraints
        weight_unit = 1.0 if given is None else float(given.mean())
        self.is_weighted = given is not None
        self.weights = np.ones(len(x)) if given is None else given[design.order] / weight_unit
        self.y_centre = middle(y)
        distances = np.abs(y - self.y_centre)
        distances = distances[distances > 0]
        self.y_scale = middle(distances) if len(distances) else 1.0
        far = _FARTHEST * self.y_scale
        self.y = np.minimum(np.maximum(self.given_y - self.y_centre, -far), far) / self.y_scale
        self.lam_unit = penalty.lam_unit * weight_unit / self.y_scale

    @cached_property
    def x(self) -> Floats:
        return self._x[self.design.order]

    def rank_and_guess(self, quantile: float, lam: float) -> tuple[float, Floats | None]:
        """For λ of 0 or infinity: the df and, on rows of a middling number, a place to start.

        The start is least squares, raised to the level. Many rows find a better one by sampling.
        """
        design, y = self.design, np.minimum(np.maximum(self.y, -10), 10)
        squares = design.reduce(y, self.weights)
        if not 20 * design.size < len(y) < 200 * design.size:
            return squares.df(lam), None
        guess, rank = squares.coefficients(lam), int(quantile * len(y))
        return squares.df(lam), guess + np.partition(y - design(guess), rank)[rank]

    def solve(
        self, quantile: float, lam: float, guess: Floats | None, centre: Floats | None = None
    ) -> Solution:
        """The minimizer. Given `centre`, the penalty falls on the departure from that curve."""
        design = self.design
        rows, penalty = self._rows(self.y, quantile), self._penalty(lam, centre)
        if self._constraints is None or len(self._constraints) == 0:
            return minimize_check_loss(rows, [], penalty, design.size, guess)
        # An exact penalty: breaking a constraint costs more than it could ever save.
        first, values = banded(self._constraints, design.width)
        sizes, zeros = np.abs(values).max(axis=1), np.zeros(len(first))
        values, costs = values / sizes[:, None], 2.0 * len(self.y) * design.size * sizes
        if guess is not None and times(first, values, guess).min() < 0:
            guess = None  # A start that breaks a constraint meets forces that stall the method.
        while True:
            limits = Kinks(first, values, zeros, zeros, costs)
            solution = minimize_check_loss(rows, [limits], penalty, design.size, guess)
            rounding = 1e-9 * (1 + np.abs(solution.coefficients).max())
            if limits.residuals(solution.coefficients).max() <= rounding:
                return solution
            costs = 1000 * costs

    def solve_freely(self, y: Floats, quantile: float, lam: float, guess: Floats) -> Solution:
        """The minimizer for another y, with no constraints."""
        rows, penalty = self._rows(y, quantile), self._penalty(lam, None)
        return minimize_check_loss(rows, [], penalty, self.design.size, guess)

    def _rows(self, y: Floats, quantile: float) -> Kinks:
        low, high = (quantile - 1) * self.weights, quantile * self.weights
        return Kinks(self.design.first, self.design.values, y, low, high)

    def _penalty(self, lam: float, centre: Floats | None) -> Squares:
        """λ is kept from 0 and infinity by margins that change no digit of a fit that is unique."""
        design, rows = self.design, self.design.penalty_rows
        lam = min(lam, 1e11 * design.lams[-1]) if lam > 1e6 * design.even_lam else lam
        target = np.zeros(len(rows[0])) if centre is None else times(*rows, centre)
        return Squares(*rows, target, max(lam, 1e-12 * design.even_lam))
