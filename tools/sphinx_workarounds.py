"""Make Sphinx's extensions work together in a parallel build, and in the single-page one."""

import multiprocessing
import os

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.parallel import make_chunks

MOST_PROCESSES = 4


def run_notebooks_in_parallel(app: Sphinx) -> None:
    """Do what Sphinx's ``--jobs`` does: Jupyter Book has no such option."""
    app.parallel = min(os.cpu_count() or 1, MOST_PROCESSES)
    # It does not act while pages are read, but does not declare itself safe.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
    # sphinx-proof merges its records by an event, but Sphinx also demands this method of it.
    vars(app.env.get_domain("prf"))["merge_domaindata"] = lambda docnames, otherdata: None


def share_out_notebooks(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Give each process as many notebooks. Sphinx cuts the list into runs, by name alone."""
    if not docnames:
        return
    notebooks = [name for name in docnames if str(env.doc2path(name)).endswith(".ipynb")]
    pages = [name for name in docnames if name not in notebooks]
    length = len(make_chunks(docnames, app.parallel)[0])
    docnames.clear()
    for process in range(app.parallel):
        run = notebooks[process :: app.parallel]
        room = max(length - len(run), 0)
        docnames += run + pages[:room]
        del pages[:room]
    docnames += pages


def stop_workers(app: Sphinx, error: Exception | None) -> None:
    """End the workers of a build that crashed, which would wait for ever to hand in their pages."""
    for worker in multiprocessing.active_children():
        worker.terminate()


def write_single_page_as_html(app: Sphinx) -> None:
    """Drop sphinx-exercise's handlers for singlehtml, which hide every other extension's."""
    app.registry.translation_handlers.pop("singlehtml", None)
