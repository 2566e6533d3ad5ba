"""Saving over a file treats it as writing into it would."""

import os
import stat

import pytest

import splinelib as sl

FIT = sl.smoothing_spline([0, 1, 2, 3], [0, 1, 1, 0], df=3)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o664])
def test_a_file_keeps_its_permissions(tmp_path, permissions):
    path = tmp_path / "fit"
    path.touch()
    path.chmod(permissions)
    FIT.save(path)
    assert mode(path) == permissions
    assert os.listdir(tmp_path) == ["fit"]


def test_a_new_file_has_the_usual_permissions(tmp_path):
    FIT.save(tmp_path / "fit")
    (tmp_path / "plain").write_text("")
    assert mode(tmp_path / "fit") == mode(tmp_path / "plain")


def test_a_link_is_followed(tmp_path):
    (tmp_path / "latest").symlink_to("fit")
    for _ in "new", "again":
        FIT.save(tmp_path / "latest")
        assert (tmp_path / "latest").is_symlink()
        assert sl.load(tmp_path / "fit")(1.5) == FIT(1.5)


@pytest.mark.parametrize(("name", "kind"), [("absent/fit", FileNotFoundError), ("", OSError)])
def test_an_error_names_the_path_that_was_given(tmp_path, name, kind):
    with pytest.raises(kind) as caught:
        FIT.save(tmp_path / name)
    assert caught.value.filename == str(tmp_path / name)
    assert not os.listdir(tmp_path)
