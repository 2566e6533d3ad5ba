"""How the workbench fits each kind of y, and what the curve then means."""

from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Array, Floats


@dataclass(frozen=True)
class Method:
    """`arguments` is code for `penalized_spline`, and `scale` the scale on which y is a spline."""

    meaning: str
    arguments: str = ""
    scale: str = ""
    takes_log: bool = False
    checks_spread: bool = True


MEASUREMENT = Method("The curve is the mean of y at each x.")
AMOUNT = Method(
    "The curve is the typical y at each x: the geometric mean, which is also the median if log y "
    "scatters evenly about it. It is fitted to log y, and lies below the ordinary mean, so do not "
    "add it up to estimate a total.",
    scale="logarithm",
    takes_log=True,
)
AMOUNT_WITH_ZEROS = Method(
    "The curve is the mean of y at each x, zeros included. Since zero has no logarithm, y is "
    "fitted like a count whose variance is an estimated multiple of its mean (quasi-Poisson). "
    "That multiple is the summary's dispersion, and depends on the unit of y.",
    'family="poisson"',
    scale="logarithm",
    checks_spread=False,  # The check compares the variance with a count's.
)
COUNT = Method(
    "The curve is the mean count at each x. The band allows for counts that clearly vary more, or "
    "less, than Poisson counts would.",
    'family="poisson"',
    scale="logarithm",
)
YES_OR_NO = Method(
    "The curve is the probability of a yes at each x.", 'family="binomial"', scale="log odds"
)


def method_for(kind: str, y: Floats, rows: Array) -> Method:
    """The method for this kind of y, unless y cannot be of that kind. `rows` are for messages."""

    def refuse(wrong: Array, remedy: str) -> None:
        if wrong.any():
            first = wrong.argmax()
            raise ValueError(f"In row {rows[first]}, y is {y[first]:.10g}. {remedy}")

    if y.min() == y.max():
        raise ValueError("y is the same in every row, so there is no curve to find.")
    if kind in ("amount", "count"):
        refuse(y < 0, "Amounts and counts cannot be negative: correct it, or choose a measurement.")
    if kind == "amount":
        return AMOUNT if y.all() else AMOUNT_WITH_ZEROS
    if kind == "count":
        refuse(y != np.rint(y), "A count is a whole number: correct it, or choose an amount.")
    return {"measurement": MEASUREMENT, "count": COUNT, "yes or no": YES_OR_NO}[kind]
