"""The interface of a family: everything that the engine asks about the distribution of y.

Chapter 17, "Terms and a family". A row of weight w has the mean μ = link⁻¹(η) and the variance
φ·V(μ)/w. The dispersion φ multiplies the variance and leaves the fit at a given λ alone. A family
may also have one positive parameter θ that changes V, and is chosen together with λ.

A new family writes the abstract methods. The defaults of the rest suit a continuous y whose φ is
estimated; `counts.py` overrides them for counts. Every method takes η with any offset already
added. `weights` of None stand for all 1.
"""

import copy
import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.families.dispersion import NOISELESS, Dispersion
from splinelib.families.links import LOGIT, Link
from splinelib.families.response import Response
from splinelib.inputs.data import Data

_LEAST_SLOPE = 1e-100
"""Where dμ/dη is below this, the mean is at the end of its range and the row carries nothing."""


class Expansion(NamedTuple):
    """-2 log likelihood about some η, less a part that does not depend on η.

    For a change d in η it is about ``value - 2 scores @ d + information @ d**2``. So IRLS has the
    working weights `information`, and the working residuals ``scores / information``.
    `magnitude` is the sum of the sizes of the parts of `value`, which sets its rounding error.
    """

    value: float
    magnitude: float
    scores: Floats
    information: Floats


class NewRows(NamedTuple):
    """What a fit knows of rows whose y it is to predict.

    η is normal, with the standard error `error`. `size` is a row's exposure if the family takes
    one, and otherwise its weight. `is_quasi` is what `Family.is_quasi` said of the fit.
    """

    eta: Floats
    error: Floats
    size: Floats
    dispersion: Floats | float = 1.0
    is_quasi: bool = False

    @property
    def relative_variance(self) -> Floats:
        """Under a log link, the variance of the mean over its square. It stops at an error of 1.5,
        since the log-normal's tail is no guide where the data leave η so loose."""
        return np.expm1(np.minimum(self.error, 1.5) ** 2)

    def uncertain_share(self) -> tuple[Floats, Floats]:
        """Under a logit link: the expected mean p, and its variance over p(1 - p)."""
        nodes, masses = np.polynomial.hermite_e.hermegauss(24)
        means = LOGIT.mean(self.eta[:, None] + np.minimum(self.error, 10)[:, None] * nodes)
        mean = (means @ masses / masses.sum()).clip(1e-12, 1 - 1e-12)
        return mean, (means - mean[:, None]) ** 2 @ masses / masses.sum() / (mean * (1 - mean))


class Tallies(NamedTuple):
    """A likelihood as sums over the rows, each of which a quadrature rule can shorten.

    Each of `outcomes` is a value of y, and the weight that each row gives to it. If there are
    `events`, the log likelihood also has the term ``events @ η``.
    """

    outcomes: list[tuple[float, Floats]]
    events: Floats | None = None


