"""Exact, fast splines and smoothing splines.

Each fitting function returns a callable, immutable result, such as a :class:`Fit`.
"""

from splinelib import datasets
from splinelib.bases.matrices import (
    BasisMatrix,
    bs,
    bspline_basis,
    natural_basis,
    ns,
    truncated_power_basis,
)
from splinelib.fitting.additive import additive_model
from splinelib.fitting.eigenbasis import smoother_eigenbasis
from splinelib.fitting.hazard import hazard_spline
from splinelib.fitting.knot_count import choose_knot_count
from splinelib.fitting.penalized import penalized_spline
from splinelib.fitting.percentiles import percentile_curves
from splinelib.fitting.radial_basis import gaussian_basis, radial_basis_fit
from splinelib.fitting.regression import regression_spline
from splinelib.fitting.smoothing import interpolating_spline, smoothing_spline
from splinelib.fitting.thin_plate import thin_plate_spline
from splinelib.inputs.survival import nelson_aalen
from splinelib.noise.ar1 import ar1
from splinelib.plotting import Plot
from splinelib.results.additive import AdditiveFit
from splinelib.results.basis import BasisFit, MonotoneFit
from splinelib.results.checks import Checks
from splinelib.results.comparison import compare
from splinelib.results.curve import Fit
from splinelib.results.generalized import GeneralizedFit
from splinelib.results.hazard import HazardFit
from splinelib.results.knot_count import KnotCountChoice
from splinelib.results.model_summary import Coefficient
from splinelib.results.percentiles import PercentileCurves
from splinelib.results.quantile import QuantileFit
from splinelib.results.smoothing import SmoothingFit
from splinelib.results.surface import SurfaceFit
from splinelib.results.terms import FunctionTerm, GroupTerm, TensorTerm, Term
from splinelib.saving.files import load
from splinelib.storage.schema import register_formats as _register_formats
from splinelib.terms.factor import factor
from splinelib.terms.linear import linear
from splinelib.terms.random_curve import random_curve
from splinelib.terms.random_effect import random_effect
from splinelib.terms.smooth import smooth
from splinelib.terms.tensor import tensor

__all__ = [
    "AdditiveFit",
    "BasisFit",
    "BasisMatrix",
    "Coefficient",
    "Checks",
    "Fit",
    "FunctionTerm",
    "GeneralizedFit",
    "GroupTerm",
    "HazardFit",
    "KnotCountChoice",
    "MonotoneFit",
    "PercentileCurves",
    "Plot",
    "QuantileFit",
    "SmoothingFit",
    "SurfaceFit",
    "TensorTerm",
    "Term",
    "additive_model",
    "ar1",
    "bs",
    "bspline_basis",
    "choose_knot_count",
    "compare",
    "datasets",
    "factor",
    "gaussian_basis",
    "hazard_spline",
    "interpolating_spline",
    "linear",
    "load",
    "natural_basis",
    "nelson_aalen",
    "ns",
    "penalized_spline",
    "percentile_curves",
    "radial_basis_fit",
    "random_curve",
    "random_effect",
    "regression_spline",
    "smooth",
    "smoother_eigenbasis",
    "smoothing_spline",
    "tensor",
    "thin_plate_spline",
    "truncated_power_basis",
]

_register_formats()
