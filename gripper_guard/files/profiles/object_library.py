"""The entries of an objects file become `GraspObject`s, found by name or by MoveIt id."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from gripper_guard.errors import InputError, unknown_name
from gripper_guard.files import schemas
from gripper_guard.files.profiles.materials import material_name
from gripper_guard.files.profiles.units import (
    Conversions,
    as_given,
    convert,
    milli,
    milli_span,
    vector_of,
)
from gripper_guard.files.reading.conform import conform
from gripper_guard.files.reading.node import Node
from gripper_guard.grasp.objects import ANY_PAD, GraspObject
from gripper_guard.span import Span

_WILDCARD = re.compile(r"[*?]|\[.*?\]")


class ObjectLibrary(Mapping[str, GraspObject]):
    def __init__(self, source: str, nodes: Mapping[str, Node]) -> None:
        self.source = source
        #: The tidied entries that the objects were made from, for writing them out again.
        self.entries: dict[str, Mapping[str, Any]] = {}
        self._objects: dict[str, GraspObject] = {}
        self._spelling: dict[str, str] = {}
        for name, node in nodes.items():
            if not name.strip():
                raise node.error("an object needs a name")
            if self._spelling.setdefault(name.casefold(), name) != name:
                raise node.error(f"the object {name!r} is given twice, in different letter case")
            entry = self.entries[name] = conform(node, schemas.object_schema())
            friction = _friction(node.field("friction"), entry["friction"])
            self._objects[name] = GraspObject(name, friction=friction, **convert(entry, _FIELDS))

    def __getitem__(self, name: str) -> GraspObject:
        return self._objects[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._objects)

    def __len__(self) -> int:
        return len(self._objects)

    def named(self, name: str) -> GraspObject:
        """The object of that name in any letter case, or an InputError listing the known ones."""
        if name.casefold() not in self._spelling:
            raise InputError(self.source, unknown_name("object", name, self))
        return self[self._spelling[name.casefold()]]

    def for_moveit_id(self, object_id: str) -> GraspObject:
        """The object of that name, or else the one with the most specific pattern in `ids`."""
        if object_id.casefold() in self._spelling:
            return self.named(object_id)
        matches = [
            (len(_WILDCARD.sub("", pattern)), held.name)
            for held in self.values()
            for pattern in held.ids
            if fnmatchcase(object_id.casefold(), pattern.casefold())
        ]
        if not matches:
            cause = unknown_name("object", object_id, self)
            raise InputError(self.source, f"{cause}. Add it to the `ids` of one of them")
        most_letters = max(matches)[0]
        best = sorted({name for letters, name in matches if letters == most_letters})
        if len(best) > 1:
            cause = f"the id {object_id!r} fits the `ids` of {' and '.join(best)} equally well"
            raise InputError(self.source, cause)
        return self[best[0]]


def _friction(node: Node, value: Any) -> dict[str, Span]:
    if not node.is_mapping:
        return {ANY_PAD: Span.of(value)}
    by_material: dict[str, Span] = {}
    for given, child in node.entries().items():
        material = material_name(given, child)
        if material in by_material:
            raise child.error(f"the key {material!r} is given twice")
        by_material[material] = Span.of(value[given])
    return by_material


_FIELDS: Conversions = {
    "mass_g": ("mass", milli_span),
    "crush_N": ("crush", Span.of),
    "width_mm": ("width", milli_span),
    "taper_deg": ("taper", math.radians),
    "com_mm": ("com", vector_of(milli)),
    "com_error_mm": ("com_error", milli),
    "gyration_mm": ("gyration", vector_of(milli)),
    "stiffness_N_per_mm": ("stiffness", lambda stiffness: stiffness * 1000),
    "grip_N": ("grip", as_given),
    "ids": ("ids", tuple),
    "source": ("source", as_given),
}
