"""Gather the files of the page's Python: Pyodide, NumPy's WebAssembly wheel, and splinelib."""

import hashlib
import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tools import ROOT
from tools.node import node_modules

NUMPY_PIN = Path(__file__).with_name("numpy.txt")
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
UNUSED_FOLDERS = {"tests", "__pycache__"}
UNUSED_SUFFIXES = {".pyi", ".h", ".a"}


def runtime_files() -> dict[str, bytes]:
    """Return the contents of each file that the page's worker needs, by name."""
    files = {name: (node_modules() / "pyodide" / name).read_bytes() for name in PYODIDE_FILES}
    with zipfile.ZipFile(numpy_wheel(json.loads(files["pyodide-lock.json"])["info"])) as wheel:
        files["numpy.zip"] = archive((name, wheel.read(name)) for name in wheel.namelist())
    library = sorted(path for path in (ROOT / "splinelib").rglob("*") if path.is_file())
    files["splinelib.zip"] = archive(
        (path.relative_to(ROOT).as_posix(), path.read_bytes()) for path in library
    )
    return files


def numpy_wheel(pyodide: dict[str, str]) -> Path:
    """Return the pinned wheel for this build of Pyodide, downloading it the first time."""
    pin = hashlib.sha256(NUMPY_PIN.read_bytes()).hexdigest()[:12]
    folder = node_modules() / ".cache" / f"numpy-{pin}"
    if not any(folder.glob("*.whl")):
        options = {
            "--requirement": NUMPY_PIN,
            "--python-version": pyodide["python"],
            "--platform": f"pyemscripten_{pyodide['abi_version']}_wasm32",
            "--only-binary": ":all:",
            "--dest": folder,
        }
        arguments = [f"{name}={value}" for name, value in options.items()]
        subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", *arguments], check=True)
    return next(folder.glob("*.whl"))


def archive(members: Iterator[tuple[str, bytes]]) -> bytes:
    """Return a zip file of the members that the page uses, uncompressed and without dates."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name, contents in members:
            path = Path(name)
            if not (UNUSED_FOLDERS & set(path.parts) or path.suffix in UNUSED_SUFFIXES):
                packed.writestr(zipfile.ZipInfo(name), contents)
    return buffer.getvalue()
