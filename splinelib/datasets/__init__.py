"""The data of the course: two simulated examples and thirteen real data sets.

Each function returns a new dictionary of NumPy arrays, whose keys carry their units. The real
data keep the terms of the R packages they came from, which ``TERMS.md`` in this folder gathers.
"""

from splinelib.datasets.real import (
    breast_cancer,
    chick_weight,
    epilepsy,
    growth,
    heights,
    motorcycle,
    ozone,
    pima,
    survival,
    temperature,
    unemployment,
    wage,
    yields,
)
from splinelib.datasets.simulated import hill, sine

__all__ = [
    "breast_cancer",
    "chick_weight",
    "epilepsy",
    "growth",
    "heights",
    "hill",
    "motorcycle",
    "ozone",
    "pima",
    "sine",
    "survival",
    "temperature",
    "unemployment",
    "wage",
    "yields",
]
