"""How the actuator moves the jaws. Each file here is a `mechanism: {type: ...}` of the profile.

A file has `PROPERTIES` and `REQUIRED`, the JSON Schema of its keys, and `from_profile(entry)`,
which returns a `Linkage` or a `ForceControl`, or raises InputError with the key as its place.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from gripper_guard.span import Span


class Linkage(Protocol):
    """Jaws on a position servo. Gaps are in metres, and a larger angle (rad) opens them."""

    @property
    def gap_range(self) -> Span:
        """The gaps that can be commanded. Below zero, the fingers take up the rest."""

    def gap(self, angle: float) -> float:
        """The gap between unloaded pads."""

    def angle(self, gap: float) -> float:
        """The inverse of `gap`."""

    def lever(self, width: float) -> float:
        """Metres of closure per radian on an object this wide; the pad force is torque over it."""

    def wedge(self, width: float) -> float:
        """Half the angle between the pads (rad); positive opens toward the fingertips."""


@dataclass(frozen=True)
class ForceControl:
    """Parallel jaws that are told a force, in newtons per pad."""

    force_range: Span
    tolerance: float = 0.0  # share by which the real force may miss the command

    def grip(self, command: float) -> Span:
        return Span(command * (1 - self.tolerance), command * (1 + self.tolerance))
