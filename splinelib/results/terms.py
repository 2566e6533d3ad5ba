"""The terms of a fitted additive model, each as a result of its own."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from splinelib.arrays import Array, Floats, read_only
from splinelib.inference.band import Band
from splinelib.inference.term_tests import TermTest
from splinelib.inputs.data import Data
from splinelib.inputs.options import check_fraction
from splinelib.inputs.table import Table
from splinelib.plotting import Plot, colours
from splinelib.results import plots
from splinelib.results.base import Result
from splinelib.results.checks import Checks
from splinelib.results.curve import Fit
from splinelib.results.model import ModelFit
from splinelib.results.table import TableFit
from splinelib.solvers.posterior import BasisPosterior
from splinelib.terms.term import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_MOST_SUBJECTS = 50
_NO_PREDICTION = 'kind="prediction" is for a new y, so ask the whole model and not a term.'


class PartOfModel(Result):
    """Term number `_index` of a model, which tests it."""

    if TYPE_CHECKING:  # These are fields of each kind of term.

        @property
        def _model(self) -> ModelFit: ...

        @property
        def _index(self) -> int: ...

    @cached_property
    def p_value(self) -> float:
        """The p-value for this whole term being zero, given the others.

        With no penalty this is Wald's test. Otherwise it is a restricted likelihood ratio test,
        which allows for the term's λ having been chosen; for 64 or more random effects, a score
        test. Its null distribution is simulated, so it is good to about 0.002, and below 0.01
        extrapolated.
        """
        return float(self._test.p_value)

    @cached_property
    def concurvity(self) -> float:
        """The share of this term, from 0 to 1, that the other terms could have fitted in its place.

        Near 1, the terms cannot be told apart. The others count without their penalties, so chance
        alone gives about their number of coefficients over n. Random effects have none, and do
        not count.
        """
        return self._model._concurvity(self._index)

    def check(self) -> Checks:
        """The checks of the whole model; see :meth:`Fit.check`."""
        return self._model.check()

    @cached_property
    def _test(self) -> TermTest:
        return self._model._term_test(self._index)


@dataclass(frozen=True, eq=False, repr=False)
class Term(PartOfModel, Fit):
    """One curve or line of an additive model, on the scale of the link.

    It is centred so that its weighted mean over the model's rows is 0. It is a :class:`Fit` whose
    `y` are the partial residuals: the term plus the model's working residuals. Its `df` leaves out
    the intercept, so a straight term has 1. Its band allows for the uncertainty in the other terms.
    Leverages and scores belong to the whole model.
    """

    _posterior: BasisPosterior
    _residual_norm: float
    _model: ModelFit = field(kw_only=True)
    _index: int = field(default=0, kw_only=True)

    @cached_property
    def knots(self) -> Array:
        """The interior knots."""
        return read_only(self._data.axis.decode(self._posterior.basis.breaks)[1:-1])

    @cached_property
    def nonlinear_p_value(self) -> float:
        """The p-value for the curve being a straight line; NaN if it must be one, or cannot be."""
        return float(self._test.nonlinear_p_value)

    @cached_property
    def sigma(self) -> float:
        """The model's noise standard deviation; for counts, the root of its dispersion."""
        return self._model._scale

    def _noise_summary(self) -> dict[str, str]:
        return {"noise s.d.": f"{self.sigma:.4g}"} if self._has_band else {}

    @cached_property
    def _band(self) -> Band:
        return self._model._term_band(self._index)

    @property
    def _has_slow_reading(self) -> bool:
        findings = self._model._findings
        found = findings and findings.correlation
        return bool(found and found.time == self._data.x_label)

    def _plotted(self) -> Data:
        """Without the working residuals of a count model that would flatten the curve."""
        data = self._data
        if self._model._family.is_least_squares:
            return data
        low, high = self.interval(self.x)
        margin = (high.max() - low.min()) / 2
        shown = (low.min() - margin < data.y) & (data.y < high.max() + margin)
        return replace(data, y=np.where(shown, data.y, np.nan))

    def _prediction_limits(self, x: Floats, level: float) -> tuple[Floats, Floats]:
        if not self._model._family.is_least_squares:
            raise ValueError(_NO_PREDICTION)
        return self._limits(x, 0, level, "prediction")


