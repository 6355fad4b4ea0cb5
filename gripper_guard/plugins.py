"""Folders in which each file is one choice, so that a new choice is one new file."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache
from types import ModuleType


@cache
def modules_in(package: str) -> dict[str, ModuleType]:
    """The package's modules by name, without those that start with an underscore."""
    folders = importlib.import_module(package).__path__
    names = sorted(m.name for m in pkgutil.iter_modules(folders) if not m.name.startswith("_"))
    return {name: importlib.import_module(f"{package}.{name}") for name in names}
