"""The name under which each class is stored. These names, and the fields, are format 2."""

from typing import Any

import numpy as np

from splinelib.bases.bsplines import BSplines
from splinelib.bases.matrices import BasisMatrix, with_knots
from splinelib.bases.penalties import Penalty
from splinelib.bases.piecewise import Piecewise
from splinelib.bases.radial import Radial
from splinelib.inference.band import BasisPosterior
from splinelib.inputs.axis import Axis
from splinelib.inputs.data import Data
from splinelib.inputs.levels import Levels
from splinelib.inputs.table import Table
from splinelib.results.additive import AdditiveFit
from splinelib.results.basis import BasisFit, MonotoneFit
from splinelib.results.generalized import GeneralizedFit
from splinelib.results.hazard import HazardFit
from splinelib.results.knot_count import KnotCountChoice
from splinelib.results.percentiles import PercentileCurves
from splinelib.results.quantile import QuantileFit
from splinelib.results.smoothing import SmoothingFit
from splinelib.results.spline import Spline
from splinelib.results.surface import SurfaceFit
from splinelib.results.terms import GroupTerm, TensorTerm, Term
from splinelib.storage import format_1
from splinelib.storage.state import register, register_dataclass
from splinelib.terms.arrow import Covariance
from splinelib.terms.model import ModelTerm, ModelTerms, RawBasis
from splinelib.terms.specs import TermSpec

DATACLASSES: dict[str, type] = {
    "additive model": AdditiveFit,
    "axis": Axis,
    "B-splines": BSplines,
    "basis fit": BasisFit,
    "basis posterior": BasisPosterior,
    "covariance": Covariance,
    "curve term": Term,
    "data": Data,
    "generalized fit": GeneralizedFit,
    "group term": GroupTerm,
    "hazard fit": HazardFit,
    "knot count choice": KnotCountChoice,
    "levels": Levels,
    "model term": ModelTerm,
    "model terms": ModelTerms,
    "penalty": Penalty,
    "percentile curves": PercentileCurves,
    "piecewise polynomial": Piecewise,
    "pointwise posterior": format_1.PointwisePosterior,
    "quantile fit": QuantileFit,
    "radial function": Radial,
    "raw basis": RawBasis,
    "shaped fit": MonotoneFit,
    "smoothing fit": SmoothingFit,
    "spline": Spline,
    "surface fit": SurfaceFit,
    "table": Table,
    "tensor term": TensorTerm,
    "term request": TermSpec,
}


def register_all() -> None:
    """Have every result pickle as plain state, and let pickles of format 1 find their classes."""
    for name, cls in DATACLASSES.items():
        register_dataclass(name, cls)
    register("basis matrix", BasisMatrix, _matrix_parts, lambda parts: with_knots(**parts))
    format_1.install()


def _matrix_parts(matrix: BasisMatrix) -> dict[str, Any]:
    return {"values": np.asarray(matrix), "knots": matrix.knots, "boundary": matrix.boundary}
