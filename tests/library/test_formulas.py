"""bs and ns keep their knots in patsy's and formulaic's formulas."""

import pickle

import formulaic
import numpy as np
import pandas as pd
import patsy
import pytest
from numpy.testing import assert_allclose

import splinelib as sl

X = np.random.default_rng(0).uniform(0, 10, 80)
DATA, NEW = pd.DataFrame({"x": X}), pd.DataFrame({"x": [2.0, 3.0, 4.0, 12.0]})
NAMES = {"sl": sl, "ns": sl.ns, "bs": sl.bs, "wrapped": lambda x: sl.ns(x, df=4)}


def by_patsy(term, data, new):
    fitted = patsy.dmatrix(f"0 + {term}", data, eval_env=patsy.EvalEnvironment([NAMES]))
    return np.asarray(fitted), np.asarray(patsy.dmatrix(fitted.design_info, new))


def by_formulaic(term, data, new):
    fitted = formulaic.model_matrix(f"0 + {term}", data, context=NAMES)
    return np.asarray(fitted), np.asarray(fitted.model_spec.get_model_matrix(new, context=NAMES))


@pytest.mark.parametrize("engine", [by_patsy, by_formulaic])
@pytest.mark.parametrize(
    "term", ["ns(x, df=6)", "ns(x, 3)", "bs(x, df=6, degree=2)", "ns(x, knots=[3, 5])"]
)
def test_new_rows_use_the_fitted_knots(engine, term):
    direct = eval(term, NAMES | {"x": X})
    options = {"degree": 2} if "degree" in term else {}
    at_new = NAMES[term[:2]](NEW.x, knots=direct.knots, boundary=direct.boundary, **options)
    gappy = pd.DataFrame({"x": np.insert(X, 5, np.nan)})
    for data in (DATA, gappy):
        fitted, predicted = engine(term, data, NEW)
        assert_allclose(fitted, direct)
        assert_allclose(predicted, at_new)
    assert_allclose(engine(term, DATA, NEW[:1])[1], at_new[:1])


def test_formulaic_keeps_state_for_a_dotted_name():
    dotted, bare = (by_formulaic(f"{name}(x, df=6)", DATA, NEW)[1] for name in ("sl.ns", "ns"))
    assert_allclose(dotted, bare)


@pytest.mark.parametrize(
    ("engine", "term"),
    [
        (by_patsy, "sl.ns(x, df=6)"),
        (by_formulaic, "sl.bspline_basis(x, [3])"),
        (by_patsy, "sl.bs(x, knots=[5])"),
        (by_formulaic, "wrapped(x)"),
    ],
)
def test_a_formula_that_would_forget_the_knots_is_refused(engine, term):
    with pytest.raises(Exception, match="from splinelib import"):
        engine(term, DATA, NEW)


def test_fixed_knots_need_no_state():
    predicted = by_patsy("sl.ns(x, knots=[5], boundary=[0, 10])", DATA, NEW)[1]
    assert_allclose(predicted, sl.ns(NEW.x, knots=[5], boundary=[0, 10]))


def test_patsy_may_read_the_data_in_chunks():
    environment = patsy.EvalEnvironment([NAMES])
    info = patsy.incr_dbuilder("0 + ns(x, 5)", lambda: iter([DATA[:30], DATA[30:]]), environment)
    assert_allclose(patsy.dmatrix(info, DATA), sl.ns(X, 5))


@pytest.mark.parametrize("term", ["bs(x, df=7)", "bs(x, 5, degree=2)", "bs(x, knots=[2, 3, 5])"])
def test_formulaic_may_not_predict_with_its_own_bs(term):
    fitted = formulaic.model_matrix(term, DATA, context=NAMES)
    spec = pickle.loads(pickle.dumps(fitted.model_spec))
    with pytest.raises(formulaic.errors.FactorEvaluationError, match="Pass context="):
        spec.get_model_matrix(DATA)
    assert_allclose(spec.get_model_matrix(DATA[:3], context={"bs": sl.bs}), fitted[:3])
