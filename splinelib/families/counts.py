"""What the families for counts share. Chapter 17, "Overdispersion".

Their distributions have φ = 1. Quasi-likelihood keeps their mean and variance function and
estimates φ: for counts, if the data clearly say that it is not 1; and always for amounts, or shares
with no trials, which have no unit that would make it 1.
"""

from abc import abstractmethod

import numpy as np

from splinelib.arrays import Array, Floats, batches
from splinelib.families.base import Family
from splinelib.families.dispersion import NOISELESS, Dispersion
from splinelib.families.response import Response
from splinelib.families.special import log_gamma
from splinelib.inputs.data import Data


class CountFamily(Family):
    """y counts events, or is a rate or a share that its weight turns back into a count."""

    has_scale = False
    separated = "the zero counts from the rest"

    @abstractmethod
    def freedom(self, sizes: Floats | float) -> Floats | float:
        """How freely, from 0 to 1, a count of this size can show a dispersion."""

    @abstractmethod
    def at_most(self, counts: Floats, eta: Floats, sizes: Floats) -> Floats:
        """The distribution function, for counts out of these numbers of trials or units."""

    def probabilities(
        self, eta: Floats, y: Floats, weights: Floats, dispersion: float
    ) -> tuple[Floats, Floats]:
        """Those of the distribution itself, whose φ is 1."""
        response = Response(y, weights)
        if not response.is_counts:
            raise ValueError(
                f"y holds no counts, so it has no {self.title} distribution. Use "
                'family="gamma" or "tweedie" for amounts, and "beta" for shares.'
            )
        sizes = _repeats_and_sizes(response)[1]
        counts = np.rint(y * sizes)
        fewer = self.at_most(np.maximum(counts - 1, 0), eta, sizes) * (counts > 0)
        return fewer, self.at_most(counts, eta, sizes)

    def check_support(self, data: Data) -> None:
        data.refuse(
            data.y < 0,
            "y",
            "negative",
            f'family="{self.name}" takes counts, so use family="gaussian"',
        )
        remedy = "no count is that large, so look for a code for a missing one"
        data.refuse(data.y > 2**53, "y", "huge", remedy)
        self._refuse_if_always(0, data)

    def events(self, response: Response) -> float:
        """An amount is one event, whatever its size."""
        return response.total if response.is_counts else float((response.y > 0).sum())

    def repeats(self, response: Response) -> Floats | None:
        return response.weights if response.is_whole else None

    def estimates_dispersion(self, response: Response, allow_quasi: bool) -> bool:
        """Rows that are each a yes or a no cannot show a dispersion."""
        return allow_quasi and (
            not response.is_counts or bool(np.any(self.freedom(_repeats_and_sizes(response)[1])))
        )

    def first_dispersion(self, response: Response) -> float:
        if response.is_counts:
            return 1.0
        return self._dispersion_of_sums(response, response.at(self.null_eta(response)))

    def least_dispersion(self, response: Response, estimate: float) -> float:
        return 1.0 if response.is_counts else super().least_dispersion(response, estimate)

    def noiseless_dispersion(self, response: Response) -> float:
        return NOISELESS * response.total / len(response.y)

    def dispersion(self, response: Response, eta: Floats, leverage: Floats | float) -> Dispersion:
        found = self._pearson(response, eta, leverage, response.is_counts)
        if response.is_counts:
            return found if found.differs_from(1.0) else Dispersion()
        return Dispersion(max(found.factor, self.noiseless_dispersion(response)), max(found.dof, 1))

    def group_dispersion(
        self, response: Response, eta: Floats, leverage: Floats, rows: Array, overall: float
    ) -> float:
        """The group's own, if it clearly differs from the `overall` one."""
        found = self._pearson(response.part(rows), eta[rows], leverage[rows], response.is_counts)
        least = min(overall, 1) if response.is_counts else self.noiseless_dispersion(response)
        found = Dispersion(max(found.factor, least), found.dof)
        return found.factor if found.differs_from(overall) else overall

    def is_spread_estimated(self, dispersion: float) -> bool:
        return dispersion != 1

    def is_quasi(self, response: Response, dispersion: float) -> bool:
        return dispersion != 1 and not response.is_counts

    def why_dispersion_is_untested(self, response: Response, dispersion: float) -> str | None:
        if not self.estimates_dispersion(response, allow_quasi=True):
            return "a yes or no has only the variance that its mean gives"
        if self.is_quasi(response, dispersion):
            return "y holds no counts, so its dispersion is estimated"
        return None

    def _dispersion_of_sums(self, response: Response, eta: Floats) -> float:
        """A rough φ: the sum of the squared residuals, over the sum of the family's variances."""
        sizes, means = _repeats_and_sizes(response)[1], self.mean(eta)
        squares = (sizes * (response.y - means)) ** 2 + NOISELESS * (sizes * means) ** 2
        return float(squares.sum() / (sizes * self.variance(eta)).sum())

    def _pearson(
        self, response: Response, eta: Floats, leverage: Floats | float, is_counts: bool
    ) -> Dispersion:
        """Pearson's estimate of φ, made steady for small counts.

        A row's squared Pearson residual r² has the mean φ(1 - leverage). For a small count it is
        very skewed, so a multiple of r, of mean 0, is taken off to make it uncorrelated with r
        (Farrington, 1996). Its variance is then 2, or 2(1 - 1/m) for m trials: one trial says
        nothing about φ. Rows are weighted down as their variance falls below 1, so that one stray
        count cannot decide. For amounts, a rough φ takes the place of that 1.
        """
        unit = 1.0 if is_counts else self._dispersion_of_sums(response, eta)
        sums, (all_repeats, all_sizes) = np.zeros(3), _repeats_and_sizes(response)
        for part in batches(len(eta), 16):
            repeats, sizes = all_repeats[part], all_sizes[part]
            freedom = self.freedom(sizes) if is_counts else 1.0
            variances = sizes * self.variance(eta[part])
            residuals = sizes * (response.y[part] - self.mean(eta[part]))
            own = leverage if isinstance(leverage, float) else leverage[part]
            skew = self.information_slope(eta[part], response.y[part]) if is_counts else 0.0
            # These two are multiplied by the variance of the row's count, which may be 0.
            squares = (residuals - skew) * residuals
            expected = variances * np.maximum(1 - own / repeats * freedom, 0)
            damping = 1 / (unit + variances)
            shares = repeats * (freedom > 0) * damping
            sums += (
                shares @ squares,
                shares @ expected,
                (freedom * shares * damping * variances) @ expected,
            )
        observed, total, spread = sums.tolist()
        return (
            Dispersion(observed / total, total * total / spread)
            if spread > 0
            else Dispersion(unit, 0)
        )


def _repeats_and_sizes(response: Response) -> tuple[Floats, Floats]:
    """A weight on a whole y counts rows that are alike; on a rate or a share, what is behind it."""
    ones = np.ones(len(response.y))
    if response.weights is None:
        return ones, ones
    return (response.weights, ones) if response.is_whole else (ones, response.weights)


def y_log_y(y: Floats) -> Floats:
    return y * np.log(np.where(y > 0, y, 1))


def log_factorial(y: Floats) -> Floats:
    distinct, place = np.unique(y, return_inverse=True)
    return np.asarray(log_gamma(distinct + 1)[place])
