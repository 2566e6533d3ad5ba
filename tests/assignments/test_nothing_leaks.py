"""Nothing of the marked work is in the built book, the page's Python or the wheel."""

import io
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from tools import ROOT
from tools.in_page.runtime import runtime_files

ASSIGNMENTS = ROOT / "assignments"


def telltales():
    """A run of plain words from each file and each answer, which no markup would break up."""
    texts = [path.read_text(encoding="utf-8") for path in ASSIGNMENTS.glob("hidden/*.py")]
    for path in ASSIGNMENTS.glob("*.ipynb"):
        texts += [
            cell.source for cell in nbformat.read(path, 4).cells if "nbgrader" in cell.metadata
        ]
    runs = {max(re.findall(r"[A-Za-z ,]+", text), key=len).strip() for text in texts}
    rows = {path.read_text().split("\n", 1)[0] for path in ASSIGNMENTS.glob("project/*.csv")}
    return {run.encode() for run in runs if len(run) > 50} | {row.encode() for row in rows}


def leaks(files, signs):
    found = []
    for name, content in files:
        if name.endswith((".zip", ".whl")):
            with zipfile.ZipFile(io.BytesIO(content)) as packed:
                found += leaks(((each, packed.read(each)) for each in packed.namelist()), signs)
        elif "assignments/" in name or any(sign in content for sign in signs):
            found.append(name)
    return found


def files_under(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return ((path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths)


def test_the_search_would_find_a_leak():
    found = leaks(files_under(ASSIGNMENTS), telltales())
    assert {path.name for path in ASSIGNMENTS.glob("*.ipynb")} <= set(found)
    assert {"hidden/set_4.py", "hidden/parts.py", "project/gag.csv"} <= set(found)


def test_the_built_book():
    book = ROOT / "_build" / "html"
    if not (book / "index.html").exists():
        pytest.skip("The built book is needed: run `make book`")
    assert leaks(files_under(book), telltales()) == []


def test_the_pages_python():
    assert leaks([("splinelib.zip", runtime_files()["splinelib.zip"])], telltales()) == []


def test_the_wheel(tmp_path):
    source = tmp_path / "source"
    for folder in ("splinelib", "assignments", "tools"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, source)
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist"]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    assert len(list(source.glob("dist/*.whl"))) == 1
    assert leaks(files_under(source / "dist"), telltales()) == []


def test_the_graders_pins_agree_with_the_rest():
    def pins(name):
        return dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / name).read_text(), re.MULTILINE))

    main, grading = pins("requirements.txt"), pins("requirements-grading.txt")
    assert "nbgrader" in grading.keys() - main.keys()
    assert main | grading == grading | main
