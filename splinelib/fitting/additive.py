"""Additive models: a sum of terms, for the mean of y or for its link.

Chapter 17. `additive_model` checks the input and builds each term's basis. `selection.laplace`
then fits the model and chooses its λs, and a basis that proves too small is enlarged.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Floats, centre_and_scale
from splinelib.families import Family, check_family, check_noise_suits
from splinelib.families.response import Known, Response, check_known, counted_rows
from splinelib.fitting.model_plan import check_determined, mention, plan_for, with_events_floor
from splinelib.fitting.sampling_weights import design_effect, scaled
from splinelib.fitting.serial import Time, choose_with_rho, find_time, with_knots_for
from splinelib.inference.auto import noise_test
from splinelib.inputs.columns import listed
from splinelib.inputs.table import Table, TableLike, check_model_table
from splinelib.noise.ar1 import AR1
from splinelib.results.additive import AdditiveFit
from splinelib.selection import laplace
from splinelib.selection.basis_size import grow
from splinelib.selection.start import SeparationError
from splinelib.selection.term_size import first_requests, refined
from splinelib.solvers.irls import Likelihood, NoMaximumError, with_expected_information
from splinelib.solvers.least_squares import Penalties
from splinelib.solvers.serial_model import SerialLikelihood
from splinelib.terms.building import Builder, fits_limits
from splinelib.terms.options import check_terms, default_terms, roles_of, with_options
from splinelib.terms.term import Request, Term


@progress.reported
def additive_model(
    X: TableLike,
    y: ArrayLike | str,
    *,
    terms: Sequence[Term] | None = None,
    family: str = "gaussian",
    exposure: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    knots: Any = None,
    period: Any = None,
    weights: ArrayLike | str | None = None,
    lam: Any = None,
    df: Any = None,
    select: bool = False,
    noise: str | AR1 = "auto",
    missing: str = "raise",
) -> AdditiveFit:
    """Fit a generalized additive model: an intercept plus terms, β₀ + f₁ + f₂ + ….

    It minimizes the deviance plus each term's penalty times its λ.
    For Gaussian data the deviance is the weighted RSS. REML chooses together every λ that is not
    given; for the other families, by Laplace's approximation. Time is linear in the number of rows.

    `knots`, `period`, `lam` and `df` are as for :func:`smooth`. Each takes one value for all smooth
    terms, a list with one for each term, or a dict by the terms' names, which are the keys of
    ``fit.terms``. What a term says itself comes first.

    Parameters
    ----------
    X : array_like of shape (n, p), dict of columns, or DataFrame
        Columns without names go by their positions. Time stamps count in days.
    y : array_like of shape (n,), or the name of a column of X
        So may `weights`, `exposure` and `offset` be. Columns so named get no default term.
    terms : list, optional
        Made by :func:`smooth`, :func:`linear`, :func:`factor`, :func:`tensor`,
        :func:`random_effect` and :func:`random_curve`; other columns are then ignored.
        By default text and categoricals are factors, and every other column is smooth; one with
        two values, such as a yes or no, gets a straight term, which fits as a factor does. A model
        has at most 2,000 coefficients, not counting the random effects of its largest grouping.
        Those, times the rest, may be 20 million.
    family : {"gaussian", "poisson", "binomial", "negative_binomial", "gamma", "tweedie", "beta"}
        As for :func:`penalized_spline`: the terms add up to the log, or the log odds, of the mean.
    exposure : array_like, shape (n,), optional
        For counts and amounts: the time, area or population behind each.
    offset : array_like, shape (n,), optional
        A known part of each row's linear predictor, which is added to the terms. A prediction has
        an exposure of 1 and an offset of 0, unless it is given its own.
    select : bool
        Give each smooth term and tensor product one more λ, on the part that its penalty spares.
        REML can then remove the whole term. Not for a term whose df is given.
    noise : {"auto", "classical", "ar1"}, or what :func:`ar1` returns
        With "auto", if Poisson or binomial data vary more or less than their family says, λ and the
        bands allow for it, and a curve by group gets the λ that suits its own group's dispersion.
        Bands allow for the uncertainty in λ, and default knots do not follow correlated noise.
        Bands and tests also allow for a dispersion that changes with the mean, for a Gaussian
        variance that changes with it or with a column, and for correlation along a numeric column:
        within the subjects of a random effect or, unless there are 64 or more random effects,
        across all rows. The order of the rows plays no part.
        "ar1" models correlated Gaussian noise, as in :func:`smoothing_spline`: along a column of
        time stamps that a term uses, or else along whichever numeric column gains most, or the
        order of the rows if that clearly gains more. ``fit.time`` says which. :func:`ar1` names
        the column, and may give each subject a series of its own.
    weights, missing
        As for :func:`smoothing_spline`; with a family, as for :func:`penalized_spline`.

    Returns
    -------
    AdditiveFit

    Examples
    --------
    >>> import splinelib as sl
    >>> wage = sl.datasets.wage()
    >>> X = {"age": wage["age_years"], "year": wage["year"]}
    >>> fit = sl.additive_model(X, wage["wage_kusd"], df={"age": 5, "year": 1})
    >>> round(fit.df, 6), round(fit({"age": 40, "year": 2006}))
    (7.0, 119)
    >>> round(fit.terms["year"](2006, derivative=1), 1)
    1.3
    >>> women = sl.datasets.pima()
    >>> terms = [sl.smooth("age_years"), sl.linear("glucose")]
    >>> risk = sl.additive_model(women, women["diabetic"], terms=terms, family="binomial")
    >>> round(risk({"age_years": 45, "glucose": 150}), 1)
    0.8
    """
    distribution = check_family(family, exposure)
    serial, noise = (noise, "ar1") if isinstance(noise, AR1) else (None, noise)
    check_noise_suits(distribution, noise)
    if not isinstance(select, bool | np.bool_):
        raise TypeError(f"select must be True or False; got {select!r}.")
    specs = [] if terms is None else check_terms(terms)
    roles, extra = roles_of(specs), {"exposure": exposure, "offset": offset}
    if serial:
        roles = replace(
            roles, times=[serial.column], subjects=[serial.by] * (serial.by is not None)
        )
    table, columns = check_model_table(X, "X", y, weights, extra, missing, roles)
    distribution.check_support(table.first)
    known = check_known(table.first, distribution.takes_exposure, **columns)
    options = {"knots": knots, "period": period, "lam": lam, "df": df}
    specs, by_curve = with_options(specs or default_terms(table), table, options, terms is None)

    def pilot(divisor: float) -> AdditiveFit:
        first = _Fitter(
            _with_weights_over(table, divisor), distribution, known, "classical", select, by_curve
        )
        first.fit(first_requests(specs, first.builder))
        return first.result(())

    # Sampling weights are divided by their design effect. With no weights, no pilot is fitted.
    divisor = design_effect(table.first, table.x, known, distribution, noise, pilot)
    fitter = _Fitter(
        _with_weights_over(table, divisor), distribution, known, noise, select, by_curve
    )
    requests = first_requests(specs, fitter.builder)
    if noise == "ar1":
        fitter.fit(requests)
        independent = fitter.result(())
        fitter.time = find_time(independent, serial)
        roomier = [with_knots_for(request, fitter.time, independent) for request in requests]
        requests = roomier if fits_limits(roomier) else requests
    # Fit, and fit again with more default knots for as long as some term has too few.
    _, at_cap = grow(
        requests,
        fitter.fit,
        lambda last, _: refined(last, *fitter.evidence(), noise_test(noise)),
        lambda finer: f"{sum(request.size for request in finer):,} coefficients",
    )
    return fitter.result(at_cap)


def _with_weights_over(table: Table, divisor: float) -> Table:
    first = scaled(table.first, divisor).given_weights
    columns = {name: replace(data, given_weights=first) for name, data in table.columns.items()}
    return replace(table, columns=columns)


class _Fitter:
    """Fits one set of rows on any bases, and keeps the latest fit.

    A `Request` is a term with its knots. `by_curve` holds any lam and df that were given
    for single groups' curves.
    """

    def __init__(
        self,
        table: Table,
        family: Family,
        known: Known,
        noise: str,
        select: bool,
        by_curve: dict[str, Any],
    ) -> None:
        self.table, self.family, self.known, self.select = table, family, known, select
        self.noise, self.by_curve = noise, by_curve
        self.time: Time | None = None
        self._last_log_lams = np.zeros(0)
        rows, self.response = counted_rows(table.first, known)
        self.builder = Builder(table, rows, self.response.weights)
        self.y_centre, self.y_scale = 0.0, 1.0
        if family.is_least_squares:
            y = self.response.y - self.response.at(0.0)  # less any offset
            self.y_centre, self.y_scale = centre_and_scale(y)
            self.response = Response((y - self.y_centre) / self.y_scale, self.response.weights)

    def fit(self, requests: Sequence[Request]) -> None:
        response, family = self.response, self.family
        self.model, self.origins, strips = self.builder.build(requests, self.select)
        model, specs = self.model, [requests[b].spec for b in self.origins]
        plan, self.given_lams = plan_for(self.table, model, specs, self.by_curve)
        likelihood = Likelihood(model.design(self.builder.x, strips=strips), response, family)
        gram, start = likelihood.flat_gram, np.zeros(model.size)
        check_determined(self.table, model, gram, plan, len(response.y))
        if family.is_least_squares:
            rounding = 1e-15 * (model.size + abs(self.y_centre) / self.y_scale)
            information, plan = gram.diagonal, replace(plan, exact=rounding**2 * gram.diagonal[0])
        else:
            start[0] = family.null_eta(response)
            information = gram.diagonal * family.information_per_size(response)
            plan = with_events_floor(plan, model, self.builder.x, likelihood, information)
            plan = replace(plan, allow_quasi=self.noise == "auto")
        self.plan, penalties = plan, Penalties.beside(model.diagonals, information)
        try:
            if self.time is None:
                self.choice = laplace.choose(likelihood, penalties, plan, start, self._guess())
            else:
                self.choice = choose_with_rho(likelihood, plan, start, model.diagonals, self.time)
                likelihood = self.choice.likelihood
        except NoMaximumError as error:
            raise NoMaximumError(self._why_no_maximum(error)) from None
        mode, self.family = self.choice.mode, self.choice.likelihood.family  # with its θ
        self.point = (
            likelihood.evaluate(mode.coefficients) if family.is_least_squares else mode.point
        )
        self._last_log_lams = self.choice.log_lams

    def _guess(self) -> tuple[None, Floats] | None:
        """The last λs, as a penalty on a derivative means the same on more knots."""
        last = self._last_log_lams
        return (None, last) if len(last) == len(self.model.diagonals) else None

    def evidence(self) -> tuple[Floats, dict[int, float]]:
        """What shows whether the knots are too few: each row's score (the slope of its log
        likelihood in η), and the df of each request whose λs were all left to REML."""
        mode, likelihood = self.choice.mode, self.choice.likelihood
        dfs: dict[int, float] = {}
        for b, span, own in zip(
            self.origins, self.model.spans, self.model.penalty_spans, strict=True
        ):
            if own.stop > own.start and self.plan.open[own].all():
                dfs[b] = dfs.get(b, 0.0) + float(mode.solution.edf[span].sum())
        if mode.solution.cost <= self.plan.exact and likelihood.is_quadratic:
            dfs = {}
        return self.point.scores, dfs

    def result(self, at_cap: Sequence[int]) -> AdditiveFit:
        choice, model, open_ = self.choice, self.model, self.plan.open
        solution = with_expected_information(choice.likelihood, choice.mode).solution
        coefficients, edf = choice.mode.coefficients * self.y_scale, solution.edf
        coefficients[0] += self.y_centre
        df, family = float(edf.sum()), choice.likelihood.family
        residual_df = len(self.response.y) - df
        with np.errstate(over="ignore"):
            lams = np.exp(choice.log_lams + np.concatenate([t.log_units for t in model.terms]))
        rss = self.point.value if family.is_least_squares else 0.0
        is_exact = family.is_least_squares and solution.cost <= self.plan.exact
        subject = self.time.subject if self.time else None
        further = None
        if (self.noise == "auto" or subject is not None) and not is_exact:
            further = np.hstack(
                [choice.further_root(open_), choice.subject_root(model, self.builder.x)]
            )
        serial = (
            choice.likelihood.noise if isinstance(choice.likelihood, SerialLikelihood) else None
        )
        return AdditiveFit(
            _title="additive model"
            if family.is_least_squares
            else f"{family.title} additive model",
            _table=self.table,
            intercept=float(coefficients[0]),
            df=df,
            _residual_df=residual_df if residual_df > 1e-9 else 0.0,
            _residual_norm=math.sqrt(rss) * self.y_scale,
            _terms=model,
            _coefficients=coefficients,
            _covariance=solution.covariance,
            _edf=edf,
            _lams=np.where(np.isnan(self.given_lams), lams, self.given_lams),
            _log_lams=choice.log_lams,
            _criteria=tuple("reml" if open_[own].any() else None for own in model.penalty_spans),
            family=family.name,
            noise=self.noise,
            theta=family.theta,
            _exposure=self.known.exposure,
            _offset=self.known.offset,
            _dispersion=choice.dispersion.factor,
            _dispersion_dof=choice.band_dof(self.noise),
            _lam_df=0.0 if is_exact else choice.lam_df(open_),
            _lam_uncertainty=further,
            _at_cap=tuple(j for j, b in enumerate(self.origins) if b in at_cap),
            rho=serial.rho if serial else None,
            time=self.time.name if self.time else None,
            subject=subject,
            _by_rank=bool(serial and serial.by_rank),
            _tie_ratio=serial.tie_ratio if serial else 1.0,
        )

    def _why_no_maximum(self, error: NoMaximumError) -> str:
        if self.family.is_least_squares:
            return "The rows cannot determine the terms. Give a larger lam, or use fewer knots."
        what = self.family.separated
        if not isinstance(error, SeparationError):
            return (
                f"The fit does not converge: terms this flexible separate {what}. To prevent this "
                "separation, give a larger lam or a smaller df."
            )
        sizes = np.array([np.abs(error.drift[span]).max(initial=0) for span in self.model.spans])
        names = [
            mention(self.table, self.model, j)
            for j in np.flatnonzero(sizes > sizes.max() / 100).tolist()
        ]
        return (
            f"The fit does not converge: {listed(names)} separate{'s' * (len(names) == 1)} {what}, "
            f"so {self.family.divergence}. No λ "
            "can cure this separation. If a level has only one outcome, merge it with another or "
            "use random_effect; otherwise it takes more data where the outcomes overlap."
        )
