"""scikit-learn estimators. They need the ``sklearn`` extra, and ``import splinelib`` omits them."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    OneToOneFeatureMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils import check_array, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from splinelib.arrays import Array, Floats
from splinelib.bases.matrices import ns
from splinelib.fitting.additive import additive_model
from splinelib.fitting.model_plan import CollinearError
from splinelib.fitting.smoothing import smoothing_spline
from splinelib.inputs.columns import MissingError, as_array, check_same_order, complete
from splinelib.inputs.data import check_rows
from splinelib.inputs.levels import Levels, holds_labels
from splinelib.inputs.options import check_count
from splinelib.inputs.table import columns_of
from splinelib.results.additive import AdditiveFit
from splinelib.solvers.irls import NoMaximumError
from splinelib.terms.aliasing import estimable_columns
from splinelib.terms.random_effect import random_effect
from splinelib.terms.smooth import smooth
from splinelib.terms.term import Term

__all__ = [
    "AdditiveClassifier",
    "AdditiveRegressor",
    "NaturalSplineTransformer",
    "SmoothingSplineRegressor",
]


@contextlib.contextmanager
def _advising_imputers() -> Iterator[None]:
    """An estimator cannot drop rows, so its remedy for missing values differs."""
    try:
        yield
    except MissingError as error:
        raise ValueError(
            f"{error.args[0]}; remove the rows with NaN or None first, or fill them in with an "
            "imputer such as sklearn.impute.SimpleImputer."
        ) from None


def _features(estimator: Any, X: Any, fitting: bool) -> dict[Hashable, Any]:
    """The columns of X, by name if they have names. A DataFrame's keep their own types."""
    if not fitting:
        check_is_fitted(estimator)
    if not hasattr(X, "columns"):
        unmasked = as_array(X, "X") if np.ma.isMaskedArray(X) else X
        dtype: Any = "numeric"
        if get_tags(estimator).input_tags.categorical and _holds_text(unmasked):
            dtype = object
        X = check_array(unmasked, dtype=dtype, ensure_min_samples=1 + fitting, estimator=estimator)
    validate_data(estimator, X, reset=fitting, skip_check_array=True)
    names = getattr(estimator, "feature_names_in_", range(X.shape[1]))
    return dict(zip(names, columns_of(X, "X")[0].values(), strict=True))


def _holds_text(X: Any) -> bool:
    if issparse(X):
        return False
    rows = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    return rows.dtype.kind in "OUS" and any(isinstance(item, str | bytes) for item in rows.flat)


def _target(X: Any, y: Any, sample_weight: Any, dtype: str | None) -> Array:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    check_same_order({"X": X, "y": y, "sample_weight": sample_weight})
    if np.ma.is_masked(y):
        complete(y, "y")
    y = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
    check_consistent_length(X, y)
    return np.asarray(y)


