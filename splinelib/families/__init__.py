"""How y is distributed about its mean, and the link from that mean to the spline.

`base.py` states the interface, and each family is one file. To add one, list it in `FAMILIES`.
"""

from splinelib.families.base import Family
from splinelib.families.beta import Beta
from splinelib.families.binomial import Binomial
from splinelib.families.gamma import Gamma
from splinelib.families.gaussian import Gaussian
from splinelib.families.negative_binomial import NegativeBinomial
from splinelib.families.poisson import Poisson
from splinelib.families.tweedie import Tweedie
from splinelib.inputs.options import NOISES, check_choice

__all__ = ["FAMILIES", "Family", "check_family", "check_noise_suits", "family_named"]

FAMILIES: dict[str, Family] = {
    kind.name: kind()
    for kind in (Gaussian, Poisson, Binomial, NegativeBinomial, Gamma, Tweedie, Beta)
}
"""What ``family=`` may name. A family that has a θ is listed with a first guess at it."""


def family_named(name: str, theta: float | None = None) -> Family:
    """The family that a fit stores as a name and a θ."""
    return FAMILIES[name] if theta is None else FAMILIES[name].with_theta(theta)


def check_family(name: object, exposure: object) -> Family:
    """The family that the user named, if it goes with their `exposure`."""
    family = family_named(check_choice(name, "family", tuple(FAMILIES)))
    if exposure is not None and not family.takes_exposure:
        others = ", ".join(f'"{f.name}"' for f in FAMILIES.values() if f.takes_exposure)
        raise ValueError(
            f'exposure is only for the families {others}, and family is "{family.name}". '
            "Give numbers of trials, or precisions, as weights, and a known part of η as offset."
        )
    return family


def check_noise_suits(family: Family, noise: object) -> None:
    if check_choice(noise, "noise", NOISES) == "ar1" and not family.is_least_squares:
        raise ValueError(
            f'noise="ar1" and family="{family.name}" cannot be combined: correlation is modelled '
            'only for Gaussian data. Use noise="auto".'
        )
