"""An instructor's folder for one run of the course, laid out as nbgrader expects."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.converters import BaseConverter
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from tools import ROOT
from tools.reader_copies import digest

ASSIGNMENTS = ROOT / "assignments"
SETS = {f"set-{number}": number for number in range(1, 6)}


class Refusal(Exception):
    """The command cannot go on, for a reason that the instructor can put right."""


@dataclass(frozen=True)
class Course:
    root: Path

    @property
    def database(self) -> str:
        return f"sqlite:///{self.root / 'gradebook.db'}"

    @property
    def seed_file(self) -> Path:
        return self.root / "seed.txt"

    def folder(self, step: str, name: str, student: str = "") -> Path:
        return self.root / step / student / name

    def notebook(self, step: str, name: str, student: str = "") -> Path:
        return self.folder(step, name, student) / f"{name}.ipynb"

    def run(self, step: type[BaseConverter], name: str, student: str = "*", **options: Any) -> None:
        """Run one of nbgrader's steps afresh. Its messages go to ``nbgrader.log``."""
        log = logging.Logger("nbgrader", logging.WARNING)
        log.addHandler(handler := logging.FileHandler(self.root / "nbgrader.log", encoding="utf-8"))
        directory = CourseDirectory(root=str(self.root), assignment_id=name, student_id=student)
        try:
            step(directory, force=True, log=log, config=Config(options)).start()
        finally:
            handler.close()


def contents(folder: Path) -> dict[str, str]:
    """A digest of each file under a folder, to tell whether anything has changed."""
    return {
        path.relative_to(folder).as_posix(): digest(path.read_bytes())
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