class SmoothingSplineRegressor(RegressorMixin, BaseEstimator):
    """:func:`splinelib.smoothing_spline` for pipelines and grid searches.

    Parameters
    ----------
    lam, df, criterion, blocks
        As for :func:`splinelib.smoothing_spline`. A criterion reads `sample_weight` as each row's
        precision, so a doubled weight equals a repeated row only when `lam` or `df` is given.
    column : int or str, optional
        The position or name of the column of X to use. By default X must have just one.

    Attributes
    ----------
    spline_ : SmoothingFit
        The fitted spline, with its derivatives and intervals.
    lam_, df_ : float

    Examples
    --------
    >>> from splinelib.sklearn import SmoothingSplineRegressor
    >>> model = SmoothingSplineRegressor(df=2).fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[10]]).round(6)
    array([21.])
    """

    def __init__(
        self,
        lam: float | None = None,
        df: float | None = None,
        criterion: str = "reml",
        blocks: int = 10,
        column: int | str | None = None,
    ) -> None:
        self.lam = lam
        self.df = df
        self.criterion = criterion
        self.blocks = blocks
        self.column = column

    @_advising_imputers()
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, 1) and y of shape (n,)."""
        self.spline_ = smoothing_spline(
            self._feature(X, fitting=True),
            _target(X, y, sample_weight, "numeric"),
            weights=sample_weight,
            lam=self.lam,
            df=self.df,
            criterion=self.criterion,
            blocks=self.blocks,
        )
        self.lam_, self.df_ = self.spline_.lam, self.spline_.df
        return self

    @_advising_imputers()
    def predict(self, X: ArrayLike) -> Floats:
        """The curve at each row of X."""
        x = self._feature(X, fitting=False)
        return np.asarray(self.spline_(x))

    def _feature(self, X: ArrayLike, fitting: bool) -> Any:
        columns = _features(self, X, fitting)
        if self.column is None and len(columns) > 1:
            raise ValueError(
                f"X has {len(columns)} features, but a smoothing spline takes one. "
                "Choose it with column=, or use AdditiveRegressor."
            )
        if not isinstance(self.column, str):
            position = check_count(self.column or 0, "column", 0, len(columns) - 1)
            return list(columns.values())[position]
        if self.column not in columns:
            raise ValueError(f"column is {self.column!r}, but X has the columns {list(columns)}.")
        return columns[self.column]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # The common checks hide the signal in other columns.
        return tags


def _fit_additive(
    estimator: Any, columns: dict[Hashable, Any], y: Floats, weights: Any, **options: Any
) -> AdditiveFit:
    options |= {name: getattr(estimator, name) for name in ("knots", "lam", "df", "select")}
    if estimator.terms is not None:
        return additive_model(columns, y, terms=estimator.terms, weights=weights, **options)
    # A fold of a cross-validation, or a one-hot encoding, may hold columns that add nothing.
    used = estimable_columns(columns, y, weights)
    for name, option in options.items():
        if isinstance(option, list | tuple) and len(option) == len(columns):
            option = dict(zip(columns, option, strict=True))
        if isinstance(option, dict):
            options[name] = {k: v for k, v in option.items() if k in used or k not in columns}
    columns = {name: columns[name] for name in used}
    try:
        return additive_model(columns, y, weights=weights, **options)
    except (CollinearError, NoMaximumError):
        # A rare level may have one outcome, or the same rows as another. A penalty cures both.
        factors = [name for name in used if holds_labels(columns[name], "X", False)]
        if not factors:
            raise
        terms = [random_effect(name) if name in factors else smooth(name) for name in used]
        return additive_model(columns, y, terms=terms, weights=weights, **options)


def _linear_predictor(model: AdditiveFit, columns: dict[Hashable, Any]) -> Floats:
    """A level that the fit has not seen, as in a fold, gets the average over those that it has."""
    table = model._table
    labelled = {name for name, data in table.columns.items() if isinstance(data.axis, Levels)}
    factors = labelled.union(table.factors).difference(table.optional)
    x = replace(table, factors=(), optional=(*table.optional, *factors)).read(columns, "X")[0]
    unseen = {}
    for j, (name, data) in enumerate(table.columns.items()):
        if name in factors and (rows := ~np.isin(x[j], data.x)).any():
            unseen[j], x[j] = rows, np.where(rows, data.x[0], x[j])
            warnings.warn(
                f"X[{name!r}] has a missing or new level in {rows.sum()} of its rows, which get "
                "the average over the fitted levels.",
                stacklevel=2,
            )
    first = model._linear_predictor(x)
    eta = first.copy()
    for j, rows in unseen.items():  # Each factor is averaged on its own.
        levels, place = np.unique(table.x[j], return_inverse=True)
        shares = np.bincount(place, model.weights) / model.weights.sum()
        at = [column[rows] for column in x]
        for level, share in zip(levels, shares, strict=True):
            at[j][:] = level
            eta[rows] += share * (model._linear_predictor(at) - first[rows])
    return eta


class _TakesLabels(BaseEstimator):
    select = False  # for estimators that were pickled without it

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


class AdditiveRegressor(RegressorMixin, _TakesLabels):
    """:func:`splinelib.additive_model` for pipelines and grid searches.

    Without `terms`, each numeric feature gets a smooth curve, and each text or categorical one a
    factor. A feature that is constant, or a linear function of earlier ones, is left out. If the
    rows cannot determine the factors, as when a rare level has no events, those become random
    effects. A level that was not fitted is predicted as the average of those that were.

    Parameters
    ----------
    terms, knots, lam, df, family, select
        As for :func:`splinelib.additive_model`. Columns without names go by their positions.

    Attributes
    ----------
    model_ : AdditiveFit
        The fitted model, with its terms, tests and intervals.

    Examples
    --------
    >>> from splinelib.sklearn import AdditiveRegressor
    >>> X = [[0, 1], [1, 0], [2, 2], [3, 0], [4, 1]]
    >>> AdditiveRegressor().fit(X, [2, 1, 6, 3, 6]).predict([[5, 5]]).round(6)
    array([15.])
    """

    def __init__(
        self,
        terms: Sequence[Term] | None = None,
        *,
        knots: Any = None,
        lam: Any = None,
        df: Any = None,
        family: str = "gaussian",
        select: bool = False,
    ) -> None:
        self.terms = terms
        self.knots = knots
        self.lam = lam
        self.df = df
        self.family = family
        self.select = select

    @_advising_imputers()
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, p) and y of shape (n,)."""
        columns = _features(self, X, fitting=True)
        target = _target(X, y, sample_weight, "numeric")
        self.model_ = _fit_additive(self, columns, target, sample_weight, family=self.family)
        return self

    @_advising_imputers()
    def predict(self, X: ArrayLike) -> Floats:
        """The fitted mean at each row of X."""
        columns = _features(self, X, fitting=False)
        return self.model_._mean(_linear_predictor(self.model_, columns))


