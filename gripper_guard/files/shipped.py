"""Where the files under config/ are, however the package was installed."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from gripper_guard.errors import GripperGuardError


def path(*parts: str) -> Path:
    """A shipped file or folder: `path("objects.yaml")`, or `path()` for config/ itself."""
    return _config_folder().joinpath(*parts)


@cache
def _config_folder() -> Path:
    here = Path(__file__)
    # colcon's --symlink-install links this file into the checkout, hence both spellings.
    for package in (here.absolute().parents[1], here.resolve().parents[1]):
        in_wheel, in_checkout = package / "config", package.parent / "config"
        in_prefix = [prefix / "share" / "gripper_guard" / "config" for prefix in package.parents]
        for folder in (in_wheel, in_checkout, *in_prefix):
            if (folder / "schemas").is_dir() and (folder / "gripper.yaml").is_file():
                return folder
    raise GripperGuardError("the package's config folder is missing; install gripper_guard again")
