"""Open format 1: pickles that name classes by their places in splinelib 0.1.0.

When pickle asks for a module that has since gone, `OldModuleFinder` makes one. Unpickling fills a
`Record` with the old fields, which then go by their names in format 2 to build today's result,
with the classical band.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases import matrices
from splinelib.bases.bsplines import BSplines
from splinelib.bases.piecewise import Piecewise
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.term_tests import TermTest
from splinelib.inputs.data import Data
from splinelib.results.terms import Term
from splinelib.saving.state import build
from splinelib.terms.building import Builder
from splinelib.terms.smooth import smooth
from splinelib.terms.term import Request

Old = dict[str, Any]
_CURVE = ("_title", "_data", "_curve", "lam", "df", "criterion", "_residual_df")


class Record:
    """An object of format 1, as its fields."""

    migrate: Callable[[Old], Any] | None = None

    def __setstate__(self, old: Old) -> None:
        migrate = type(self).migrate
        if migrate is None:
            vars(self).update(old)
            return
        # pickle has already handed this very object to whatever refers to it.
        new = migrate(old)
        vars(self).update(vars(new))
        self.__class__ = type(new)


@dataclass(frozen=True, eq=False)
class PointwisePosterior:
    """All that format 1 kept of the covariance of a term that was pickled without its model."""

    basis: BSplines
    local_factors: Floats

    def variance(self, points: Floats, derivative: int = 0) -> Floats:
        return self.basis.variance(self.local_factors, points, derivative)

    def factor(self, points: Floats, derivative: int = 0) -> NoReturn:
        raise ValueError(
            "This term was pickled by splinelib 0.1.0, which kept only its pointwise band. Take "
            "the term from its model, or fit the model again."
        )


class TermWithoutModel(Term):
    """A term that format 1 pickled alone. Its `_model` is None, and its noise is classical."""

    concurvity = math.nan
    _test = TermTest(math.nan, math.nan)
    _has_slow_reading = False

    @cached_property
    def sigma(self) -> float:
        self._require_residuals("The noise level")
        return self._residual_norm / math.sqrt(self._residual_df)

    @cached_property
    def _band(self) -> Band:
        return ClassicalBand(self._posterior, self.sigma)

    def check(self) -> NoReturn:
        raise ValueError(
            "This term was pickled by splinelib 0.1.0 without its model, whose residuals the "
            "checks need. Check the model, or fit it again."
        )

    def _plotted(self) -> Data:
        return self._data

    def _prediction_limits(self, x: Floats, level: float) -> tuple[Floats, Floats]:
        return self._limits(x, 0, level, "prediction")


def _same(kind: str, old: Old, *names: str, **changed: Any) -> Any:
    """Today's object, from the old fields with these `names` and the `changed` parts."""
    return build(kind, {name.lstrip("_"): old[name] for name in names} | changed)


def _on_basis(kind: str, old: Old, *names: str, **changed: Any) -> Any:
    scaled = {"lam": old["_scaled_lam"], "coefficients": old["_scaled_coefficients"]}
    spline = _same("spline", old, "_basis", "_penalty", **scaled)
    posterior = _same("basis posterior", old, "_basis", root=old["_covariance_factor"])
    changed |= {"spline": spline, "posterior": posterior, "noise": "classical"}
    return _same(kind, old, *_CURVE, *names, **changed)


def _constrained(kind: str, old: Old, *names: str) -> Any:
    posterior = _same("basis posterior", old, "_basis", root=old["_held_factor"])
    return _on_basis(kind, old, *names, constrained_posterior=posterior)


def _term(old: Old) -> Any:
    posterior = PointwisePosterior(old["_basis"], old["_local_factors"])
    return _same("curve term", old, *_CURVE, "_residual_norm", posterior=posterior, model=None)


def _surface(old: Old) -> Any:
    names = "_title", "_table", "lam", "criterion", "_scaled_lam"
    coefficients = "_radial_coefficients", "_trend_coefficients"
    return _same(
        "surface fit", old, *names, *coefficients, scales=None, radial=old["_problem"].radial
    )


