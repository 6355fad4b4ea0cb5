import pytest

from gripper_guard.optional import MissingPackageError, require


def test_a_missing_package_comes_with_its_install_command():
    with pytest.raises(MissingPackageError, match="pip install not-there"):
        require("not_there.part", "not-there")


def test_a_package_that_fails_as_it_loads_is_named(tmp_path, monkeypatch):
    (tmp_path / "too_new.py").write_text("raise TypeError('needs a newer NumPy')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingPackageError, match=r"too_new is installed.*newer NumPy"):
        require("too_new")