@dataclass(frozen=True, eq=False, repr=False)
class TableTerm(PartOfModel, TableFit):
    """A term that is no single curve. Its model evaluates it."""

    _model: ModelFit = field(kw_only=True)
    _index: int = field(kw_only=True)

    @property
    def _residual_df(self) -> float:
        return self._model._residual_df

    @cached_property
    def _band(self) -> Band:
        return self._model._term_band(self._index)

    def _linear_predictor(self, x: list[Floats]) -> Floats:
        model = self._model
        return model._term_values(self._index, model._terms.term_points(self._index, x))

    def _prediction_limits(self, x: list[Floats], level: float) -> tuple[Floats, Floats]:
        raise ValueError(_NO_PREDICTION)


@dataclass(frozen=True, eq=False, repr=False)
class TensorTerm(TableTerm):
    """A surface of an additive model, on the scale of the link. Call it on its two columns.

    It is centred, and its `y` are partial residuals, as for a :class:`Term`.

    Attributes
    ----------
    df : float
    lam : ndarray
        λ for each of the two columns.
    """

    df: float
    lam: Floats
    criterion: str | None

    @cached_property
    def knots(self) -> tuple[Array, ...]:
        """The interior knots of each column."""
        margins = self._model._raw_basis(self._index).margins
        pairs = zip(self._table.columns.values(), margins, strict=True)
        return tuple(read_only(data.axis.decode(basis.breaks)[1:-1]) for data, basis in pairs)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a contour map of the surface, with the points. It is blank where no point lies
        within a tenth of the plot's side, since the surface is then a guess."""
        return self._plot(None).draw(ax)

    def _plot(self, level: float | None) -> Plot:
        return plots.of_surface(
            self._table, self._values, f"df = {self.df:.1f}", False, only_near_data=True
        )

    def _details(self) -> dict[str, str]:
        return {"knots": " by ".join(str(len(knots)) for knots in self.knots)}


@dataclass(frozen=True, eq=False, repr=False)
class GroupTerm(TableTerm):
    """A factor, an interaction or a random effect of a model, on the scale of the link.

    Call it on labels for their effects, or for a random slope their slopes. A factor's effects are
    centred so that their weighted mean over the rows is 0; :meth:`contrast` compares two levels.

    Attributes
    ----------
    df : float
    lam : float
        For a random effect, the noise variance over the variance of the effects; else infinity.
    """

    df: float
    lam: float
    criterion: str | None

    @cached_property
    def levels(self) -> Array:
        """The labels, in order. Those of an interaction are pairs, such as ``"2:male"``."""
        first, *others = self._given_rows().values()
        return read_only(
            np.array([f"{a}:{b}" for a, b in zip(first, *others, strict=True)]) if others else first
        )

    def _given_rows(self) -> dict[Hashable, Array]:
        """Each level once."""
        pairs = zip(self.columns, self._codes, strict=True)
        return {name: self._table.labels(name, codes) for name, codes in pairs}

    @cached_property
    def effects(self) -> Floats:
        """The effect of each of `levels`."""
        return read_only(self._linear_predictor(self._codes))

    @property
    def sd(self) -> float | None:
        """The estimated standard deviation of random effects; None for a factor."""
        if not self._model._terms.terms[self._index].is_random:
            return None
        if not self._has_band:  # The model passes through every row.
            return math.nan
        return self._model._scale / math.sqrt(self.lam) if self.lam > 0 else math.inf

    def plot(self, ax: "Axes | None" = None, *, level: float | None = 0.95) -> "Axes":
        """Draw each level of a factor with its interval, or a normal quantile plot of random
        effects."""
        return self._plot(level).draw(ax)

    def _plot(self, level: float | None) -> Plot:
        if self.sd is not None:
            return plots.of_random_effects(self.effects, self._model._term_label(self._index))
        limits = None
        if level is not None and self._has_band:
            limits = self._limits(self._codes, check_fraction(level, "level"), "pointwise")
        data = replace(self._data, x_label=self._model._term_label(self._index))
        return plots.of_levels(data, self.levels, self.effects, limits)

    @property
    def _codes(self) -> list[Floats]:
        return self._model._raw_basis(self._index).levels

    def _details(self) -> dict[str, str]:
        spread = {} if self.sd is None else {"s.d.": f"{self.sd:.4g}"}
        return {"levels": f"{len(self.levels):,}", **spread}


