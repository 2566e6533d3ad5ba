"""Write the chapters without their solutions: ``python -m tools.student_copies FOLDER``."""

import argparse
import itertools
from collections.abc import Collection
from pathlib import Path

from nbformat import NotebookNode

from tools import CHAPTERS
from tools.conventions import DETAILS
from tools.executed import fill_outputs
from tools.notebook_links import Book, rewrite_links
from tools.reader_copies import Copies, blank_copy, published_address


def remove_solutions(notebook: NotebookNode) -> None:
    """Remove every Solution drop-down. Hints, stubs and check-yourself questions stay."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = DETAILS.sub(
                lambda details: "" if details["summary"] == "Solution" else details[0], cell.source
            ).strip()
    notebook.cells = [cell for cell in notebook.cells if cell.source]


def write_copies(folder: Path, chapters: Path = CHAPTERS) -> None:
    """Write into `folder` a blank copy of each notebook, which can be handed out alone."""
    if chapters.resolve().is_relative_to(folder.resolve()):
        raise ValueError("folder holds the book's own chapters, whose solutions would be lost.")
    book, copies = Book(chapters, published_address()), Copies(folder)
    notebooks = {path.name: blank_copy(path) for path in sorted(chapters.glob("*.ipynb"))}
    fill_outputs(notebooks)
    for name, notebook in notebooks.items():
        remove_solutions(notebook)
        rewrite_links(notebook, name, book)
        if copies.holds_work(name):
            _set_aside(folder / name, folder)
        copies.write(name, notebook)
    for stray in _strays(folder, notebooks.keys()):
        _set_aside(stray, folder)


def _strays(folder: Path, names: Collection[str]) -> list[Path]:
    """The other files that may hold answers: any notebook, and any export of a chapter.

    Jupyter's hidden checkpoints are among them, and would otherwise be handed out unseen.
    """
    chapters = tuple(Path(name).stem for name in names)
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and str(path.relative_to(folder)) not in names
        if ".ipynb" in path.name or path.name.startswith(chapters)
    ]


def _set_aside(path: Path, folder: Path) -> None:
    """Move someone's work out of the folder that is handed out."""
    aside = folder.resolve().with_name(f"{folder.resolve().name}-edited")
    aside.mkdir(exist_ok=True)
    places = (aside / f"{path.stem}-{count}{path.suffix}" for count in itertools.count(1))
    moved = path.rename(next(place for place in places if not place.exists()))
    print(f"Moved {path.name}, which may hold answers, to {moved}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    destination = parser.parse_args().folder
    write_copies(destination)
    print(f"Wrote the student copies to {destination}")
