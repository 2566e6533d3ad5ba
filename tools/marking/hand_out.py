"""Write the hand-outs to ``release/``, and the marker's copies to ``solutions/``."""

import itertools
import json
import shutil

import nbformat
from nbclient import NotebookClient
from nbgrader.converters import GenerateAssignment
from nbgrader.utils import determine_grade, is_grade, is_solution

from assignments import hidden
from tools import ROOT
from tools.marking.course import ASSIGNMENTS, SETS, Course, Refusal, contents


def hand_out(course: Course, seed: int) -> None:
    _keep_to_one_seed(course, seed)
    for name in [*SETS, "exam", "project"]:
        source, solutions = course.folder("source", name), course.folder("solutions", name)
        source.mkdir(parents=True, exist_ok=True)
        shutil.copy(ASSIGNMENTS / f"{name}.ipynb", source)
        if name in SETS:
            _add_data_and_tests(course, name, seed)
        if name == "project":
            shutil.copytree(ASSIGNMENTS / name, source, dirs_exist_ok=True)
            for licence in (ROOT / "splinelib" / "datasets").glob("*GPL-2.md"):
                shutil.copy(licence, source)
        shutil.copytree(source, solutions, dirs_exist_ok=True)
        if name in SETS:
            _run_solutions(course, name)
        _release(course, name)
        print(f"Wrote {course.folder('release', name)}")


def _keep_to_one_seed(course: Course, seed: int) -> None:
    if course.seed_file.exists():
        if (earlier := course.seed_file.read_text().strip()) != str(seed):
            raise Refusal(
                f"{course.root} was made with SEED={earlier}, and its marks depend on those data. "
                "Give that seed, or name a new folder with COURSE=FOLDER."
            )
    elif course.root.exists() and any(course.root.iterdir()):
        raise Refusal(f"{course.root} holds other files. Name a new folder with COURSE=FOLDER.")
    course.root.mkdir(parents=True, exist_ok=True)
    course.seed_file.write_text(f"{seed}\n")


def _add_data_and_tests(course: Course, name: str, seed: int) -> None:
    """The tests stay out of ``source/``, every file of which nbgrader hands out."""
    tests = course.folder("solutions", name) / "hidden"
    shutil.copytree(ASSIGNMENTS / "hidden", tests, dirs_exist_ok=True)
    # Drawn once only: after an upgrade, the same seed need not give the data that students have.
    if not (tests / hidden.KEY).exists():
        data = hidden.data(SETS[name], seed)
        for stem, table in data.tables.items():
            table.to_csv(course.folder("source", name) / f"{stem}.csv", index=False)
        (tests / hidden.KEY).write_text(json.dumps(data.key, indent=1))


def _run_solutions(course: Course, name: str) -> None:
    """Fill in this year's numbers for the marker, and make sure that full marks can be had."""
    path = course.notebook("solutions", name)
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, record_timing=False, allow_errors=True)
    client.execute(cwd=path.parent, transport_encryption="auto")
    nbformat.write(notebook, path)
    for cell in notebook.cells:
        if is_grade(cell) and not is_solution(cell):
            earned, possible = determine_grade(cell)
            if earned != possible:
                question = cell.metadata.nbgrader.grade_id
                raise Refusal(f"The model solution loses marks on {question}. See {path}.")


def _release(course: Course, name: str) -> None:
    """Someone may have worked in the last hand-out, so it is kept if it differs from the new."""
    release = course.folder("release", name)
    places = (course.folder("replaced", f"{name}-{count}") for count in itertools.count(1))
    old = next(place for place in places if not place.exists())
    if release.exists():
        old.parent.mkdir(exist_ok=True)
        release.rename(old)
    course.run(GenerateAssignment, name)
    if contents(old) == contents(release):
        shutil.rmtree(old)
    elif old.exists():
        print(f"Moved the earlier {name} to {old}")
