"""Run a student's notebook so that one bad cell costs only the marks that depend on it."""

from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade


class ExecuteAroundFaults(Execute):
    """When a cell hangs or kills Python, start again without it.

    nbgrader alone gives up on the whole notebook, if Python dies or ignores an interrupt.
    """

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        self.interrupt_on_timeout, self.shutdown_kernel = False, "immediate"
        self.faults: dict[int, str] = {}
        while True:
            self.running: int | None = None
            try:
                return super().preprocess(nb, resources, km)
            except (CellTimeoutError, DeadKernelError) as error:
                if self.running is None:
                    raise
                self.faults[self.running] = (
                    f"This cell was stopped after {self.timeout} seconds."
                    if isinstance(error, CellTimeoutError)
                    else "Python stopped while it ran this cell."
                )

    def setup_kernel(self, **options: Any) -> Any:
        return super().setup_kernel(transport_encryption="auto", **options)

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if cell.cell_type != "code":
            return cell, resources
        if index in self.faults:
            cell.outputs = [_error(self.faults[index])]
            return cell, resources
        self.running = index
        super().preprocess_cell(cell, resources, index)
        if is_grade(cell):
            _correct_nbgraders_reading(cell)
        return cell, resources

    def on_cell_executed(self, **hook: Any) -> None:
        # exit() stops Python only after a moment, and the next cell would get the blame.
        payloads = hook["execute_reply"]["content"].get("payload", [])
        if any(payload["source"] == "ask_exit" for payload in payloads):
            raise DeadKernelError("exit() was called")
        super().on_cell_executed(**hook)


def _correct_nbgraders_reading(test: NotebookNode) -> None:
    """nbgrader gives nothing to a test that shows a warning, and all to one that never ran."""
    for output in test.outputs:
        if output.output_type == "stream":
            output.name = "stdout"
    if not any(output.output_type in ("execute_result", "error") for output in test.outputs):
        test.outputs.append(_error("This cell gave no mark."))


def _error(message: str) -> NotebookNode:
    return new_output("error", ename="NotRun", evalue=message, traceback=[message])
