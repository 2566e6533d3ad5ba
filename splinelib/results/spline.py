"""A solution on a B-spline basis, and the curves that hold one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats, read_only
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty
from splinelib.inputs.options import check_count
from splinelib.results.base import shaped
from splinelib.results.curve import Fit


@dataclass(frozen=True, eq=False)
class Spline:
    """A basis, its penalty, and λ and the coefficients in the solver's units."""

    basis: BSplines
    penalty: Penalty
    lam: float
    coefficients: Floats


@dataclass(frozen=True, eq=False, repr=False)
class SplineFit(Fit):
    """A curve on a B-spline basis."""

    _spline: Spline

    @cached_property
    def knots(self) -> Array:
        """The interior knots."""
        return read_only(self._data.axis.decode(self._spline.basis.breaks)[1:-1])

    @cached_property
    def coefficients(self) -> Floats:
        """β, for which the spline is ``design_matrix(x) @ β``."""
        basis, curve = self._spline.basis, self._curve
        constant: Array = np.ones(basis.count)  # B-splines sum to 1.
        if basis.constraint is not None:
            constant = np.linalg.lstsq(basis.constraint, constant, rcond=None)[0]
        return read_only(curve.y_centre * constant + curve.y_scale * self._spline.coefficients)

    def design_matrix(self, x_new: ArrayLike | None = None) -> Floats:
        """X, the basis functions at `x_new`; by default at the data."""
        x = self._data.x if x_new is None else self._data.axis.read(x_new, "x_new").ravel()
        return np.asarray(self._spline.basis.matrix(x))

    def penalty_matrix(self) -> Floats:
        """P, for which the fit minimizes its loss plus λ·βᵀPβ."""
        penalty = self._spline.penalty
        return np.asarray(penalty.root.T @ penalty.root / penalty.lam_unit)


class LinkedSplineFit(SplineFit):
    """A curve that is a spline on the scale of its link."""

    def linear_predictor(self, x_new: ArrayLike, derivative: int = 0) -> Any:
        """The spline η at `x_new`: the log of a rate, or the log odds of a probability."""
        x, shape = self._read(x_new)
        return shaped(self._curve(x, check_count(derivative, "derivative")), shape)