def _additive(old: Old) -> Any:
    """Today's terms span the same curves on the same knots, so only the coordinates change."""
    table, parts = old["_table"], old["_components"]
    counted = table.first.weights > 0
    builder, requests = Builder(table, counted, table.first.weights[counted]), []
    for name, part in zip(table.columns, parts, strict=True):
        period = np.ptp(part.basis.breaks) if part.basis.tails == "periodic" else None
        requests.append(Request(smooth(name, period=period), builder, (part.basis.breaks,), None))
    model = builder.build(requests)[0]

    coefficients, edf = np.zeros(model.size), np.ones(model.size)
    root = np.zeros((model.size, 1 + parts[0].factor.shape[1]))
    # The centred terms are uncorrelated with the intercept, which is a weighted mean.
    coefficients[0], root[0, 0] = old["intercept"], table.first.weights.sum() ** -0.5
    lams, log_units = [], []
    for term, span, part in zip(model.terms, model.spans, parts, strict=True):
        transform = np.asarray(term.transform)
        lengths = np.linalg.norm(transform, axis=0)
        stored = np.column_stack([_cubic_coefficients(part.curve, part.basis.t), part.factor])
        solved = np.linalg.lstsq(transform / lengths, stored, rcond=0)[0] / lengths[:, None]
        coefficients[span], root[span, 1:] = solved[:, 0], solved[:, 1:]
        edf[span] = np.diff(np.minimum(np.arange(term.size + 1), part.df))
        lams += [part.lam] * len(term.log_units)
        log_units += list(term.log_units)
    with np.errstate(divide="ignore"):
        log_lams = np.log(lams) - log_units
    return _same(
        "additive model",
        old,
        *("_title", "_table", "intercept", "df", "_residual_df", "_residual_norm"),
        terms=model,
        coefficients=coefficients,
        covariance=build("covariance", {"root": root}),
        edf=edf,
        lams=np.array(lams, float),
        log_lams=log_lams,
        criteria=tuple(part.criterion for part in parts),
        noise="classical",
    )


def _cubic_coefficients(curve: Piecewise, t: Floats) -> Floats:
    """A B-spline's coefficient is the blossom of the curve at its three inner knots."""
    at = t[2:-2]
    before, after = t[1:-3] - at, t[3:-1] - at
    return curve(at) + (before + after) / 3 * curve(at, 1) + before * after / 6 * curve(at, 2)


_CLASSES: dict[str, Callable[[Old], Any] | None] = {
    "basis.bsplines.BSplines": lambda old: _same("B-splines", old, *old),
    "basis.fit.BasisFit": lambda old: _on_basis("basis fit", old, "_residual_norm"),
    "basis.penalties.Penalty": lambda old: _same("penalty", old, "root", "lam_unit", "exact_split"),
    "basis.problem.ScaledRows": None,
    "knot_count.KnotCountChoice": lambda old: _same("knot count choice", old, *old),
    "models.generalized.GeneralizedFit": lambda old: _constrained(
        "generalized fit", old, "family", "_exposure"
    ),
    "models.hazard.HazardFit": lambda old: _on_basis("hazard fit", old),
    "models.monotone.MonotoneFit": lambda old: _constrained("shaped fit", old, "_residual_norm"),
    "models.percentiles.PercentileCurves": lambda old: _same("percentile curves", old, *old),
    "models.quantile.QuantileFit": lambda old: _on_basis("quantile fit", old, "quantile"),
    "multivariate.additive_fit.AdditiveFit": _additive,
    "multivariate.additive_fit.Component": None,
    "multivariate.additive_fit.Term": _term,
    "multivariate.radial.Radial": lambda old: _same("radial function", old, *old),
    "multivariate.sites.Sites": None,
    "multivariate.surface_fit.SurfaceFit": _surface,
    "multivariate.surface_problem.SurfaceProblem": None,
    "piecewise.Piecewise": lambda old: _same("piecewise polynomial", old, *old),
    "regression.RegressionFit": lambda old: _on_basis("basis fit", old, "_residual_norm"),
    "smoothing.spline.SmoothingFit": lambda old: _same(
        "smoothing fit", old, *old, noise="classical"
    ),
}
"""`Data`, `Axis`, `Table` and the regressor have not moved, and take their old fields."""


_FUNCTIONS = {
    "basis.matrices._basis_matrix": matrices.with_knots,
    "basis.matrices.bs": matrices.bs,
    "basis.matrices.ns": matrices.ns,
}


class OldModuleFinder(MetaPathFinder, Loader):
    """Supplies a module of 0.1.0 on demand. `pickle.load` offers no hook but the import system."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        is_old = fullname.startswith("splinelib.") and any(
            f"splinelib.{place}".startswith(f"{fullname}.") for place in _CLASSES | _FUNCTIONS
        )
        return ModuleSpec(fullname, self, is_package=True) if is_old else None

    def exec_module(self, module: ModuleType) -> None:
        for place in _CLASSES | _FUNCTIONS:
            home, name = f"splinelib.{place}".rsplit(".", 1)
            if home == module.__name__ and place in _FUNCTIONS:
                setattr(module, name, _FUNCTIONS[place])
            elif home == module.__name__:
                setattr(module, name, type(name, (Record,), {"migrate": _CLASSES[place]}))
