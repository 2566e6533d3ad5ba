"""The round in the instructors' guide, by its own commands: hand out, grade, mark, grade again."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from assignments import hidden
from tests.jupyterlab import own_settings
from tools import ROOT

pytestmark = pytest.mark.slow

AUTOMATIC = [f"question-{number}" for number in (3, 4, 5, 6)]
WRITTEN = [f"question-{number}" for number in (1, 2, 7)]
# B-splines with the last few tied together, in place of mirrored truncated powers.
ANOTHER_WAY = """
import warnings
from scipy.linalg import null_space

def plateau(x, y, knots, p, at):
    warnings.warn("A warning is no mistake.")
    def basis(points, derivative=0):
        return sl.bspline_basis(points, knots, p, (x.min(), x.max()), derivative)
    flat = null_space(np.vstack([basis([x.max()], order) for order in range(1, p + 1)]))
    return list(basis(at) @ flat @ np.linalg.lstsq(basis(x) @ flat, y)[0])
"""
STUBBORN = """
while True:
    try:
        import time; time.sleep(1)
    except KeyboardInterrupt:
        pass
"""


class Instructor:
    def __init__(self, make_program, folder):
        self.make_program, self.course, self.inbox = (
            make_program,
            folder / "course",
            folder / "in box",
        )
        # The guide activates no environment, so none of its programs may be found by name.
        others = [
            place for place in os.get_exec_path() if Path(place) != Path(sys.executable).parent
        ]
        self.environment = os.environ | own_settings(folder) | {"PATH": os.pathsep.join(others)}
        self.inbox.mkdir()

    def make(self, *arguments):
        """Run a target in this environment, which make must not try to install again."""
        settings = ["INSTALLED=", "GRADER=", f"BIN={Path(sys.executable).parent}"]
        command = [self.make_program, *arguments, *settings, f"COURSE={self.course}"]
        return subprocess.run(
            command, cwd=ROOT, env=self.environment, capture_output=True, text=True
        )

    def grade(self, *arguments):
        done = self.make("grade", "SET=1", "TIMEOUT=15", *arguments)
        assert done.returncode == 0, done.stderr
        with (self.course / "marks" / "set-1.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def feedback(self, student):
        (path,) = (self.course / "feedback" / student / "set-1").glob("*.html")
        return path.read_text(encoding="utf-8")

    def attempt(self, **changes):
        """The hand-out with the model's answers, but for those named, such as answer_3."""
        notebook = self.hand_out()
        model = nbformat.read(ROOT / "assignments" / "set-1.ipynb", 4)
        for cell, solved in zip(notebook.cells, model.cells, strict=True):
            if (role := cell.metadata.get("nbgrader", {})).get("solution"):
                answer = solved.source if cell.cell_type == "code" else "My own words."
                cell.source = changes.get(role.grade_id.replace("-", "_"), answer)
        return notebook

    def hand_out(self):
        return nbformat.read(self.course / "release" / "set-1" / "set-1.ipynb", 4)

    def receive(self, name, notebook):
        (self.inbox / name).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, self.inbox / name)


@pytest.fixture(scope="module")
def instructor(make_program, tmp_path_factory):
    pytest.importorskip("nbgrader", reason="nbgrader is needed: run `make test-slow`")
    instructor = Instructor(make_program, tmp_path_factory.mktemp("round"))
    done = instructor.make("assignments", "SEED=41")
    assert done.returncode == 0, done.stderr
    return instructor


def cell_named(notebook, name):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == name)


@pytest.fixture(scope="module")
def marks(instructor):
    attempt, receive = instructor.attempt, instructor.receive
    receive("right.ipynb", attempt())
    receive("blank.ipynb", instructor.hand_out())

    model = cell_named(attempt(), "answer-5").source
    sticks = cell_named(attempt(), "answer-3").source.replace("** p", "")
    partly = attempt(answer_3=sticks, answer_4="def (", answer_5=model.split("counts")[0] + "1 / 0")
    receive("partly.ipynb", partly)

    # This one came through an editor that drops metadata, and in a folder with a checkpoint.
    other = attempt(answer_3=ANOTHER_WAY)
    for cell in other.cells:
        cell.metadata = {}
    receive("Zoë O'Neil [2]/my set.ipynb", other)
    receive("Zoë O'Neil [2]/.ipynb_checkpoints/my set-checkpoint.ipynb", instructor.hand_out())

    # Letters are sometimes right by chance, so take a year in which they were not.
    keys = (hidden.data(1, seed).key for seed in range(41))
    old = next(key for key in keys if key["report"] != hidden.data(1, 41).key["report"])
    last_year = "\n".join(f"{name} = {value!r}" for name, value in old.items())
    copied = attempt(
        answer_3="def plateau(*given): return np.array([0.5, 2])",
        answer_4="def noise_gain(x, knots, at): return np.ones(len(at))",
        answer_5=last_year,
        answer_6="",
    )
    cell_named(copied, "question-3").source = "6"
    cell_named(copied, "question-4").metadata.tags = ["skip-execution"]
    cell_named(copied, "question-5").metadata.nbgrader.points = 100
    receive("hard-coded.ipynb", copied)

    receive("endless.ipynb", attempt(answer_5=STUBBORN))
    crashing = attempt(answer_6="import os; os._exit(1)")
    crashing.cells.insert(2, new_code_cell("exit()"))
    twin = nbformat.from_dict(cell_named(crashing, "answer-3") | {"id": "twin"})
    crashing.cells.insert(3, twin)
    receive("crashing.ipynb", crashing)

    (instructor.inbox / "corrupt.ipynb").write_text(nbformat.writes(attempt())[:3000])
    (instructor.inbox / "paper.pdf").write_bytes(b"%PDF")
    receive("muddled.ipynb", nbformat.read(instructor.course / "release/set-2/set-2.ipynb", 4))
    for name in ("twice/first.ipynb", "twice/second.ipynb"):
        receive(name, attempt())
    return instructor.grade(f"FROM={instructor.inbox}")


