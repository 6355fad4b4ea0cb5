"""Solids for printing. They are manifold3d's, and in millimetres, as slicers expect."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gripper_guard.errors import GripperGuardError
from gripper_guard.optional import require

Solid = Any  # manifold3d.Manifold
Outline = Any  # manifold3d.CrossSection

THINNEST_WALL_MM = 0.8  # two lines of a 0.4 mm nozzle
_SLIVER_MM = 1e-3
_CIRCLE_SIDES = 48


def polygon(*rings: ArrayLike) -> Outline:
    """The area inside rings of (n, 2) points, in either direction. A ring in a ring is a hole."""
    cad = require("manifold3d")
    contours = [np.array(ring, dtype=float) for ring in rings]
    if hasattr(cad, "FillRule"):  # before manifold3d 4
        return cad.CrossSection(contours, cad.FillRule.EvenOdd)
    return cad.CrossSection.even_odd(contours)


def circle(radius: float, centre: tuple[float, float] = (0, 0)) -> Outline:
    return require("manifold3d").CrossSection.circle(radius, _CIRCLE_SIDES).translate(centre)


def rectangle(x: tuple[float, float], y: tuple[float, float]) -> Outline:
    """The area between two values of x and two of y, each in either order."""
    return polygon([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])])


def prism(outline: Outline, z: tuple[float, float]) -> Solid:
    """The outline, filled between two heights in either order."""
    return outline.extrude(abs(z[1] - z[0])).translate((0, 0, min(z)))


def box(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Solid:
    return prism(rectangle(x, y), z)


def to_mesh(solid: Solid) -> Any:
    """The solid as a trimesh.Trimesh, as a reader of its STL file will see it."""
    # STL has single precision and no shared vertices, so slivers would collapse into holes.
    mesh = solid.as_original().simplify(_SLIVER_MM).to_mesh()
    return require("trimesh").Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts)


def stl_bytes(solid: Solid, name: str) -> bytes:
    """A binary STL file. A part that is not one watertight piece is an error, under its `name`."""
    mesh = to_mesh(solid)
    pieces = sum(piece.volume() > 0 for piece in solid.decompose())
    if pieces != 1 or not mesh.is_volume:
        raise GripperGuardError(f"{name} is not one watertight piece, so it cannot be printed")
    return bytes(mesh.export(file_type="stl"))
