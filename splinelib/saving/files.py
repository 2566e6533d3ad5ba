"""Plain state in a file: a ZIP archive of one JSON text and NumPy's .npy arrays, with no pickle."""

import contextlib
import errno
import json
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from splinelib.saving.state import NewerFormatError, restore, to_state

_STATE = "state.json"


def save(result: object, path: str | os.PathLike[str]) -> None:
    arrays: dict[int, tuple[str, Any]] = {}

    def set_aside(value: Any) -> dict[str, Any]:
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError(
                f"A column name or level such as {value!r} cannot be saved without pickle. Use "
                "text or numbers for those, or pickle the fit."
            )
        if value.dtype == object:
            return {"objects": value.tolist()}
        entry = arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))
        return {"array" if isinstance(value, np.ndarray) else "scalar": entry[0]}

    text = json.dumps(to_state(result), default=set_aside)
    with _replacing(path) as target, zipfile.ZipFile(target, "w") as archive:
        archive.writestr(_STATE, text)
        for name, array in arrays.values():
            with archive.open(name, "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


@contextlib.contextmanager
def _replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Like ``open(path, "wb")``, but a failure half way leaves the file that was there before."""
    target = Path(os.path.realpath(path))  # A link stays, and the file that it names is replaced.
    partial = target.parent / f".{uuid.uuid4().hex}.partial"
    existed = target.exists()
    if existed and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "Not a file that may be written", os.fspath(path))
    try:
        # The fit holds its data, so nobody else may open it before it has the old permissions.
        partial.touch(0o600 if existed else 0o666, exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        with partial.open("wb") as file:
            yield file
        if existed:
            if (group := target.stat().st_gid) != partial.stat().st_gid:
                with contextlib.suppress(PermissionError):  # Only its members may give a group.
                    shutil.chown(partial, group=group)
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def load(path: str | os.PathLike[str]) -> Any:
    """Open a result that its ``save`` method wrote. Unlike pickle, this runs no code from the file.

    Raises
    ------
    ValueError
        If the file is damaged, is of another kind, or was written by a newer version.

    Examples
    --------
    >>> import tempfile, splinelib as sl
    >>> fit = sl.smoothing_spline([0, 1, 2, 3], [0, 1, 1, 0], df=3)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fit.save(f"{folder}/fit.spline")
    ...     sl.load(f"{folder}/fit.spline")(1.5) == fit(1.5)
    True
    """
    with open(path, "rb") as file:
        try:
            return restore(_read(zipfile.ZipFile(file)))
        except (NewerFormatError, MemoryError):
            raise
        except Exception as error:  # zipfile, json and NumPy each have several ways to object.
            raise ValueError(
                f"{os.fspath(path)} is damaged, or was not written by a fit's save method "
                f"({error}). A pickled fit opens with pickle.load."
            ) from error


def _read(archive: zipfile.ZipFile) -> Any:
    if damaged := archive.testzip():
        raise ValueError(f"the checksum of {damaged} is wrong")
    arrays = {
        name: np.load(archive.open(name), allow_pickle=False)
        for name in archive.namelist()
        if name != _STATE
    }

    def put_back(entry: dict[str, Any]) -> Any:
        match entry:
            case {"array": name}:
                return arrays[name]
            case {"scalar": name}:
                return arrays[name][()]
            case {"objects": items}:
                return np.array(items, dtype=object)
        return entry

    return json.loads(archive.read(_STATE), object_hook=put_back)