class AdditiveClassifier(ClassifierMixin, _TakesLabels):
    """A logistic :func:`splinelib.additive_model`; with more than two classes, one for each.

    Features are treated as by :class:`AdditiveRegressor`. If they separate a class perfectly its
    log odds have no finite estimate. Half a row of each outcome for each feature is then
    spread over the rows, which keeps the probabilities away from 0 and 1.

    Parameters
    ----------
    terms, knots, lam, df, select
        As for :func:`splinelib.additive_model`.

    Attributes
    ----------
    classes_ : ndarray
    models_ : list of AdditiveFit
        The model of the second class if there are two; else of each class against the rest.
    separated_ : list of bool
        For each model, whether its classes were separated.

    Examples
    --------
    >>> from splinelib.sklearn import AdditiveClassifier
    >>> X, y = [[0], [1], [2], [3], [4], [5]], ["no", "no", "yes", "no", "yes", "yes"]
    >>> AdditiveClassifier().fit(X, y).predict([[0], [5]]).tolist()
    ['no', 'yes']
    """

    def __init__(
        self,
        terms: Sequence[Term] | None = None,
        *,
        knots: Any = None,
        lam: Any = None,
        df: Any = None,
        select: bool = False,
    ) -> None:
        self.terms = terms
        self.knots = knots
        self.lam = lam
        self.df = df
        self.select = select

    @_advising_imputers()
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, p) and the labels y. Weights are as for `additive_model`."""
        columns = _features(self, X, fitting=True)
        labels = _target(X, y, sample_weight, None)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if sample_weight is not None:
            counted = check_rows({"y": np.zeros(len(labels)), "weights": sample_weight}, "raise")[0]
            if not counted["weights"].any():
                raise ValueError("sample_weight is zero in every row; give data to fit.")
            self.classes_ = np.unique(labels[counted["weights"] > 0])
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class, {self.classes_[0]!r}; a classifier needs two.")
        self.models_, self.separated_ = [], []
        for label in self.classes_[len(self.classes_) == 2 :]:
            outcome, separated = 1.0 * (labels == label), False
            try:
                model = _fit_additive(self, columns, outcome, sample_weight, family="binomial")
            except NoMaximumError:
                model, separated = self._fit_separated(columns, outcome, sample_weight), True
            self.models_.append(model)
            self.separated_.append(separated)
        return self

    def _fit_separated(
        self, columns: dict[Hashable, Any], outcome: Floats, sample_weight: ArrayLike | None
    ) -> AdditiveFit:
        weights = np.ones(len(outcome)) if sample_weight is None else np.ravel(sample_weight)
        if (weights % 1).any():  # They count no rows, so let them add up to the effective number.
            weights = weights / np.average(weights, weights=weights)
        added = len(columns) / weights.sum()
        shares = (outcome + added / 2) / (1 + added)
        return _fit_additive(self, columns, shares, weights, family="binomial", noise="classical")

    @_advising_imputers()
    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of the second class if there are two; else of each class."""
        columns = _features(self, X, fitting=False)
        log_odds = np.column_stack([_linear_predictor(model, columns) for model in self.models_])
        return log_odds[:, 0] if len(self.models_) == 1 else log_odds

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`. Each row sums to 1."""
        log_odds = self.decision_function(X)
        if log_odds.ndim == 1:
            log_odds = np.column_stack([-log_odds, log_odds])
        logs = -np.logaddexp(0, -log_odds)
        return np.asarray(np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)))

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest class at each row of X."""
        log_odds = self.decision_function(X)
        return self.classes_[1 * (log_odds > 0) if log_odds.ndim == 1 else log_odds.argmax(axis=1)]


class NaturalSplineTransformer(TransformerMixin, BaseEstimator):
    """Replace each feature by the columns of :func:`splinelib.ns`, which are straight beyond the
    data. They leave out the constant, so the model that follows needs an intercept.

    Parameters
    ----------
    df : int
        The number of columns for each feature, with knots at its quantiles. A feature with only k
        distinct values gets k - 1 at most, and a constant one gets a column of zeros.

    Attributes
    ----------
    knots_, boundaries_ : list of ndarray
        The interior knots and the two boundary knots of each feature.

    Examples
    --------
    >>> from splinelib.sklearn import NaturalSplineTransformer
    >>> splines = NaturalSplineTransformer(df=2).fit([[0, 0], [1, 1], [2, 0], [3, 1]])
    >>> splines.get_feature_names_out(["age", "smoker"]).tolist()
    ['age_ns_1', 'age_ns_2', 'smoker_ns_1']
    """

    def __init__(self, df: int = 4) -> None:
        self.df = df

    @_advising_imputers()
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Place the knots for X of shape (n, p)."""
        df = check_count(self.df, "df", 1)
        self.knots_, self.boundaries_ = [], []
        for name, column in _features(self, X, fitting=True).items():
            values = complete(column, f"X[{name!r}]")
            distinct = np.unique(values)
            count = min(df, len(distinct) - 1)
            self.knots_.append(ns(values, count).knots if count else distinct[:0])
            self.boundaries_.append(distinct[[0, -1]])
        return self

    @_advising_imputers()
    def transform(self, X: ArrayLike) -> Floats:
        """The columns for each feature in turn."""
        columns, blocks = _features(self, X, fitting=False), []
        for name, knots, ends in zip(columns, self.knots_, self.boundaries_, strict=True):
            values = complete(columns[name], f"X[{name!r}]")
            varied = ends[0] < ends[1]
            blocks.append(
                ns(values, knots=knots, boundary=ends) if varied else np.zeros(len(values))
            )
        return np.asarray(np.column_stack(blocks))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Names such as ``age_ns_1``."""
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        counts = [len(knots) + 1 for knots in self.knots_]
        return np.array(
            [f"{name}_ns_{k + 1}" for name, n in zip(names, counts, strict=True) for k in range(n)],
            dtype=object,
        )
