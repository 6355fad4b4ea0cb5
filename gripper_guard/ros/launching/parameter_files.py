"""Read a ROS parameter file as one node would, but refuse what that node would silently ignore."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from gripper_guard.errors import InputError, unknown_name
from gripper_guard.files.reading.node import Node
from gripper_guard.files.reading.text import FilePath
from gripper_guard.files.reading.yaml_reader import read_yaml
from gripper_guard.parameter import Parameter

_SECTION = "ros__parameters"
_WILDCARDS = {"**": "(/[^/]+)*", "*": "/[^/]+"}


def read_parameters(path: FilePath, node: str, known: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values for the fully qualified `node`. A later section overrides an earlier one."""
    values = {}
    for pattern, section in _sections(read_yaml(path), "/"):
        if not _matches(pattern, node):
            continue
        for name, value in section.entries().items():
            if name in known:
                values[name] = typed(value, known[name])
            elif not pattern.endswith("*"):  # a section for every node has others' parameters too
                raise value.error(unknown_name("parameter", name, known))
    return values


def typed(value: Node, declared: Parameter) -> Any:
    """`value` in the parameter's type, and within its range."""
    kind = type(declared.default)
    given = [item.text() for item in value.items()] if kind is tuple else value.of_type(kind)
    try:
        return declared.accept("", given)
    except InputError as error:
        raise value.error(error.cause) from None


def _sections(entry: Node, name: str) -> Iterator[tuple[str, Node]]:
    """A node's name may be split over several levels of keys."""
    if not entry.is_mapping:
        raise entry.error(f"parameters belong under a node's name, and then `{_SECTION}:`")
    for key, child in entry.entries().items():
        if key == _SECTION:
            yield name, child
        else:
            yield from _sections(child, posixpath.join(name, key.strip("/")))


def _matches(pattern: str, node: str) -> bool:
    parts = [_WILDCARDS.get(part, "/" + re.escape(part)) for part in pattern.split("/") if part]
    return re.fullmatch("".join(parts), node) is not None
