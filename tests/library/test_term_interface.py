"""The contract of `Term`, for every kind in the package and for kinds from outside it."""

import pickle
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import splinelib as sl
from splinelib.inputs.table import check_model_table
from splinelib.storage.terms import TERM_CLASSES
from splinelib.terms import building, design
from splinelib.terms.basis import GroupBasis, RawBasis
from splinelib.terms.options import check_terms, roles_of
from splinelib.terms.term import ModelTerm, Term
from splinelib.terms.varying import Varying

pytestmark = pytest.mark.filterwarnings("error")

FREQUENCIES = np.pi * np.arange(1, 10)


@dataclass(frozen=True, eq=False)
class CosineBasis(RawBasis):
    """Dense, no B-splines, and of a width that fills no whole number of strips."""

    means: np.ndarray | float = 0.0
    size_a_group = len(FREQUENCIES)

    def rows(self, x):
        return np.cos(np.outer(x[self.columns[0]], FREQUENCIES)) - self.means


class Cosines(Term):
    """A cosine series on [0, 1], with the penalty λ∫f″²."""

    label = "cosine"

    def size_a_group(self, request):
        return len(FREQUENCIES)

    def lay_out(self, request, model):
        plain = CosineBasis(**request.places).rows(request.rows.x)
        basis = CosineBasis(means=np.average(plain, 0, request.rows.weights), **request.places)
        penalties = FREQUENCIES[None] ** 4 / 2
        return basis, [ModelTerm(self.name, type(self), None, penalties, np.zeros(1))]


class GroupWaveBasis(GroupBasis):
    size_a_group = 3

    @property
    def arguments(self):
        return (*self.columns, self.group)

    def rows(self, x):
        return np.cos(np.outer(x[self.columns[0]], np.pi * np.arange(3)))


class GroupWaves(Term):
    """Three random effects for each group, with one λ for the heights and one for the waves."""

    label = "wave"
    is_random = True

    def size_a_group(self, request):
        return 3

    def lay_out(self, request, model):
        basis = GroupWaveBasis(**request.places)
        penalties = np.array([[1.0, 0, 0], [0, 1, 4]]).repeat(len(request.codes), axis=1)
        return basis, [ModelTerm(self.name, type(self), None, penalties, np.zeros(2))]


class ScaledCosineBasis(CosineBasis):
    @property
    def arguments(self):
        return self.columns[:1]

    def rows(self, x):
        return super().rows(x) * x[self.columns[1]][:, None]

    def partial_residuals(self, x, coefficients, level, residuals):
        values = self.values(x, coefficients, level)
        return (values + residuals) / x[self.columns[1]]


class ScaledCosines(Cosines):
    """A cosine series in its first column, which multiplies its second."""

    def lay_out(self, request, model):
        return ScaledCosineBasis(**request.places), super().lay_out(request, model)[1]