class Family(ABC):
    """How y is distributed about its mean. An instance never changes."""

    name: ClassVar[str]
    """As in ``family="negative_binomial"``."""
    title: ClassVar[str]
    """As in a sentence."""
    link: ClassVar[Link | None]
    """None is the identity."""

    is_least_squares: ClassVar[bool] = False
    """Whether the deviance is the RSS. One solve then gives the fit, REML profiles φ out, and the
    noise may be correlated."""
    is_canonical: ClassVar[bool] = False
    """Whether the information that `expand` gives is always Fisher's, as for a canonical link.
    Unless the family says otherwise, that is then V(μ)."""
    has_scale: ClassVar[bool] = True
    """Whether φ is a parameter of the distribution. If not, the distribution has φ = 1."""
    takes_exposure: ClassVar[bool] = False
    zeros_bound_mean: ClassVar[bool] = False
    """Whether y can be 0 while the mean has no upper limit. Bands then heed `highest_mean`."""
    separated: ClassVar[str] = "the zeros from the rest"
    """What x separates, when the likelihood has no maximum."""

    theta: float | None = None
    """A first guess, or the estimate; None if there is no θ. The search is in log θ, so a parameter
    with other limits is written as a function of a positive θ."""
    theta_range: ClassVar[tuple[float, float]] = 1e-4, 1e9

    # The support.

    @abstractmethod
    def check_support(self, data: Data) -> None:
        """Refuse values that y cannot have, and a y that no finite η can fit."""

    def _refuse_if_always(self, outcome: int, data: Data) -> None:
        if (data.counted()[1] == outcome).all():
            raise ValueError(
                f"y is {outcome} in every row that counts, so the fit cannot converge: "
                f"{self.divergence}. It takes data with both outcomes."
            )

    def check_sizes(self, sizes: Floats) -> None:
        """Refuse sizes that new rows cannot have."""
        if (sizes <= 0).any():
            raise ValueError("size must be a positive exposure, or a whole number of trials.")

    # The link.

    def mean(self, eta: Floats) -> Floats:
        return eta if self.link is None else self.link.mean(eta)

    def mean_slope(self, eta: Floats) -> Floats:
        """dμ/dη."""
        return np.ones(len(eta)) if self.link is None else self.link.slopes(eta)[0]

    def null_eta(self, response: Response) -> float:
        """The constant η whose means add up to the total of y. Every fit starts from it."""
        eta = self._link_of(response.total / response.total_size)
        if response.offset is None or response.is_exposure:
            return eta
        return eta - float(np.average(response.offset, weights=response.weights))  # nearly so

    def typical_eta(self, response: Response) -> float:
        """The η, with its offset, of a row whose mean is that of all the y."""
        return self._link_of(response.total / response.total_weight)

    def _link_of(self, mean: float) -> float:
        return mean if self.link is None else self.link.eta(mean)

    @property
    def link_label(self) -> str:
        """What goes before the name of y, to name η."""
        return "" if self.link is None else self.link.label

    @property
    def divergence(self) -> str:
        """What happens when the likelihood has no maximum."""
        return f"the {'mean runs' if self.link is None else self.link.runs} off to infinity"

    # The likelihood, and the working weights of IRLS.

    @abstractmethod
    def variance(self, eta: Floats) -> Floats:
        """V(μ): the variance of a y of weight 1, if φ is 1."""

    @abstractmethod
    def deviances(self, eta: Floats, y: Floats) -> Floats:
        """Each row's deviance, for a weight of 1."""

    @abstractmethod
    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        """With all its constants, so that the AICs of different families can be compared."""

    @abstractmethod
    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        """The deviance to second order in η; up to a constant, unless the family `has_scale`.

        The information must be positive: Fisher's, or the observed one if that always is.
        """

    @abstractmethod
    def information_slope(self, eta: Floats, y: Floats) -> Floats | float:
        """The derivative in η of the log of the information that `expand` gives."""

    def expected_information(self, eta: Floats) -> Floats:
        """Fisher's information about η in a row of weight 1: (dμ/dη)² / V(μ)."""
        if self.is_canonical:
            return self.variance(eta)
        slopes, variances = self.mean_slope(eta), self.variance(eta)
        return slopes * np.divide(slopes, variances, out=np.zeros(len(eta)), where=variances > 0)

    def typical_information(self, eta: float) -> float:
        """That of a row at a constant η, before any θ is known. It sets the range of λs to try."""
        return float(self.expected_information(np.array([eta]))[0])

    def information_per_size(self, response: Response) -> float:
        """`typical_information`, for a row whose weight times exposure is 1."""
        typical = self.typical_information(self.typical_eta(response))
        return typical * response.total_weight / response.total_size

    def null_deviance(self, response: Response) -> float:
        """The deviance of the best constant η."""
        y, eta = response.y, self.null_eta(response)
        weights = np.ones(len(y)) if response.weights is None else response.weights
        for _ in range(20):  # Newton's method; `null_eta` is already the best for most families.
            expansion = self.expand(response.at(eta), y, weights)
            step = expansion.scores.sum() / expansion.information.sum()
            eta += step if self.link is None else np.clip(step, -1, 1)
            if abs(step) < 1e-9:
                break
        return float(weights @ self.deviances(response.at(eta), y))

    def events(self, response: Response) -> float:
        """How many events the rows hold. No term is given more df than that."""
        return math.inf

    def tallies(self, response: Response) -> Tallies | None:
        """An optional shortcut, by which a curve's λ is found on a few hundred rows."""
        return None

    # The weights.

    def repeats(self, response: Response) -> Floats | None:
        """The weights, if they count rows that are alike; None if they are precisions."""
        return None

    def has_uneven_repeats(self, response: Response) -> bool:
        """Whether rows stand for unequal numbers of rows."""
        repeats = self.repeats(response)
        return repeats is not None and bool(np.ptp(repeats))

    def is_sampled(self, response: Response) -> bool:
        """Whether those are effective numbers, made from survey or class weights."""
        return self.has_uneven_repeats(response) and bool(np.any(np.asarray(response.weights) % 1))

    # The dispersion φ.

    def estimates_dispersion(self, response: Response, allow_quasi: bool) -> bool:
        """Whether φ is estimated. With `allow_quasi`, it may be where the distribution has none."""
        return self.has_scale

    def first_dispersion(self, response: Response) -> float:
        """A rough φ, from the fit of a constant."""
        return self.dispersion(response, response.at(self.null_eta(response)), 0.0).factor

    def least_dispersion(self, response: Response, estimate: float) -> float:
        """The least that φ could be if a rougher fit followed what `estimate` took for noise."""
        if not self.estimates_dispersion(response, allow_quasi=True):
            return 1.0
        return max(estimate / 1e4, self.noiseless_dispersion(response))

    def noiseless_dispersion(self, response: Response) -> float:
        """The φ that is given even if a curve passes through every y."""
        eta = np.array([self.typical_eta(response)])
        return NOISELESS * float((self.mean(eta) ** 2 / self.variance(eta))[0])

    def dispersion(self, response: Response, eta: Floats, leverage: Floats | float) -> Dispersion:
        """The φ that λ and the bands are to allow for: Pearson's χ² over the residual df."""
        dof = max(len(eta) * (1 - float(np.mean(leverage))), 1)
        factor = self.pearson(eta, response.y, response.weights) / dof
        return Dispersion(max(factor, self.noiseless_dispersion(response)), dof)

    def pearson(self, eta: Floats, y: Floats, weights: Floats | None) -> float:
        """Pearson's χ². A row whose mean is at the end of its range adds nothing."""
        squares, variances = weighted((y - self.mean(eta)) ** 2, weights), self.variance(eta)
        return float(np.divide(squares, variances, out=np.zeros(len(y)), where=variances > 0).sum())

    def likeliest_dispersion(self, response: Response, deviance: float, guess: float) -> float:
        """The φ of greatest likelihood, by which λ and θ are chosen and models are compared.

        The default is exact for normal data, and near for any others whose φ is small.
        """
        return deviance / len(response.y) if self.has_scale and deviance > 0 else guess

    def group_dispersion(
        self, response: Response, eta: Floats, leverage: Floats, rows: Array, overall: float
    ) -> float:
        """The φ of some `rows`, for the λ of their own curve. By default all rows share one."""
        return overall

    def is_spread_estimated(self, dispersion: float) -> bool:
        """Whether the data set the variance, so that it may prove to change with the mean."""
        return True

    def is_quasi(self, response: Response, dispersion: float) -> bool:
        """Whether y has only the family's mean and variance, so that there is no likelihood."""
        return False

    def why_dispersion_is_untested(self, response: Response, dispersion: float) -> str | None:
        """For the checks. None asks them to test that φ is 1."""
        return "the family's dispersion is estimated" if self.has_scale else None

    # The parameter θ.

    def with_theta(self, theta: float) -> Self:
        other = copy.copy(self)
        other.theta = theta
        return other

    def normalizer(self, response: Response, dispersion: float) -> float:
        """What depends on θ in -2 log likelihood, beyond ``expand(...).value / dispersion``."""
        return 0.0

    @property
    def parameters(self) -> dict[str, float]:
        """θ as the summary reports it."""
        return {} if self.theta is None else {"theta": self.theta}

    @property
    def extra_df(self) -> int:
        """How many parameters there are beside the mean's, for AIC."""
        return self.has_scale + (self.theta is not None)

    # Residuals.

    def working(self, eta: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The working residuals and weights of Fisher scoring."""
        slopes, residuals = self.mean_slope(eta), y - self.mean(eta)
        counts = slopes > _LEAST_SLOPE
        values = np.divide(residuals, slopes, out=np.zeros(len(slopes)), where=counts)
        return values, weights * self.expected_information(eta) * counts

    def deviance_residuals(self, eta: Floats, y: Floats, weights: Floats) -> Floats:
        """The signed roots of the deviances, which are nearer to normal than Pearson's."""
        roots = np.sqrt(np.maximum(weights * self.deviances(eta, y), 0))
        return np.asarray(np.sign(self.expand(eta, y, None).scores) * roots)

    def probabilities(
        self, eta: Floats, y: Floats, weights: Floats, dispersion: float
    ) -> tuple[Floats, Floats]:
        """The chances of a value below each y, and of one at most y. For quantile residuals."""
        raise ValueError(f"The {self.title} family does not give its distribution function.")

    # Bands and prediction.

    def highest_mean(self, eta: Floats, sizes: Floats, weights: Floats, z: float) -> Floats:
        """A mean so high that the rows at one x alone would add over z² to the deviance.

        `sizes` is the sum of their weights times their exposures, and `weights` that of their
        weights. Infinity sets no bound.
        """
        return np.full(len(eta), np.inf)

    @abstractmethod
    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        """Equal-tailed limits for each new y, which allow for the uncertainty of its η."""


def weighted(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights
