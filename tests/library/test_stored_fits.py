"""Results stored in every format still open, whole; and today's are stored as plain state."""

import copy
import json
import pickle
import pickletools
import runpy
import subprocess
import sys
import zipfile
from dataclasses import make_dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import splinelib as sl
from splinelib.saving.state import dataclass_kind, to_state
from splinelib.storage.schema import SCHEMA

EXAMPLES = runpy.run_path(str(Path(__file__).with_name("stored_examples.py")))
FOLDER, answers = EXAMPLES["FOLDER"], EXAMPLES["answers"]
STORED = {
    f"{path.stem}: {name}": entry
    for path in sorted(FOLDER.glob("*-every-kind.pickle"))
    for name, entry in pickle.loads(path.read_bytes()).items()
}


BAND_QUESTIONS = {
    *("interval", "narrow interval", "slope's interval", "standard error", "terms"),
    *("best fit", "regressor's band"),
}


def has_automatic_band(result):
    holders = (getattr(result, name, result) for name in ("_model", "fit", "spline_"))
    return any(getattr(holder, "noise", None) == "auto" for holder in (result, *holders))


def without_automatic_band(result, expected):
    """A default band follows today's rule. All else stays as it was stored."""
    skipped = BAND_QUESTIONS if has_automatic_band(result) else set()
    return {question: answer for question, answer in expected.items() if question not in skipped}


def assert_answers(result, at, expected):
    found = answers(result, at)
    assert found.keys() >= expected.keys()
    for question, answer in expected.items():
        if np.asarray(answer).dtype.kind == "f":
            # Rounding differs between machines, and is relative to the largest of the values.
            largest = np.abs(np.nan_to_num(answer, posinf=0, neginf=0)).max(initial=0)
            assert_allclose(
                found[question], answer, 1e-7, 1e-10 * largest + 1e-14, err_msg=question
            )
        else:
            assert_array_equal(found[question], answer, err_msg=question)


@pytest.fixture(scope="module")
def current():
    return (
        EXAMPLES["examples"]()
        | EXAMPLES["examples_since_format_2"]()
        | EXAMPLES["examples_since_format_3"]()
    )


@pytest.mark.parametrize("name", STORED)
def test_stored_results_give_the_answers_that_they_gave(name):
    pickled, at, expected = STORED[name]
    result = pickle.loads(pickled)
    assert str(result)
    assert answers(result, at).keys() >= expected.keys()
    expected = without_automatic_band(result, expected)
    assert_answers(result, at, expected)
    assert_answers(pickle.loads(pickle.dumps(result)), at, expected)


def test_the_first_stored_fits_open():
    stored = pickle.loads((FOLDER / "format-1.pickle").read_bytes())
    assert len(stored) == 13
    for pickled, at, expected in stored.values():
        assert_answers(pickle.loads(pickled), at, expected)


def test_an_old_pickle_opens_before_splinelib_is_imported():
    pickled, at, expected = STORED["format-1-every-kind: hazard"]
    code = "import pickle, sys; print(type(pickle.load(sys.stdin.buffer)).__name__)"
    done = subprocess.run([sys.executable, "-c", code], input=pickled, capture_output=True)
    assert done.stdout.strip() == b"HazardFit", done.stderr


def test_an_old_model_gains_the_new_answers():
    old = pickle.loads(STORED["format-1-every-kind: additive"][0])
    points = np.column_stack([term.x for term in old.terms.values()])
    new = sl.additive_model(points, old.y, knots=4, lam=list(old.lam), noise="classical")
    for name, term in old.terms.items():
        assert term.p_value == pytest.approx(new.terms[name].p_value, abs=1e-3)
    assert old.aic == pytest.approx(new.aic)


def test_an_old_term_without_its_model_says_why_it_has_no_checks():
    with pytest.raises(ValueError, match="without its model"):
        pickle.loads(STORED["format-1-every-kind: term"][0]).check()


