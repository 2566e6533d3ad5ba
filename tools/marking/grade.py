"""Grade one problem set, and write its table of marks and each student's feedback."""

import csv
import json
import os
import shutil
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade, setenv

from tools.marking.course import Course, Refusal, contents
from tools.marking.execute import ExecuteAroundFaults
from tools.marking.submissions import NOTE, collect

Row = dict[str, str | float]


def grade(course: Course, name: str, inbox: Path | None, timeout: int) -> Path:
    """Take in the `inbox`, if any, and report on everyone who has handed in this set so far."""
    if not course.notebook("release", name).exists():
        raise Refusal(f"{course.root} has no hand-out for {name}. Run `make assignments` first.")
    if inbox:
        collect(course, name, inbox)
    students = sorted(path.parent.name for path in course.root.glob(f"submitted/*/{name}"))
    if not students:
        raise Refusal(f"Nobody has handed in {name}. Give the folder of notebooks as FROM=FOLDER.")
    rows = []
    for student in students:
        rows.append(row := _grade_student(course, name, student, timeout))
        marks = f"{row['total']:g} of {row['out_of']:g}." if "total" in row else ""
        waiting = f"Written answers to mark: {row['to_mark']}." if row.get("to_mark") else ""
        print(f"{student}:", *filter(None, [marks, waiting, row["note"]]), flush=True)
    return _write_table(course, name, rows)


def _grade_student(course: Course, name: str, student: str, timeout: int) -> Row:
    note = (course.folder("submitted", name, student) / NOTE).read_text(encoding="utf-8")
    if course.notebook("submitted", name, student).exists():
        try:
            _autograde(course, name, student, timeout)
            course.run(GenerateFeedback, name, student)
        except NbGraderException:
            note = "Not marked: nbgrader could not process this notebook. See nbgrader.log."
        else:
            note = " ".join(filter(None, [note, _stopped_cells(course, name, student)]))
            return {"student": student, **_marks(course, name, student), "note": note}
    feedback = course.folder("feedback", name, student)
    shutil.rmtree(feedback, ignore_errors=True)
    feedback.mkdir(parents=True)
    (feedback / NOTE).write_text(note, encoding="utf-8")
    return {"student": student, "note": note}


def _autograde(course: Course, name: str, student: str, timeout: int) -> None:
    """Run the notebook, unless it has been run with these very tests and this time limit."""
    solutions = course.folder("solutions", name)
    inputs = [course.folder("submitted", name, student), course.folder("source", name)]
    state = json.dumps([timeout, *map(contents, [*inputs, solutions / "hidden"])])
    record = course.folder("autograded", name, student) / ".graded"
    if record.exists() and record.read_text() == state:
        return
    steps = [
        ExecuteAroundFaults if step is Execute else step
        for step in Autograde.autograde_preprocessors.default()
    ]
    search_path = os.pathsep.join(filter(None, [str(solutions), os.environ.get("PYTHONPATH")]))
    with setenv(PYTHONPATH=search_path):
        options = {"Autograde": {"autograde_preprocessors": steps}, "Execute": {"timeout": timeout}}
        course.run(Autograde, name, student, **options)
    record.write_text(state)


def _stopped_cells(course: Course, name: str, student: str) -> str:
    notebook = nbformat.read(course.notebook("autograded", name, student), as_version=4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    count = sum(output.get("ename") == "NotRun" for output in outputs)
    return f"Cells that timed out, stopped Python or gave no mark: {count}." if count else ""


def _marks(course: Course, name: str, student: str) -> Row:
    """A written answer that nobody has marked yet is left blank, and adds nothing to the total."""
    with Gradebook(course.database) as gradebook:
        work = gradebook.find_submission_notebook(name, name, student)
        marks = {
            grade.name: "" if grade.auto_score is grade.manual_score is None else grade.score
            for grade in work.grades
        }
        to_mark = list(marks.values()).count("")
        return marks | {"total": work.score, "out_of": work.max_score, "to_mark": to_mark}


def _write_table(course: Course, name: str, rows: list[Row]) -> Path:
    cells = nbformat.read(course.notebook("release", name), as_version=4).cells
    questions = [cell.metadata.nbgrader.grade_id for cell in cells if is_grade(cell)]
    path = course.root / "marks" / f"{name}.csv"
    path.parent.mkdir(exist_ok=True)
    # The byte order mark lets Excel read accented names.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, ["student", *questions, "total", "out_of", "to_mark", "note"])
        writer.writeheader()
        writer.writerows(rows)
    return path
