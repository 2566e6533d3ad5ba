"""Copy the notebooks that students handed in to ``submitted/``, one folder for each student."""

import re
from collections import defaultdict
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade

from tools.marking.course import Course, Refusal

NOTE = "note.txt"
TITLE = re.compile(r"# Problem set (\d+)")


def collect(course: Course, name: str, inbox: Path) -> None:
    """Take in ``STUDENT.ipynb`` or ``STUDENT/ANY.ipynb``. Whatever is amiss goes in a note."""
    handed_in = _by_student(inbox)
    if not any(handed_in.values()):
        raise Refusal(f"{inbox} holds no notebook. Unpack a ZIP file first, and check FROM.")
    hand_out = nbformat.read(course.notebook("release", name), as_version=4)
    for student, paths in handed_in.items():
        copy = course.notebook("submitted", name, student)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        try:
            notebook = _read_the_one(paths)
            _check_title(notebook, hand_out)
        except Refusal as reason:
            note = f"Not marked: {reason}"
        else:
            note = _repair_cells(notebook, hand_out)
            nbformat.write(notebook, copy)
        copy.with_name(NOTE).write_text(note, encoding="utf-8")


def _by_student(inbox: Path) -> dict[str, list[Path]]:
    if not inbox.is_dir():
        raise Refusal(f"{inbox} is not a folder. Give the folder of notebooks as FROM=FOLDER.")
    found: dict[str, list[Path]] = defaultdict(list)
    for entry in sorted(inbox.iterdir()):
        if _is_clutter(entry.name):
            continue
        # nbgrader uses the name in file patterns, where brackets and stars mean something else.
        words = re.findall(r"\w+(?:[.@-]\w+)*", entry.name if entry.is_dir() else entry.stem)
        found["_".join(words) or "unnamed"] += [
            path
            for path in (sorted(entry.rglob("*")) if entry.is_dir() else [entry])
            if path.suffix.lower() == ".ipynb" and path.is_file()
            if not any(map(_is_clutter, path.relative_to(inbox).parts))
        ]
    return found


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _read_the_one(paths: list[Path]) -> NotebookNode:
    if not paths:
        raise Refusal("no .ipynb file was handed in.")
    if len(paths) > 1:
        raise Refusal(f"there are several notebooks: {', '.join(path.name for path in paths)}.")
    try:
        notebook = nbformat.reads(paths[0].read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except Exception as error:  # nbformat raises many kinds, according to what is damaged
        raise Refusal(f"{paths[0].name} is not a readable notebook.") from error
    # Cells are numbered afresh, so that those put back cannot clash, and a rerun changes nothing.
    notebook.nbformat_minor = 5
    for place, cell in enumerate(notebook.cells):
        cell.id = f"cell-{place}"
    return notebook


def _check_title(notebook: NotebookNode, hand_out: NotebookNode) -> None:
    """The sets name their cells alike, so another set would be marked, and get nothing."""
    wanted, *found = (
        title[1]
        for cell in [hand_out.cells[0], *notebook.cells]
        if (title := TITLE.match(cell.source))
    )
    if found and wanted not in found:
        raise Refusal(f"this is problem set {found[0]}, and not {wanted}.")


def _repair_cells(notebook: NotebookNode, hand_out: NotebookNode) -> str:
    """Give each cell its role in the hand-out, once, since nbgrader stops at any other.

    Lost marked cells go back at the end, from where the tests still find the answers by name.
    """
    unseen = {
        cell.metadata.nbgrader.grade_id: cell
        for cell in hand_out.cells
        if "nbgrader" in cell.metadata
    }
    marked = {name for name, cell in unseen.items() if is_grade(cell)}
    doubtful = set()
    for cell in notebook.cells:
        role = cell.metadata.pop("nbgrader", None)
        name = str(role.get("grade_id")) if isinstance(role, dict) else ""
        if name in unseen:
            cell.metadata.nbgrader = unseen.pop(name).metadata.nbgrader
        else:
            doubtful.add(name)
    notebook.cells += filter(is_grade, unseen.values())
    names = ", ".join(sorted(marked & (doubtful | unseen.keys())))
    return f"Cells were lost or copied, so look for other answers to {names}." if names else ""
