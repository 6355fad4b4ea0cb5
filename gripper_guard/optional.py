"""Packages that only some features need."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gripper_guard.errors import GripperGuardError


class MissingPackageError(GripperGuardError):
    """A feature needs a package that is not installed."""


def require(module: str, package: str | None = None) -> Any:
    """Import `module`, or say how to install it. `package` is its pip name, where that differs."""
    name = package or module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingPackageError(
            f"this needs the package {name} ({error}). Install it with: pip install {name}"
        ) from error
    except Exception as error:
        raise MissingPackageError(
            f"the package {name} is installed but does not load ({error!r}). "
            "Install a version of it that suits this Python and NumPy."
        ) from error


@contextmanager
def progress(label: str, total: int | None, unit: str = "it") -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar on stderr. Without tqdm or a terminal there is none."""
    try:
        from tqdm import tqdm
    except ImportError:
        yield lambda _count: None
        return
    with tqdm(desc=label, total=total, unit=unit, disable=None, leave=False) as bar:
        yield bar.update
