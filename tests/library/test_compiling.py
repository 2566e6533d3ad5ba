"""Compiled kernels are never stale, and are safe to call."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np

import splinelib as sl
from splinelib.bases import piecewise


def test_a_kernel_is_rebuilt_when_a_file_that_it_uses_changes(tmp_path):
    package = tmp_path / "splinelib"
    package.mkdir()
    shutil.copy(Path(sl.__file__).with_name("compiling.py"), package)
    (package / "__init__.py").touch()
    head = "from splinelib.compiling import compiled\n"
    body = "@compiled\ndef {}():\n    return {}\n"
    (package / "step.py").write_text(
        head + "from splinelib.constants import SIZE\n" + body.format("step", "SIZE")
    )
    (package / "loop.py").write_text(
        head + "from splinelib import step\n" + body.format("loop", "step.step()")
    )
    code = "from splinelib.loop import loop; print(loop(), len(loop.stats.cache_hits))"
    env = os.environ | {"PYTHONPATH": str(tmp_path)}

    def value_and_hits(size):
        (package / "constants.py").write_text(f"SIZE = {size}\n")
        command = [sys.executable, "-B", "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    assert [value_and_hits(size) for size in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_code_that_two_processes_crossed_in_the_cache_is_compiled_again(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from splinelib.compiling import compiled\n"
        "@compiled\ndef last(values):\n    return values[-1]\n"
    )
    code = "from loop import last; print(last((1, 2)), last((1, 2, 3)), len(last.stats.cache_hits))"
    paths = os.pathsep.join([str(tmp_path), str(Path(sl.__file__).parents[1])])
    env = os.environ | {"PYTHONPATH": paths, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def values_and_hits():
        return subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split()

    assert values_and_hits() == ["2", "3", "0"]
    for_two, for_three = sorted(tmp_path.rglob("loop.last*.nbc"))
    shutil.copy(for_two, for_three)
    assert [values_and_hits(), values_and_hits()] == [["2", "3", "1"], ["2", "3", "2"]]


EXTENT = "import numpy, splinelib.arrays as a; print(a.extent(numpy.arange(3.0))[1], a.__file__)"


def test_the_package_imports_from_a_zip(tmp_path):
    package, archive = Path(sl.__file__).parent, tmp_path / "library.zip"
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in package.rglob("*.py"):
            zipped.write(file, file.relative_to(package.parent))
    env = os.environ | {"PYTHONPATH": str(archive)}
    said = subprocess.check_output([sys.executable, "-c", EXTENT], cwd=tmp_path, env=env, text=True)
    assert said.strip() == f"2.0 {archive / 'splinelib' / 'arrays.py'}"


def test_a_numba_with_another_cache_compiles_afresh():
    rename = (
        "from numba.core.caching import IndexDataCacheFile as Index; init = Index.__init__;"
        "Index.__init__ = lambda self, **k: init(self, **k) or delattr(self, '_source_stamp');"
    )
    command = [sys.executable, "-c", f"{rename} {EXTENT}; print(a._extent.stats.cache_path)"]
    said = subprocess.check_output(command, text=True).split()
    assert (said[0], said[-1]) == ("2.0", "None")


def test_an_inlined_step_can_be_called_from_python():
    assert piecewise._bisect(np.arange(5.0), 2.5, 0, 5) == 3
