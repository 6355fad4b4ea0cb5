"""URDF files."""

from __future__ import annotations

from gripper_guard.files import limits
from gripper_guard.files.reading.text import FilePath, read_text
from gripper_guard.motion.robot import Robot


def read_urdf(path: FilePath) -> str:
    return read_text(path, limits.URDF_BYTES)


def load_robot(path: FilePath) -> Robot:
    """Read a URDF file. Raises InputError with the place and the cause."""
    return Robot.from_urdf(read_urdf(path), str(path))
