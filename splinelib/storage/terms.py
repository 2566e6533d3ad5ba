"""How the terms of a model are stored. The schema gives a term's kind as a word, not as a class."""

from splinelib.saving.state import Kind, Parts, dataclass_kind
from splinelib.terms.basis import ConstantBasis, GroupBasis, RawBasis, SplineBasis
from splinelib.terms.factor import CellBasis, Factor, Interaction
from splinelib.terms.linear import Linear
from splinelib.terms.random_curve import RandomCurve, SubjectBasis
from splinelib.terms.random_effect import RandomEffect
from splinelib.terms.smooth import Smooth
from splinelib.terms.tensor import Tensor
from splinelib.terms.term import ModelTerm, Term
from splinelib.terms.varying import Varying, VaryingBasis

TERM_CLASSES: dict[str, type[Term]] = {
    "smooth": Smooth,
    "linear": Linear,
    "factor": Factor,
    "tensor": Tensor,
    "random": RandomEffect,
    "varying": Varying,
    "interaction": Interaction,
    "random curve": RandomCurve,
}
_WORDS = {cls: word for word, cls in TERM_CLASSES.items()}

_REQUEST = "kind columns group knots period order lam df"
_BASIS = "columns margins group codes origin"
_MODEL_TERM = "name kind basis level axes penalties log_units is_selected"


def _request_parts(term: Term) -> Parts:
    return vars(term) | {"kind": _WORDS[type(term)]}


def _request(parts: Parts) -> Term:
    options = {name: value for name, value in parts.items() if name != "kind"}
    return TERM_CLASSES[parts["kind"]](**options)


def _basis(parts: Parts) -> RawBasis:
    if parts["margins"]:
        return SplineBasis(**parts)
    return ConstantBasis(**parts) if parts["group"] is None else GroupBasis(**parts)


def _model_term_parts(term: ModelTerm) -> Parts:
    """A kind from outside the package has no word. It stays a class, which pickle can name."""
    return vars(term) | {"kind": _WORDS.get(term.kind, term.kind), "axes": term.transform}


def _model_term(parts: Parts) -> ModelTerm:
    parts = parts | {"kind": TERM_CLASSES.get(parts["kind"], parts["kind"])}
    return ModelTerm(transform=parts.pop("axes"), **parts)


TERM_SCHEMA = [
    *(Kind("term request", cls, _REQUEST, _request_parts, _request) for cls in _WORDS),
    *(
        Kind("raw basis", cls, _BASIS, vars, _basis)
        for cls in (SplineBasis, GroupBasis, ConstantBasis)
    ),
    dataclass_kind("varying basis", VaryingBasis, _BASIS),
    dataclass_kind("cell basis", CellBasis, f"{_BASIS} places cells"),
    dataclass_kind("subject basis", SubjectBasis, f"{_BASIS} transform"),
    Kind("model term", ModelTerm, _MODEL_TERM, _model_term_parts, _model_term),
]
