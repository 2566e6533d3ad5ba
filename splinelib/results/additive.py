"""A fitted additive model.

Its `interval` passes the call to `table.py`, or with an exposure or offset to `family.py`.
`_limits`, `_band` and `_findings` are in `model.py`.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Array, Floats, read_only
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.inference.slopes import mean_slope
from splinelib.inference.student import multiplier
from splinelib.inputs.columns import listed
from splinelib.inputs.options import check_fraction
from splinelib.inputs.table import TableLike
from splinelib.plotting import draw_panels
from splinelib.results.base import AT_CAP, shaped
from splinelib.results.model import ModelFit
from splinelib.results.model_summary import Coefficient, aligned, as_columns, p_text
from splinelib.results.terms import GroupTerm, term_result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveFit(ModelFit):
    """An intercept plus a sum of terms. Call it on new rows for the mean of y there.

    The mean is for an exposure of 1 and an offset of 0, unless others are given. Intervals are
    formed on the scale of the link, so they keep to the values that a mean can take.

    Attributes
    ----------
    intercept : float
        The constant, about which the terms are centred. For a Gaussian model with no random
        effects and no terms by group, it is the weighted mean of y.
    df : float
        The trace of the smoother matrix: 1 for the intercept, plus each term's df.
    family, noise : str
        As they were given.
    theta : float or None
        The negative binomial's θ, the Tweedie's power p, or the beta's precision.
    rho, time : float and str, or None
        With ``noise="ar1"``, the correlation of the noise across the median gap, and the column
        (or "the row order") along which it runs.
    subject : str or None
        The column that was given to :func:`ar1` as `by`.
    """

    @property
    def lam(self) -> Floats:
        """Each term's λ in its own units: two for a tensor product, three for random curves, one
        more with `select`, and infinity if it has none."""
        return read_only(np.concatenate([self._term_lams(j) for j in range(len(self._criteria))]))

    @cached_property
    def terms(self) -> Mapping[Hashable, Any]:
        """Each :class:`Term`, :class:`TensorTerm`, :class:`GroupTerm` or :class:`FunctionTerm`."""
        terms = self._terms.terms
        return MappingProxyType({term.name: term_result(self, j) for j, term in enumerate(terms)})

    @cached_property
    def coefficients(self) -> Mapping[str, Coefficient]:
        """The intercept, each straight term's slope, and each level of a factor less its first
        level.

        The keys are such as ``"intercept"``, ``"year"``, ``"sex=male"`` and, for an interaction,
        ``"diet=2:sex=male"``. Terms are centred, so the intercept is the mean over the rows and
        not, as in R, the value at each first level.
        """
        covariance, scale, dof = self._error

        def coefficient(place: int, per_unit: float = 1.0) -> Coefficient:
            estimate = float(self._coefficients[place])
            error = scale * math.sqrt(covariance.diagonal[place])
            p_value = f_tail((estimate / error) ** 2, 1, dof) if error else math.nan
            return Coefficient(estimate * per_unit, error * abs(per_unit), p_value)

        table = {"intercept": coefficient(0)}
        for j, (term, span) in enumerate(zip(self._terms.terms, self._terms.spans, strict=True)):
            label = self._term_label(j)
            if term.is_factor:
                levels = self.terms[term.name]._given_rows()
                names = [self._table.columns[name].x_label for name in levels]
                for k, row in enumerate(np.asarray(term.transform).argmax(axis=0).tolist()):
                    parts = zip(names if len(names) > 1 else [label], levels.values(), strict=True)
                    key = ":".join(f"{name}={labels[row]}" for name, labels in parts)
                    table[key] = coefficient(span.start + k)
            elif (
                term.is_curve
                and term.size == 1
                and term.null_space.all()
                and term.transform is not None
            ):
                basis = self._raw_basis(j).margins[0]
                slope = basis.curve(term.transform[:, 0])(basis.breaks[:1], 1)[0]
                table[label + " (slope)" * (label in table)] = coefficient(span.start, float(slope))
        return MappingProxyType(table)

    def coefficient_table(self, level: float = 0.95) -> dict[str, Array]:
        """:attr:`coefficients` with their intervals, as columns for a DataFrame.

        They are on the scale of the link, so the exponential of an estimate and of its limits is a
        ratio of means, or of odds.
        """
        errors = multiplier(check_fraction(level, "level"), self._error[2])
        return as_columns(
            [
                {"coefficient": name, "estimate": estimate, "standard_error": error}
                | {
                    "lower": estimate - errors * error,
                    "upper": estimate + errors * error,
                    "p_value": p_value,
                }
                for name, (estimate, error, p_value) in self.coefficients.items()
            ]
        )

    @progress.reported
    def table(self, new: TableLike = None, level: float = 0.95) -> dict[Any, Array]:
        """A row for each term, with its df, tests and concurvity, as columns for a DataFrame.

        Given `new` points, it is instead the mean at each, with its standard error and interval.
        Each of :attr:`terms` has a `table` of its own values.

        Examples
        --------
        >>> import splinelib as sl
        >>> fit = sl.additive_model(sl.datasets.wage(), "wage_kusd", terms=[sl.smooth("age_years")])
        >>> list(fit.table())
        ['term', 'df', 'p_value', 'nonlinear_p_value', 'concurvity']
        >>> list(fit.table({"age_years": [30, 50]}))
        ['age_years', 'estimate', 'standard_error', 'lower', 'upper']
        """
        if new is not None:
            return super().table(new, level)
        return as_columns(
            [
                {"term": self._term_label(j), "df": max(term.df, 0.0), "p_value": term.p_value}
                | {"nonlinear_p_value": term._test.nonlinear_p_value, "concurvity": term.concurvity}
                for j, term in enumerate(self.terms.values())
            ]
        )

    @cached_property
    def deviance_explained(self) -> float:
        """The share of a constant model's deviance that this one removes; for Gaussian data, R²."""
        constant = self._family.null_deviance(self._response)
        return 1 - self._deviance / constant if constant > 0 else math.nan

    def __call__(self, new: TableLike, *, exposure: Any = None, offset: Any = None) -> Any:
        """The mean of y at new points.

        An array has the columns along its last axis, and one point gives a float. A dict or
        DataFrame is matched by name, its other columns are ignored, and a single value in a
        dict holds that column fixed. If the fit was made with ``missing="drop"``, a point with a
        missing value gives NaN. `exposure` and `offset` are each one value, one for each point, or
        the name of a column of `new`.
        """
        if exposure is None and offset is None:
            return super().__call__(new)
        return self._mean_given(*self._read_given(new, "new", exposure, offset))

    @progress.reported
    def standard_error(self, new: TableLike, *, exposure: Any = None, offset: Any = None) -> Any:
        """The Bayesian standard error of the mean at new points."""
        return self._error_given(*self._read_given(new, "new", exposure, offset))

    @progress.reported
    def interval(
        self,
        new: TableLike,
        level: float = 0.95,
        *,
        kind: str = "pointwise",
        exposure: Any = None,
        offset: Any = None,
    ) -> tuple[Any, Any]:
        """Lower and upper ends of an interval at new points. See :meth:`Fit.interval`."""
        if exposure is None and offset is None:
            return super().interval(new, level, kind=kind)
        return self._interval_given(*self._read_given(new, "new", exposure, offset), level, kind)

    def linear_predictor(self, new: TableLike, *, exposure: Any = None, offset: Any = None) -> Any:
        """The sum of the terms at new points: the log of a rate, the log odds, or the mean."""
        x, shape, shift = self._read_given(new, "new", exposure, offset)
        return shaped(self._linear_predictor(x) + shift, shape)

    def prediction_interval(
        self, new: TableLike, level: float = 0.95, *, size: ArrayLike = 1, offset: Any = None
    ) -> tuple[Any, Any]:
        """Limits for a new y on the exposure `size`, or for the share of `size` new trials.

        ``interval(kind="prediction")`` is this with a size of 1, and serves Gaussian models too.
        For a new level of a random effect, both include the variation between levels. Counts are
        whole numbers, so where they are small the interval holds more than `level`.
        """
        if self._family.is_least_squares:
            raise ValueError('For a Gaussian model, use interval(new, kind="prediction").')
        x, shape, shift = self._read_given(new, "new", None, offset)
        return self._prediction_interval(x, shape, level, size, shift)

    @progress.reported
    def slope(
        self,
        new: TableLike,
        column: Hashable,
        level: float = 0.95,
        *,
        exposure: Any = None,
        offset: Any = None,
    ) -> tuple[Any, Any, Any]:
        """The slope of the mean of y in one column, and the two ends of its pointwise interval.

        It is in the units of y for one unit of `column`, or for a day, with the other columns held
        as in `new`. Every term in that column counts. A term's own derivative is on the scale of
        the link instead.

        Examples
        --------
        >>> import splinelib as sl
        >>> terms = [sl.smooth("age_years"), sl.linear("glucose")]
        >>> risk = sl.additive_model(sl.datasets.pima(), "diabetic", terms=terms, family="binomial")
        >>> [round(v, 3) for v in risk.slope({"age_years": 45, "glucose": 120}, "glucose")]
        [0.009, 0.005, 0.012]
        """
        numeric = [self.columns[place] for place in self._estimate.columns[0].values()]
        if column not in numeric:
            raise ValueError(
                f"A slope needs a numeric column of some term, and {column!r} is none of "
                f"{listed(list(map(repr, numeric)), 20)}. To compare levels, use contrast."
            )
        x, shape, shift = self._read_given(new, "new", exposure, offset)
        place, errors = (
            self.columns.index(column),
            multiplier(check_fraction(level, "level"), self._band.dof),
        )
        slope, error = mean_slope(self._estimate, self._band, self._family, x, place, shift)
        limits = slope - errors * error, slope + errors * error
        return shaped(slope, shape), shaped(limits[0], shape), shaped(limits[1], shape)

    def plot(self, axes: Sequence[Axes] | None = None, *, level: float | None = 0.95) -> list[Axes]:
        """Draw each term on an axes of its own.

        A curve has its band and partial residuals, a tensor product its contours, a factor each
        level's interval, and random effects a normal quantile plot. The curves share a y axis.
        """
        panels = [term._plot(level) for term in self.terms.values()]
        for panel, term in zip(panels, self.terms.values(), strict=True):
            own = self._terms.terms[term._index]
            panel.title = f"{own.name}, " * (own.level is not None) + f"df = {term.df:.1f}"
            panel.legend = False  # It would cover much of a small panel.
        alike = [
            j for j, own in enumerate(self._terms.terms) if own.is_curve and own.kind.sums_to_one
        ]
        return draw_panels(panels, axes, share_y=alike)

    @progress.reported
    def __str__(self) -> str:
        terms = [["term", "df", "p-value", "non-linear p", "lambda", "concurvity"]]
        notes = []
        for j, term in enumerate(self.terms.values()):
            label, nonlinear = self._term_label(j), term._test.nonlinear_p_value
            overlap = "" if math.isnan(term.concurvity) else f"{term.concurvity:.2f}"
            lams = ", ".join(f"{lam:.4g}" for lam in self._lams[self._terms.penalty_spans[j]])
            terms.append(
                [
                    label,
                    f"{max(term.df, 0):.2f}",
                    p_text(term.p_value),
                    p_text(nonlinear),
                    lams,
                    overlap,
                ]
            )
            if isinstance(term, GroupTerm) and term.sd is not None:
                notes.append(f"  {label}: random effects of s.d. {term.sd:.4g}")
            if j in self._at_cap:
                notes.append(f"  {label}{AT_CAP}")
        if self._has_band and any(term.is_factor for term in self._terms.terms):
            notes.insert(
                0, "  Each level is less the first. The intercept is the mean over all rows."
            )
        rows = [["coefficient", "estimate", "std. error", "p-value"]]
        for name, found in self.coefficients.items() if self._has_band else ():
            rows.append(
                [name, f"{found.estimate:.4g}", f"{found.standard_error:.3g}", p_text(found[2])]
            )
        blocks = [[super().__str__()], aligned(terms), aligned(rows) * (len(rows) > 1), notes]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def _details(self) -> dict[str, str]:
        aic = {} if math.isnan(self.aic) else {"AIC": f"{self.aic:.1f}"}
        explained = f"{self.deviance_explained:.1%} of the deviance"
        return super()._details() | aic | {"explained": explained}
