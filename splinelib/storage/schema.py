"""The schema of format 3: each kind of stored object, and the names of its parts.

These names are what users' files hold, so they never change. The classes may: a part goes to the
field of its own name, with or without a leading underscore, or to the field that `renamed` gives.
Where a class no longer has one field for each part, its `Kind` converts in both directions.

Format 2 has the same schema, less some kinds and parts. Those parts take their fields' defaults.
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from splinelib.bases.bsplines import BSplines
from splinelib.bases.matrices import BasisMatrix, with_knots
from splinelib.bases.penalties import Penalty
from splinelib.bases.piecewise import Piecewise
from splinelib.bases.radial import Radial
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
from splinelib.results.terms import FunctionTerm, GroupTerm, TensorTerm, Term
from splinelib.saving.state import Kind, dataclass_kind, register
from splinelib.solvers.posterior import BasisPosterior
from splinelib.storage.format_1 import OldModuleFinder, PointwisePosterior, TermWithoutModel
from splinelib.storage.terms import TERM_SCHEMA
from splinelib.terms.arrow import Covariance
from splinelib.terms.model import ModelTerms

_CURVE = "title data curve lam df criterion residual_df at_cap"
_ON_BASIS = f"{_CURVE} spline posterior noise"
_AR1 = "rho by_rank"
_DISPERSION = "family theta exposure offset dispersion dispersion_dof doubt lam_df"
_DOUBT = {"doubt": "_lam_uncertainty"}
_TABLE_TERM = "title table df lam criterion model index"


def _matrix_parts(matrix: BasisMatrix) -> dict[str, Any]:
    return {"values": np.asarray(matrix), "knots": matrix.knots, "boundary": matrix.boundary}


def _curve_term_kinds() -> list[Kind]:
    """A term that came from format 1 may have no model."""
    names = f"{_CURVE} posterior residual_norm model index"
    usual, alone = (dataclass_kind("curve term", cls, names) for cls in (Term, TermWithoutModel))

    def build(parts: dict[str, Any]) -> Any:
        return (alone if parts["model"] is None else usual).build(parts)

    return [replace(kind, build=build) for kind in (usual, alone)]


SCHEMA = [
    # The data
    dataclass_kind("axis", Axis, "kind origin"),
    dataclass_kind("levels", Levels, "kind origin labels"),
    dataclass_kind("data", Data, "x y given_weights given_x axis kept x_label y_label"),
    dataclass_kind("table", Table, "argument columns named unused factors optional"),
    # Bases, curves and their posteriors
    dataclass_kind("B-splines", BSplines, "t degree tails constraint"),
    dataclass_kind("penalty", Penalty, "root lam_unit exact_split"),
    dataclass_kind(
        "piecewise polynomial",
        Piecewise,
        "breaks taylor unit tails level height",
        renamed={"level": "y_centre", "height": "y_scale"},
    ),
    dataclass_kind("radial function", Radial, "gamma"),
    dataclass_kind("spline", Spline, "basis penalty lam coefficients"),
    dataclass_kind("basis posterior", BasisPosterior, "basis root"),
    dataclass_kind("pointwise posterior", PointwisePosterior, "basis local_factors"),
    Kind(
        "basis matrix",
        BasisMatrix,
        "values knots boundary",
        take_apart=_matrix_parts,
        build=lambda parts: with_knots(**parts),
    ),
    # Fits in one x
    dataclass_kind(
        "smoothing fit", SmoothingFit, f"{_CURVE} scaled_lam scaled_rss order noise {_AR1}"
    ),
    dataclass_kind("basis fit", BasisFit, f"{_ON_BASIS} residual_norm {_AR1}"),
    dataclass_kind(
        "shaped fit", MonotoneFit, f"{_ON_BASIS} residual_norm constrained_posterior {_AR1}"
    ),
    dataclass_kind(
        "generalized fit",
        GeneralizedFit,
        f"{_ON_BASIS} constrained_posterior {_DISPERSION}",
        renamed=_DOUBT,
    ),
    dataclass_kind("hazard fit", HazardFit, f"{_ON_BASIS} entry intervals"),
    dataclass_kind("quantile fit", QuantileFit, f"{_ON_BASIS} quantile"),
    dataclass_kind("percentile curves", PercentileCurves, "data curves quantiles lam df at_cap"),
    dataclass_kind("knot count choice", KnotCountChoice, "counts errors best fit"),
    # Fits in several x
    dataclass_kind(
        "surface fit",
        SurfaceFit,
        "title table lam criterion scales radial scaled_lam radial_coefficients "
        "trend_coefficients noise",
    ),
    dataclass_kind(
        "additive model",
        AdditiveFit,
        "title table intercept df residual_df residual_norm terms coefficients covariance edf "
        f"lams log_lams criteria at_cap noise time subject tie_ratio {_AR1} {_DISPERSION}",
        renamed=_DOUBT,
    ),
    dataclass_kind("covariance", Covariance, "root blocks"),
    # The terms of an additive model: as asked for, as built, and as fitted
    *TERM_SCHEMA,
    dataclass_kind("model terms", ModelTerms, "bases terms blocked"),
    *_curve_term_kinds(),
    dataclass_kind("group term", GroupTerm, _TABLE_TERM),
    dataclass_kind("tensor term", TensorTerm, _TABLE_TERM),
    dataclass_kind("function term", FunctionTerm, _TABLE_TERM),
]


def register_formats() -> None:
    """Have every result pickle as plain state, and let pickles of format 1 find their classes."""
    register(SCHEMA)
    sys.meta_path.append(OldModuleFinder())
