"""The names of pad materials, which tie a gripper's pad to an object's friction."""

from __future__ import annotations

import difflib
import re

from gripper_guard.files.reading.node import Node
from gripper_guard.grasp.objects import ANY_PAD

# A pad may be of any material, but a near miss of these would silently get the default friction.
_USUAL = (ANY_PAD, "silicone", "rubber")


def material_name(given: str, node: Node) -> str:
    name = given.strip().casefold()
    for usual in difflib.get_close_matches(name, _USUAL, n=1, cutoff=0.8):
        if usual not in re.split(r"[^a-z]+", name):
            raise node.error(f"{given!r} looks misspelt (did you mean {usual!r}?)")
    return name