@pytest.mark.parametrize(
    ("student", "due"),
    [
        ("right", [6, 6, 7, 4]),
        ("blank", [0, 0, 0, 0]),
        ("partly", [4, 0, 4, 4]),
        ("Zoë_O_Neil_2", [6, 6, 7, 4]),
        ("hard-coded", [0, 0, 1, 0]),  # for the count of parameters, which never changes
        ("endless", [6, 6, 0, 4]),
        ("crashing", [6, 6, 7, 0]),
    ],
)
def test_each_submission_gets_its_due(marks, student, due):
    assert [float(marks[student][question]) for question in AUTOMATIC] == due
    assert (float(marks[student]["total"]), float(marks[student]["out_of"])) == (sum(due), 40)


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("corrupt", "not a readable"),
        ("paper", "no .ipynb"),
        ("twice", "several notebooks"),
        ("muddled", "is problem set 2"),
    ],
)
def test_what_cannot_be_marked_gets_a_reason_and_no_zero(instructor, marks, student, reason):
    assert marks[student]["total"] == ""
    assert reason in marks[student]["note"]
    assert reason in (instructor.course / "feedback" / student / "set-1" / "note.txt").read_text()


def test_the_table_says_what_needs_a_look(marks):
    assert len(marks) == 11
    assert [marks["right"][column] for column in [*WRITTEN, "to_mark", "note"]] == [
        "",
        "",
        "",
        "3",
        "",
    ]
    assert marks["blank"]["to_mark"] == "0"
    assert "question-1" in marks["Zoë_O_Neil_2"]["note"]
    assert "timed out" in marks["endless"]["note"]


def test_feedback_explains_the_marks_and_gives_no_solution(instructor, marks):
    assert "0 of 2: higher degrees" in instructor.feedback("partly")
    assert "stopped after 15 seconds" in instructor.feedback("endless")
    assert "(not attempted)" in instructor.feedback("blank")
    assert not re.search("mirrored|Rubric|straight_ends", instructor.feedback("blank"))
    assert not list((instructor.course / "feedback").rglob("*.[pj][ys]*"))


def test_marks_by_hand_join_the_total_and_outlast_a_second_submission(instructor, marks):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{instructor.course / 'gradebook.db'}") as gradebook:
        gradebook.find_grade("question-1", "set-1", "set-1", "partly").manual_score = 5.5
        gradebook.find_comment("question-1", "set-1", "set-1", "partly").manual_comment = "Neat."
        gradebook.db.commit()
    untouched = instructor.course / "autograded" / "endless" / "set-1" / "set-1.ipynb"
    written = untouched.stat().st_mtime_ns
    instructor.receive("partly.ipynb", instructor.attempt())
    again = instructor.grade(f"FROM={instructor.inbox}")
    assert (float(again["partly"]["total"]), again["partly"]["to_mark"]) == (23 + 5.5, "2")
    assert "Neat." in instructor.feedback("partly")
    assert again | {"partly": None} == marks | {"partly": None}
    assert untouched.stat().st_mtime_ns == written


def test_handing_out_again_keeps_the_data_the_marks_and_anyones_work(
    instructor, marks, monkeypatch
):
    from tools.marking.course import Course, contents
    from tools.marking.hand_out import hand_out

    monkeypatch.setattr("tools.marking.hand_out.SETS", {"set-1": 1})
    monkeypatch.setattr("assignments.hidden.data", lambda *given: pytest.fail("drawn again"))
    release = instructor.course / "release"
    before, table = contents(release), (instructor.course / "marks" / "set-1.csv").read_bytes()
    (release / "set-1" / "set-1-Copy1.ipynb").write_text("My answers.")
    hand_out(Course(instructor.course), 41)
    assert contents(release) == before
    (kept,) = (instructor.course / "replaced").iterdir()
    assert (kept / "set-1-Copy1.ipynb").read_text() == "My answers."
    instructor.grade()
    assert (instructor.course / "marks" / "set-1.csv").read_bytes() == table


def test_a_hand_out_holds_no_solution_test_or_key(instructor):
    release = instructor.course / "release"
    assert {path.suffix for path in release.rglob("*") if path.is_file()} == {
        ".ipynb",
        ".csv",
        ".md",
    }
    for source in (ROOT / "assignments").glob("*.ipynb"):
        notebook = nbformat.read(release / source.stem / source.name, 4)
        text = "\n".join(cell.source for cell in notebook.cells)
        assert not re.search(r"BEGIN|\| Rubric|Marking scheme|for the marker|import mark", text)
        assert not any(cell.get("outputs") for cell in notebook.cells)
        for cell in nbformat.read(source, 4).cells:
            if cell.metadata.get("nbgrader", {}).get("solution"):
                assert max(cell.source.splitlines(), key=len) not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["assignments"], "Give SEED=NUMBER"),
        (["assignments", "SEED=42"], "was made with SEED=41"),
        (["grade", "SET=2"], "Nobody has handed in set-2"),
        (["grade", "SET=1", "FROM=nowhere"], "is not a folder"),
    ],
)
def test_a_slip_is_refused_plainly(instructor, arguments, message):
    done = instructor.make(*arguments)
    assert done.returncode
    assert message in done.stderr
    assert "Traceback" not in done.stderr
