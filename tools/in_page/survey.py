"""List the visible cells that the page cannot run: ``python -m tools.in_page.survey [FILE...]``."""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat

from tools import CHAPTERS
from tools.conventions import CHECK_CALL, tags

SLOW_SECONDS = 3


class Cell(NamedTuple):
    """A code cell that the page shows unfolded, other than an exercise's stub."""

    place: str
    code: str
    earlier_cells: list[str]
    text: str | None  # what it prints in the notebook, unless that varies
    pictures: int


def visible_cells(path: Path) -> Iterator[Cell]:
    """Yield a notebook's visible cells."""
    earlier: list[str] = []
    for index, cell in enumerate(nbformat.read(path, as_version=4).cells):
        if cell.cell_type != "code":
            continue
        if "hide-input" not in tags(cell) and not CHECK_CALL.search(cell.source):
            printed = "".join(
                output.get("text") or f"{output.data['text/plain']}\n"
                for output in cell.outputs
                if output.output_type in ("stream", "execute_result")
            )
            text = None if "nbval-ignore-output" in tags(cell) else printed
            shown = [output.data["text/plain"] for output in cell.outputs if "data" in output]
            pictures = sum(words.startswith(("<Figure", "<Live figure")) for words in shown)
            yield Cell(f"{path.stem}, cell {index}", cell.source, earlier.copy(), text, pictures)
        earlier.append(cell.source)


class OnlyNumPy:
    """An entry for `sys.meta_path` that refuses what the page's Python lacks."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name.partition(".")[0] not in {"numpy", "splinelib", "tools", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def fault_in_run(cell: Cell, reports: list[tuple[str, str]]) -> str | None:
    """Say how what a run reported differs from the notebook's output."""
    if any(kind == "error" for kind, _ in reports):
        return "\n".join(text for kind, text in reports if kind in ("note", "error"))
    printed = "".join(text for kind, text in reports if kind == "printed")
    if any("could not be drawn" in text for kind, text in reports if kind in ("plot", "figure")):
        return "A plot could not be drawn."
    if sum(kind in ("plot", "figure") for kind, _ in reports) != cell.pictures:
        return f"It does not draw the notebook's {cell.pictures} pictures."
    # A live figure's line of text stands in the notebook where the page has the figure.
    lines = (cell.text or "").splitlines(keepends=True)
    expected = "".join(line for line in lines if not line.startswith(("<Live figure", "<Axes")))
    if cell.text is not None and printed != expected:
        return f"It prints\n{printed}where the notebook has\n{expected}"
    return None


def try_cell(cell: Cell) -> None:
    """Run a cell as the page would, and tell of a fault or a long wait."""
    from splinelib.exercises._page import run_cell

    reports: list[tuple[str, str]] = []
    start = time.process_time()
    run_cell(cell.code, cell.earlier_cells, lambda kind, text: reports.append((kind, text)))
    if fault := fault_in_run(cell, reports):
        print(f"{cell.place} FAILS. {fault}", flush=True)
    if (seconds := time.process_time() - start) > SLOW_SECONDS:
        print(f"{cell.place} takes {seconds:.0f} s, and a browser about twice that.", flush=True)


def main() -> None:
    """Print what stops each cell, and the share of cells that run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=sorted(CHAPTERS.glob("*.ipynb")))
    parser.add_argument("--run", action="store_true", help="run the others, with NumPy alone")
    options = parser.parse_args()
    cells = [cell for path in options.notebooks for cell in visible_cells(path)]
    # Before splinelib is first imported, or it would find Numba.
    sys.meta_path.insert(0, OnlyNumPy)
    from tools.in_page.needs import needs

    runnable = 0
    for cell in cells:
        lacking = needs(cell.code, cell.earlier_cells)
        for package, statement in lacking.items():
            print(f"{cell.place} needs {package}: {statement}", flush=True)
        runnable += not lacking
        if options.run and not lacking:
            try_cell(cell)
    print(f"The page offers to run {runnable} of {len(cells)} visible cells.")


if __name__ == "__main__":
    main()
