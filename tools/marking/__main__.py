"""What `make assignments`, `make grade` and `make formgrader` run."""

import argparse
import os
import sys
import sysconfig
import warnings
from pathlib import Path
from typing import NoReturn

from tools.marking.course import Course, Refusal
from tools.marking.grade import grade
from tools.marking.hand_out import hand_out


def whole_number(text: str, variable: str, least: int) -> int:
    if not text.isdecimal() or int(text) < least:
        raise Refusal(f"Give {variable}=NUMBER, with a whole number of at least {least}.")
    return int(text)


def folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def open_formgrader(course: Course) -> NoReturn:
    """Become JupyterLab in the course's folder, which is where nbgrader looks for its gradebook."""
    if not course.seed_file.exists():
        raise Refusal(f"{course.root} holds no course. Run `make assignments` first.")
    os.chdir(course.root)
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab"])


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["assignments", "grade", "formgrader"])
    for option in ("--course", "--seed", "--set", "--inbox", "--timeout"):
        parser.add_argument(option, default="", required=option == "--course")
    options = parser.parse_args(arguments)
    # nbgrader runs `alembic` by name, and the environment that holds it need not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    course = Course(folder(options.course))
    if options.command == "assignments":
        hand_out(course, whole_number(options.seed, "SEED", 0))
        return
    if options.command == "formgrader":
        open_formgrader(course)
    name = f"set-{whole_number(options.set, 'SET', 1)}"
    inbox = folder(options.inbox) if options.inbox else None
    table = grade(course, name, inbox, whole_number(options.timeout, "TIMEOUT", 1))
    print(f"Wrote the marks to {table}, and the feedback to {course.root / 'feedback'}")


if __name__ == "__main__":
    # SQLAlchemy warns of how nbgrader uses it, which is nothing that an instructor can act on.
    warnings.filterwarnings("ignore", module="nbgrader.api")
    try:
        main(sys.argv[1:])
    except Refusal as reason:
        sys.exit(str(reason))