def test_importing_makes_no_old_module():
    code = (
        "import sys, splinelib; print([name for name, module in sys.modules.items()"
        " if name.startswith('splinelib') and not hasattr(module, '__file__')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"[]"


def test_the_schema_is_that_of_the_files_that_users_have():
    stated = {kind.name: set(kind.parts.split()) for kind in SCHEMA}
    found, older = parts_in("format-3.spline"), parts_in("format-2.spline")
    assert stated.keys() - found.keys() == {"pointwise posterior", "basis matrix", "term request"}
    assert {name: stated[name] for name in found} == found
    assert all(parts <= stated[name] for name, parts in older.items())


def parts_in(file):
    found = {}

    def note(entry):
        if entry.keys() == {"kind", "fields"}:
            found[entry["kind"]] = set(entry["fields"])
        return entry

    with zipfile.ZipFile(FOLDER / file) as archive:
        json.loads(archive.read("state.json"), object_hook=note)
    return found


def test_a_field_may_be_renamed_but_not_left_out_of_the_schema():
    Line = make_dataclass("Line", ["_slope", "intercept"])
    kind = dataclass_kind("line", Line, "slope level", renamed={"level": "intercept"})
    assert kind.take_apart(Line(2, 3)) == {"slope": 2, "level": 3}
    assert kind.build({"slope": 2, "level": 3}) == Line(2, 3)
    with pytest.raises(TypeError, match="'intercept', 'level'"):
        dataclass_kind("line", Line, "slope level")


@pytest.mark.parametrize("stem", ["format-2", "format-3"])
def test_a_saved_file_opens(stem):
    results = sl.load(FOLDER / f"{stem}.spline")
    assert len(results) > 30
    for name, result in results.items():
        _, at, expected = STORED[f"{stem}-every-kind: {name}"]
        assert_answers(result, at, without_automatic_band(result, expected))


def test_every_kind_survives_a_file_and_a_copy(current, tmp_path):
    for result, at in current.values():
        expected = answers(result, at)
        assert_answers(copy.deepcopy(result), at, expected)
        if hasattr(result, "save"):
            result.save(tmp_path / "fit")
            assert type(sl.load(tmp_path / "fit")) is type(result)
            assert_answers(sl.load(tmp_path / "fit"), at, expected)
    assert [path.name for path in tmp_path.iterdir()] == ["fit"]


def test_the_examples_hold_every_stored_class(current):
    text = str(to_state([result for result, _ in current.values()]))
    absent = {kind.name for kind in SCHEMA if f"'kind': '{kind.name}'" not in text}
    assert absent == {"pointwise posterior"}  # Only format 1 gives one.


def test_a_pickle_names_no_private_path(current):
    pickled = pickle.dumps([result for result, _ in current.values()], protocol=2)
    names = {name for code, name, _ in pickletools.genops(pickled) if code.name == "GLOBAL"}
    ours = {name for name in names if name.startswith("splinelib")}
    assert ours == {"splinelib.storage restore", "splinelib.sklearn SmoothingSplineRegressor"}


@pytest.fixture
def saved(tmp_path):
    sl.smoothing_spline(*sl.datasets.motorcycle().values(), noise="classical").save(tmp_path / "f")
    return tmp_path / "f"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_damage_is_refused_or_harmless(saved):
    whole, rng, expected = saved.read_bytes(), np.random.default_rng(0), sl.load(saved)(20)
    for place in rng.integers(len(whole), size=100).tolist():
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :],
        ):
            saved.write_bytes(damaged)
            try:
                assert sl.load(saved)(20) == expected
            except ValueError as error:
                assert "is damaged" in str(error)


def test_a_newer_format_is_refused(saved):
    newer = json.dumps({"splinelib format": 4, "value": {"kind": "new", "fields": {}}})
    rewrite(saved, lambda members: members.update({"state.json": newer}))
    with pytest.raises(ValueError, match="format 4 by a newer splinelib"):
        sl.load(saved)


def test_load_unpickles_nothing(saved, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    rewrite(
        saved, lambda members: members.update({"0.npy": (tmp_path / "objects.npy").read_bytes()})
    )
    with pytest.raises(ValueError, match="allow_pickle=False"):
        sl.load(saved)
    with pytest.raises(ValueError, match="opens with pickle.load"):
        sl.load(FOLDER / "format-1.pickle")


def test_a_failed_save_keeps_the_old_file(saved):
    before, x = saved.read_bytes(), np.arange(9.0)
    fit = sl.additive_model({frozenset("a"): x}, x**2)
    with pytest.raises(TypeError, match="cannot be saved without pickle"):
        fit.save(saved)
    assert saved.read_bytes() == before
    assert pickle.loads(pickle.dumps(fit)).columns == fit.columns
