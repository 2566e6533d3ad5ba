"""Run the project's R scripts. ``python -m tests.references.refresh`` stores their output anew."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from splinelib import datasets

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = [
    ROOT / "tests/references/building_a_gam.R",
    ROOT / "tests/references/correlated.R",
    ROOT / "tests/references/engine.R",
    ROOT / "tests/references/models.R",
    ROOT / "tests/references/more_models.R",
    ROOT / "tests/references/regression_chapters.R",
    ROOT / "tests/references/splines.R",
    ROOT / "tests/references/surfaces.R",
    ROOT / "splinelib/datasets/r_session/session.R",
]


def run_script(script, rscript="Rscript"):
    """Return the JSON that `script` prints when run beside the CSV files that the scripts read."""
    with tempfile.TemporaryDirectory() as folder:
        for load in datasets.hill, datasets.sine, datasets.temperature:
            pd.DataFrame(load()).to_csv(Path(folder, f"{load.__name__}.csv"))
        return subprocess.check_output([rscript, "--vanilla", script], cwd=folder, text=True)


if __name__ == "__main__":
    for script in SCRIPTS:
        script.with_suffix(".json").write_text(run_script(script), encoding="utf-8")