RNG, N = np.random.default_rng(0), 240
TABLE = {"a": RNG.random(N), "b": RNG.random(N), "g": np.arange(N) % 3, "id": np.arange(N) // 20}
TABLE["h"] = np.arange(N) % 2
WEIGHTS, NOISE = RNG.uniform(0.5, 2, N), RNG.normal(0, 0.3, N)
Y = np.cos(2 * np.pi * TABLE["a"]) + TABLE["b"] + RNG.normal(0, 0.5, 12)[TABLE["id"]] + NOISE
EXAMPLES = [
    sl.smooth("a"),
    sl.smooth("a", by="g", order=3),
    sl.smooth("b", period=1),
    sl.linear("a"),
    sl.factor("g"),
    sl.tensor("a", "b"),
    sl.random_effect("id"),
    sl.random_effect("id", slope="b"),
    sl.smooth("a", slope="b"),
    sl.factor("g", by="h"),
    sl.random_curve("a", by="id", knots=1),
    Cosines(("a",)),
    GroupWaves(("a",), "id"),
]
each_example = pytest.mark.parametrize("spec", EXAMPLES, ids=repr)


def requests_for(spec):
    specs = check_terms([spec])
    table = check_model_table(TABLE, "X", Y, WEIGHTS, {}, "raise", roles_of(specs))[0]
    builder = building.Builder(table, slice(None), WEIGHTS)
    return builder, [own.request(builder) for own in specs]


def kinds_below(cls):
    return {kind for child in cls.__subclasses__() for kind in (child, *kinds_below(child))}


def test_every_kind_in_the_package_has_an_example_and_a_stored_name():
    own = {kind for kind in kinds_below(Term) if kind.__module__.startswith("splinelib.")}
    concrete = {kind for kind in own if not kind.__abstractmethods__}
    assert concrete == set(TERM_CLASSES.values())
    assert concrete <= set(map(type, EXAMPLES))


def test_no_module_asks_a_term_for_its_kind():
    asks = re.compile(rf'\.(kind|label) (==|!=|in|not in) \(?"({"|".join(TERM_CLASSES)})"')
    assert asks.search('term.kind in ("smooth", "linear")')
    files = Path(sl.__file__).parent.rglob("*.py")
    assert [path.name for path in files if asks.search(path.read_text("utf-8"))] == []


@each_example
def test_a_term_is_as_large_as_it_says_and_has_proper_penalties(spec):
    builder, requests = requests_for(spec)
    basis, terms = spec.lay_out(requests[-1], [request.spec for request in requests])
    assert 0 < sum(term.size for term in terms) <= requests[-1].size
    for term in terms:
        raw_size = basis.size if term.level is None else basis.size_a_group
        transform = np.eye(raw_size) if term.transform is None else term.transform
        assert term.kind is type(spec) and transform.shape == (raw_size, term.size)
        assert (term.penalties >= 0).all() and term.penalties.any(axis=1).all()
        assert len(term.log_units) == len(term.penalties)
        assert not (spec.is_random and term.null_space.any())
    assert basis.rows(builder.x).shape == (N, basis.size_a_group)
    if spec.sums_to_one:
        assert_allclose(basis.rows(builder.x).sum(axis=1), 1)


@each_example
def test_the_design_gives_the_values_and_is_identifiable(spec):
    builder, requests = requests_for(spec)
    model = builder.build(requests)[0]
    X = model.design(builder.x).shared_matrix
    coefficients = np.random.default_rng(1).normal(size=model.size)
    assert_allclose(X[:, 0], 1)
    for j, (term, span) in enumerate(zip(model.terms, model.spans, strict=True)):
        values = model.values(j, builder.x, coefficients)
        assert_allclose(values, X[:, span] @ coefficients[span], atol=1e-10)
        if not term.is_random and term.level is None and type(spec) is not Varying:
            assert np.average(values, weights=WEIGHTS) == pytest.approx(0, abs=1e-10)
    unpenalized = X[:, ~model.diagonals.any(axis=0)]
    assert np.linalg.matrix_rank(unpenalized) == unpenalized.shape[1]


@each_example
def test_finer_knots_are_more_knots_over_the_same_range(spec):
    request = requests_for(spec)[1][-1]
    finer, is_at_cap = spec.finer_breaks(request)
    assert not is_at_cap
    for old, new in zip(request.breaks, finer, strict=True):
        assert (len(new) > len(old) or spec.is_random) and (new[0], new[-1]) == (old[0], old[-1])


@each_example
def test_a_term_is_fitted_banded_tested_drawn_and_pickled(spec):
    fit = sl.additive_model(TABLE, Y, terms=[spec], weights=WEIGHTS)
    low, high = fit.interval(TABLE)
    assert (low < fit.fitted).all() and (fit.fitted < high).all()
    assert 1 + sum(term.df for term in fit.terms.values()) == pytest.approx(fit.df)
    for name, term in fit.terms.items():
        assert 0 <= term.p_value <= 1 and name in str(fit)
        assert "df" in str(term) and term._plot(0.95).marks
        assert pickle.loads(pickle.dumps(term)).df == term.df
    assert str(fit.check())
    assert_allclose(pickle.loads(pickle.dumps(fit)).interval(TABLE), (low, high))
    assert repr(pickle.loads(pickle.dumps(spec))) == repr(spec)


@pytest.mark.parametrize("dense_up_to", [0, np.inf])
def test_a_term_from_outside_gives_the_ridge_regression_that_it_stands_for(
    monkeypatch, dense_up_to
):
    monkeypatch.setattr(design, "_DENSE_UP_TO", dense_up_to)
    terms = [Cosines(("a",), lam=1e-3), sl.linear("b")]
    fit = sl.additive_model(TABLE, Y, terms=terms, noise="classical")
    cosines = np.cos(np.outer(TABLE["a"], FREQUENCIES))
    X = np.column_stack([cosines - cosines.mean(axis=0), np.ones(N), TABLE["b"]])
    V = np.linalg.inv(X.T @ X + np.diag([*1e-3 * FREQUENCIES**4 / 2, 0, 0]))
    beta, own = V @ X.T @ Y, slice(len(FREQUENCIES))
    assert_allclose(fit.fitted, X @ beta, atol=1e-9)
    assert_allclose(fit.terms["a"](TABLE), X[:, own] @ beta[own], atol=1e-9)
    variances = np.diag(X[:, own] @ V[own, own] @ X[:, own].T)
    assert_allclose(fit.terms["a"].standard_error(TABLE), fit.sigma * np.sqrt(variances))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_term_from_outside_is_found_where_it_matters_and_only_there(family):
    signal = 2 * np.cos(2 * np.pi * TABLE["a"])
    y = signal + 4 * NOISE if family == "gaussian" else signal + 4 * NOISE > 0
    fit = sl.additive_model(TABLE, y, terms=[Cosines(("a",)), Cosines(("b",))], family=family)
    assert fit.terms["a"].p_value < 0.001 and fit.terms["b"].p_value > 0.05


def test_a_term_may_be_called_on_fewer_columns_than_it_reads():
    table = {"a": TABLE["a"], "scale": 1 + TABLE["b"]}
    wave = np.cos(2 * np.pi * table["a"])
    y = table["scale"] * wave + NOISE / 100
    term = sl.additive_model(table, y, terms=[ScaledCosines(("a", "scale"))]).terms["a:scale"]
    assert term.columns == ("a",)
    assert_allclose([term(table), term.y], [wave, wave], atol=4 * NOISE.std() / 100)


def test_several_random_effects_of_one_term_give_the_same_fit_in_blocks(monkeypatch):
    def answers():
        waves = GroupWaves(("a",), "id", lam=2.0)
        fit = sl.additive_model(TABLE, Y, terms=[sl.linear("b"), waves], noise="classical")
        new = {"a": [0.1, 0.5, 0.0], "b": 0.4, "id": [0, 5, 99]}
        return fit, np.vstack([fit.interval(new), fit.interval(new, kind="prediction")])

    dense, expected = answers()
    monkeypatch.setattr(building, "_BLOCKED_FROM", 0)
    blocked, found = answers()
    assert blocked._terms.blocked and not dense._terms.blocked
    assert_allclose(found, expected, atol=1e-9)
    assert blocked.terms["a"].p_value < 0.001
    unseen = [np.array([{"a": 0.0, "b": 0.4, "id": 99.0}[name]]) for name in blocked.columns]
    assert_allclose((blocked._new_level_sd(unseen) / blocked._scale) ** 2, (1 + 1 + 1 / 4) / 2)
