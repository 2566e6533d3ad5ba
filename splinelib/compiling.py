"""Decorators that compile a loop with Numba. In a browser there is no Numba, and the loop stays
plain Python."""

import hashlib
import importlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from splinelib([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

numba: Any
try:
    numba = importlib.import_module("numba")
except ModuleNotFoundError:
    numba = None

_IS_COMPILED = numba is not None and not numba.config.DISABLE_JIT

# Loops whose passes do not depend on each other. Without Numba each makes one pass, with an array
# of all its indices, so that NumPy does the looping. `each_row` may enclose `each_column`.
each_row: Any = range if _IS_COMPILED else lambda count: [np.arange(count)[:, None]]
each_column: Any = range if _IS_COMPILED else lambda count: [np.arange(count)]


def compiled(function: _Function, *, reorder_sums: bool = False, inline: bool = False) -> _Function:
    """Compile on first call and cache on disk. Only fused multiply-adds change the rounding."""
    if not _IS_COMPILED:
        return function
    jit = numba.njit(
        nogil=True,
        error_model="numpy",
        fastmath={"contract", "reassoc"} if reorder_sums else {"contract"},
        forceinline=inline,
        no_cfunc_wrapper=True,
    )
    kernel = jit(function)
    if not inline:
        try:
            _keep_on_disk(kernel, Path(function.__code__.co_filename))
        except (RuntimeError, OSError, AttributeError):
            # Numba has no folder to write to, the source is in a zip, or Numba's cache has changed.
            # Compiling in each process is slow, but never stale.
            kernel = jit(function)
    return cast(_Function, kernel)


def _keep_on_disk(kernel: Any, file: Path) -> None:
    """Cache a kernel until its own file, or one that it imports, changes.

    Numba watches only the kernel's own file, but compiles in steps and constants from others. It
    has no public way to watch more, so this extends its private stamp.
    """
    fingerprint = _fingerprint(file)
    kernel.enable_caching()
    index = kernel._cache._cache_file
    index._source_stamp = stamp = index._source_stamp, fingerprint
    # Numba writes its index and its code to separate files, so two processes that compile at once
    # can cross them. Label the code with what it is for, and compile again if the label is wrong.
    save, load = index.save, index.load

    def load_if_labelled(key: Any) -> Any:
        found = load(key)
        return found[1] if found and found[0] == (stamp, key) else None

    index.save = lambda key, code: save(key, ((stamp, key), code))
    index.load = load_if_labelled


def inlined(function: _Function) -> _Function:
    """Compile a small step, to be copied into the loops that call it."""
    return compiled(function, inline=True)


def compiled_sums(function: _Function) -> _Function:
    """Compile a loop whose sums may be added in any order, so that they vectorize."""
    return compiled(function, reorder_sums=True)


@cache
def _fingerprint(file: Path) -> bytes:
    """A hash of a source file, and of every file of this package that it imports, at any depth."""
    source = file.read_text(encoding="utf-8")
    digest = hashlib.sha256(source.encode())
    for module, names in _IMPORT.findall(source):
        place = _PACKAGE.joinpath(*module.split("."))
        modules = (
            [place / name for name in re.findall(r"\w+", names)] if place.is_dir() else [place]
        )
        for imported in (module.with_suffix(".py") for module in modules):
            if imported.exists():
                digest.update(_fingerprint(imported))
    return digest.digest()
