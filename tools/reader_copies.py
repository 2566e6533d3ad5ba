"""What the download, the student's copy and the copy for `make lab` have in common."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path

import nbformat
import yaml
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelspec import get_kernel_dict
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from tools import ROOT
from tools.conventions import tags
from tools.look_ups import read_page
from tools.notebook_links import Book, rewrite_links
from tools.refresh import METADATA
from tools.stubs import blank_stubs

RECORD = ".copies.json"


def _config() -> dict[str, dict[str, str]]:
    return yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))


def published_address() -> str:
    """The address of the book's pages, if `_config.yml` gives one."""
    return _config()["html"].get("baseurl", "")


def install_note() -> str:
    """How someone who has only one file of the book gets the library, as Markdown."""
    repository = _config()["repository"]
    if repository["url"]:
        where = "Run"
        source = f"splinelib[course] @ git+{repository['url']}@{repository['branch']}"
    else:
        where, source = "In the top folder of the book's repository, run", ".[course]"
    return (
        "**Installing.** The code here needs the book's own library, `splinelib`. Do not install "
        "it by name: the package of that name on PyPI is someone else's. "
        f'{where} `python -m pip install "{source}"`, with the Python that will run the code.'
    )


def _kernels_metadata() -> NotebookNode:
    """What JupyterLab writes once a kernel starts. If that is news, it calls the file changed."""
    kernel = METADATA["kernelspec"] | {"display_name": get_kernel_dict()["display_name"]}
    return nbformat.from_dict({"kernelspec": kernel, "language_info": IPythonKernel.language_info})


def blank_copy(path: Path, installed: bool = False) -> NotebookNode:
    """A page as a notebook with blank stubs, and with the code folded that the book folds."""
    notebook = read_page(path)
    notebook.metadata = _kernels_metadata()
    blank_stubs(notebook)
    for cell in notebook.cells:
        if "hide-input" in tags(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
    code = [i for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    if code and not installed:  # just above the cell that would fail
        notebook.cells.insert(code[0], new_markdown_cell(install_note(), id="installing"))
    return notebook


def reader_copy(page: str, book: Book, beside: Collection[str] = ()) -> NotebookNode:
    """A blank copy whose links work in a folder that holds only the pages `beside`."""
    notebook = blank_copy(book.folder / page, installed=bool(beside))
    rewrite_links(notebook, page, book, beside)
    return notebook


def digest(content: str | bytes) -> str:
    """A short stand-in for a file's content."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


class Copies:
    """A folder of copies, which remembers what it wrote and so knows a reader's work."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / RECORD
        self._record = json.loads(self._path.read_bytes()) if self._path.exists() else {}

    def holds_work(self, name: str) -> bool:
        """Whether the file is there, and is anything but what was last written."""
        path = self.folder / name
        return path.exists() and digest(path.read_bytes()) != self._record.get(name, {}).get("file")

    def version(self, name: str) -> str | None:
        """The version given when the file was last written."""
        return self._record.get(name, {}).get("version")

    def write(self, name: str, notebook: NotebookNode, version: str = "") -> None:
        """Write a notebook, and record it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        content = nbformat.writes(notebook).encode()
        (self.folder / name).write_bytes(content)
        self._record[name] = {"file": digest(content), "version": version}
        self._path.write_text(json.dumps(self._record, indent=1), encoding="utf-8")