@dataclass(frozen=True, eq=False, repr=False)
class FunctionTerm(TableTerm):
    """Random curves, or another term that is no single curve, surface or set of levels.

    Call it on its columns: for random curves, the curve's column and the subject.

    Attributes
    ----------
    df : float
    lam : ndarray
    """

    df: float
    lam: Floats
    criterion: str | None

    def plot(self, ax: "Axes | None" = None, *, level: float | None = 0.95) -> "Axes":
        """Draw the term along its first column; for random curves, those of up to 50 subjects."""
        return self._plot(level).draw(ax)

    def _plot(self, level: float | None) -> Plot:
        data, plot = self._data, plots.of_data(self._data)
        x, raw = np.linspace(data.x.min(), data.x.max(), 200), self._model._raw_basis(self._index)
        if raw.codes is not None and raw.arguments[1:] == (raw.group,):
            shown = raw.codes[:: math.ceil(len(raw.codes) / _MOST_SUBJECTS)]
            return plots.of_subjects(data, x, [self._values([x, 0 * x + code]) for code in shown])
        if len(self.columns) > 1:  # It is no single curve, so show its value at each row.
            return plot.points(data.given_x, self.fitted, label="fit", colour=colours.FIT)
        if level is not None and self._has_band:
            limits = self._limits([x], check_fraction(level, "level"), "pointwise")
            plot.band(data.axis.decode(x), *limits, colour=colours.FIT)
        return plot.line(data.axis.decode(x), self._values([x]), label="fit", colour=colours.FIT)

    def _details(self) -> dict[str, str]:
        return {}


def term_result(model: ModelFit, j: int) -> Term | TensorTerm | GroupTerm | FunctionTerm:
    term, raw, table = model._terms.terms[j], model._raw_basis(j), model._table
    names, span = list(table.columns), model._terms.spans[j]
    own_coefficients = model._terms.raw_coefficients(j, model._coefficients)
    partial = raw.partial_residuals(table.x, own_coefficients, term.level, model._working_residuals)
    rows = slice(None) if term.level is None else raw.groups(table.x)[0] == term.level
    columns = {}
    for place in raw.arguments:
        data = table.columns[names[place]]
        columns[names[place]] = replace(
            data,
            x=data.x[rows],
            given_x=data.given_x[rows],
            y=partial[rows],
            given_weights=None if data.given_weights is None else data.given_weights[rows],
            kept=data.kept if term.level is None else None,
            y_label=f"effect on {model._link_label}",
        )
    lams, criterion = model._term_lams(j), model._criteria[j]
    df = float(model._edf[span].sum())
    if term.is_curve:
        basis, transform = raw.margins[0], np.asarray(term.transform)
        return Term(
            _title="additive term",
            _data=next(iter(columns.values())),
            _curve=basis.curve(own_coefficients),
            lam=float(lams[0]),
            df=df,
            criterion=criterion,
            _residual_df=model._residual_df,
            _posterior=BasisPosterior(basis, transform @ model._covariance.root[span]),
            _residual_norm=model._residual_norm,
            _at_cap=j in model._at_cap,
            _model=model,
            _index=j,
        )
    view = term.kind.view
    labels = tuple(names[p] for p in raw.arguments if view is View.LEVELS or p == raw.group)
    factors, optional = ((), labels) if term.is_random else (labels, ())
    own = Table(table.argument, columns, table.named, (), factors, optional)
    if view is View.LEVELS:
        title = "random effect" if term.is_random else "factor"
        return GroupTerm(title, own, df, float(lams[0]), criterion, _model=model, _index=j)
    if view is View.SURFACE:
        return TensorTerm("tensor product", own, df, lams, criterion, _model=model, _index=j)
    return FunctionTerm(f"{term.kind.label} term", own, df, lams, criterion, _model=model, _index=j)
