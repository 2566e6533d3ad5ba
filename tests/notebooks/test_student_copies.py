"""Copies of a small book: no answer is handed out, and no reader's work is lost."""

import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.jupyterlab import own_settings
from tools import ROOT
from tools.executed import fill_outputs
from tools.lab_copies import update_copies
from tools.stubs import BLANK_BODY
from tools.student_copies import write_copies

NAME = "01-one.ipynb"
EXERCISE = "**Exercise 1.2 (keyboard, easy): Nudge.** Write it."
STUB = f'def nudge(x, y, j, grid):\n    {BLANK_BODY}\n\n\ncheck("1.2", nudge)'
HELP = "<details><summary>Hint</summary>\n\nTry.\n\n</details>\n"
HELP += "<details><summary>Solution</summary>\n\nThe secret.\n\n</details>"
ANSWER = STUB.replace(BLANK_BODY, "return secret")


def save(path, *cells):
    """Write a notebook in which the cells that start in lower case are code."""
    made = [
        (new_code_cell if text[0].islower() else new_markdown_cell)(text, id=f"cell-{place}")
        for place, text in enumerate(["# One", *cells])
    ]
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=made), path)


@pytest.fixture
def chapters(tmp_path, monkeypatch):
    """A book of one chapter, whose notebook is not run."""
    for name, value in own_settings(tmp_path).items():
        monkeypatch.setenv(name, value)
    for module in ("lab_copies", "student_copies"):
        monkeypatch.setattr(f"tools.{module}.fill_outputs", lambda notebooks: None)
    save(tmp_path / "chapters" / NAME, EXERCISE, STUB, HELP)
    return tmp_path / "chapters"


@pytest.mark.parametrize(
    "cells",
    [
        [ANSWER, HELP],
        [STUB.replace("    raise", "    partly = secret\n    raise"), HELP],
        [STUB + "\n# secret", HELP],
        ["def nudge(x, y, j, grid):\n    return secret", HELP],
        ["def helper():\n    return secret", ANSWER, "print(secret)", HELP],
        [STUB, HELP, ANSWER],
    ],
)
def test_an_answer_saved_in_a_chapter_is_not_handed_out(chapters, tmp_path, cells):
    save(chapters / NAME, EXERCISE, *cells)
    write_copies(tmp_path / "students", chapters)
    copy = nbformat.read(tmp_path / "students" / NAME, 4)
    assert [cell.source for cell in copy.cells if cell.cell_type == "code"] == [STUB]
    assert "secret" not in nbformat.writes(copy)
    assert "<summary>Hint" in nbformat.writes(copy)


def test_work_in_the_student_copies_is_moved_out_of_them_and_kept(chapters, tmp_path):
    folder = tmp_path / "students"
    for attempt in ("first", "second"):
        write_copies(folder, chapters)
        save(folder / NAME, EXERCISE, f"{ANSWER}  # {attempt}")
        save(folder / ".ipynb_checkpoints" / "01-one-checkpoint.ipynb", EXERCISE, ANSWER)
    write_copies(folder, chapters)
    assert not any("secret" in path.read_text() for path in folder.rglob("*.ipynb"))
    kept = "".join(path.read_text() for path in (tmp_path / "students-edited").iterdir())
    assert "first" in kept
    assert "second" in kept


@pytest.mark.parametrize(
    "stray", ["01-one-Copy1.ipynb", "Untitled.ipynb", "week 1/01-one.ipynb", "01-one.html"]
)
def test_a_stray_copy_is_moved_out_of_the_student_copies_and_kept(chapters, tmp_path, stray):
    folder = tmp_path / "students"
    write_copies(folder, chapters)
    save(folder / stray, EXERCISE, ANSWER)
    work = (folder / stray).read_bytes()
    (folder / "timetable.txt").touch()
    write_copies(folder, chapters)
    left = {path.name for path in folder.rglob("*") if path.is_file()}
    assert left == {NAME, ".copies.json", "timetable.txt"}
    assert not (folder / stray).exists()
    assert [path.read_bytes() for path in (tmp_path / "students-edited").iterdir()] == [work]


def test_the_originals_are_never_overwritten_or_moved(chapters):
    for folder in (chapters, chapters.parent):
        with pytest.raises(ValueError, match="solutions would be lost"):
            write_copies(folder, chapters)


def test_a_lab_copy_follows_the_book_until_it_is_saved(chapters, tmp_path, capsys):
    copy = tmp_path / "mine" / NAME
    update_copies(copy.parent, chapters)
    save(chapters / NAME, "Second edition.", EXERCISE, STUB, HELP)
    update_copies(copy.parent, chapters)
    assert "Second edition." in copy.read_text()

    save(copy, EXERCISE, ANSWER)
    work = copy.read_bytes()
    update_copies(copy.parent, chapters)
    assert capsys.readouterr().out == ""
    save(chapters / NAME, "Third edition.", EXERCISE, STUB, HELP)
    update_copies(copy.parent, chapters)
    assert copy.read_bytes() == work
    assert f"Kept your {NAME}" in capsys.readouterr().out

    renamed = copy.rename(copy.with_name("mine.ipynb"))
    update_copies(copy.parent, chapters)
    assert "Third edition." in copy.read_text()
    assert renamed.read_bytes() == work


def test_git_ignores_a_readers_work_and_make_clean_keeps_it(make_program, tmp_path):
    work = [f"my-notebooks/{NAME}", f"_build/students/{NAME}", f"_build/students-edited/{NAME}"]
    for name in [*work, "_build/html/index.html"]:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    subprocess.run([make_program, "--file", ROOT / "Makefile", "clean"], cwd=tmp_path, check=True)
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")} == set(work)
    assert {"my-notebooks/", "_build/"} <= set((ROOT / ".gitignore").read_text().split())


def test_a_notebook_is_run_again_only_when_its_code_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr("tools.executed.EXECUTED", tmp_path)

    def printed(prose, code):
        save(tmp_path / "source" / NAME, prose, code)
        notebook = nbformat.read(tmp_path / "source" / NAME, 4)
        fill_outputs({NAME: notebook})
        return notebook.cells[-1].outputs[0].text

    clock = "import time; print(time.time_ns())"
    first = printed("Words.", clock)
    assert printed("Other words.", clock) == first
    assert printed("Words.", "print(2)") == "2\n"
