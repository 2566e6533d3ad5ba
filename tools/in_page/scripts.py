"""Write the exercises' scripts: the bundled editor, and Python's files in parts.

A page opened from ``file://`` may not fetch a file or load a module, but may load a classic
script. So each file travels as scripts that hold its gzipped bytes in base64.
"""

import base64
import gzip
import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from tools.in_page.runtime import runtime_files
from tools.node import node_modules, run_program

BROWSER = Path(__file__).with_name("browser")
WORKBENCH = BROWSER.parents[1] / "workbench" / "browser" / "workbench.js"
ENTRIES = (BROWSER / "exercises.js", BROWSER / "progress.js", WORKBENCH)
ON_DEMAND = (BROWSER / "editor.js", BROWSER / "drawing.js")
PART_BYTES = 500_000  # small enough for the progress bar to move on a slow line
BUNDLED = (
    "pyodide",
    "@codemirror/*",
    "@lezer/*",
    "@marijn/*",
    "crelt",
    "style-mod",
    "w3c-keyname",
    "papaparse",
)


def write_scripts(folder: Path, chapters: list[dict[str, Any]]) -> None:
    """Fill `folder` afresh. The scripts import `chapters`, among other things, from "built"."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    parts = {name: write_parts(folder, contents) for name, contents in runtime_files().items()}
    bundle(ON_DEMAND, folder, {})
    on_demand = b"".join((folder / path.name).read_bytes() for path in ON_DEMAND)
    built = {
        "chapters": chapters,
        "parts": parts,
        "scriptVersion": hashlib.sha256(on_demand).hexdigest()[:16],
        "workerSource": (BROWSER / "worker.js").read_text(encoding="utf-8"),
    }
    bundle(ENTRIES, folder, built)
    shutil.copy(BROWSER / "copies.html", folder)
    (folder / "LICENSES.txt").write_text(licences(), encoding="utf-8")


def bundle(scripts: tuple[Path, ...], folder: Path, built: dict[str, Any]) -> None:
    """Write each script, with all that it imports, to `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "built.json")
        data.write_text(json.dumps(built), encoding="utf-8")
        entries = [f"{path.stem}={path}" for path in scripts]
        options = ["--bundle", "--minify", "--target=es2022", "--log-level=warning"]
        if run_program(
            "esbuild", *entries, *options, f"--alias:built={data}", f"--outdir={folder}"
        ):
            raise RuntimeError("esbuild could not bundle the page's scripts")


def write_parts(folder: Path, contents: bytes) -> list[str]:
    """Write one file's scripts, named by their contents so that no cache can serve a stale one."""
    packed = gzip.compress(contents, compresslevel=6, mtime=0)
    names = []
    for start in range(0, len(packed), PART_BYTES):
        part = base64.b64encode(packed[start : start + PART_BYTES])
        names.append(f"python-{hashlib.sha256(part).hexdigest()[:16]}.js")
        (folder / names[-1]).write_bytes(b'document.currentScript.base64 = "%s";\n' % part)
    return names


def licences() -> str:
    """Return the notices of the packages in these scripts. NumPy's are inside its archive."""
    notices = []
    for package in sorted(path for pattern in BUNDLED for path in node_modules().glob(pattern)):
        about = json.loads((package / "package.json").read_text(encoding="utf-8"))
        notices.append(f"{about['name']} {about['version']} ({about['license']})")
        notices.append(f"Source: {about['repository']['url']}")
        notices += [path.read_text(encoding="utf-8") for path in package.glob("LICENSE*")]
    return "\n\n".join(notices)
