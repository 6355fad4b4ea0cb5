"""What a load demands of two pads on one object, at the worst end of every uncertain figure."""

from __future__ import annotations

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gripper_guard.arrays import Array, cross, norm, placement, skew
from gripper_guard.grasp.friction import (
    Pair,
    has_closure,
    parallel_mean_force,
    tapered_mean_force,
)
from gripper_guard.grasp.load import Load
from gripper_guard.grasp.objects import GraspObject
from gripper_guard.gripper.gripper import Gripper

# A flat patch carries as little as 0.9 of the friction ellipsoid that stands in for it.
PATCH_FACTOR = 1.1
# An error in the centre of mass adds a torque from a disc. The need is convex in the torque, so
# the corners of a polygon drawn around that disc bound it.
_CORNERS = 12
_ANGLES = (np.arange(_CORNERS)[:, None] + 0.5) * math.tau / _CORNERS
_POLYGON = np.array([np.cos(_ANGLES), np.sin(_ANGLES)]) / math.cos(math.pi / _CORNERS)


class Demand(NamedTuple):
    """Newtons at each sample."""

    grip: Array  # least preload per pad, safety factor included; inf where none holds
    press: Array  # what the load adds to the harder-pressed pad: see Contacts.contact_force
    backdrive: Array  # what the load adds to the force on the actuator


class Faces(NamedTuple):
    """One geometry that the grasp may have."""

    half_width: float  # m
    taper: float  # rad
    tilt: float  # rad about x, by which a hinged jaw leans the line between the contacts


class Contacts:
    """The grasp of one object by one gripper."""

    def __init__(self, gripper: Gripper, held: GraspObject) -> None:
        self.gripper, self.object = gripper, held
        self.friction = held.friction_on(gripper.pad_material).low
        self.faces = [faces for width in held.width.ends for faces in self._faces_at(width)]
        self.steepest_taper = max(abs(faces.taper) for faces in self.faces)
        self.has_closure = has_closure(self.friction, self.steepest_taper)
        self._normal_share = gripper.press_gain * max(math.cos(f.taper) for f in self.faces)
        self._twist_radius = 2 / 3 * gripper.pad_radius
        self._com = np.array(held.com)
        # The share of a sideways load that pad 1 takes. A fixed jaw takes from half, on soft pads,
        # to all of it and the moving jaw's own inertia too.
        self._shares = (0.5, 1 + gripper.jaw_mass / held.mass.high) if gripper.one_fixed else (0.5,)

    def demand(self, load: Load) -> Demand:
        with np.errstate(over="ignore", invalid="ignore"):
            demands = [self._demand_on(faces, load) for faces in self.faces]
            worst = (reduce(np.maximum, figures) for figures in zip(*demands))
            # A load so absurd that it overflows must read as too much, never as nothing.
            return Demand(*(np.where(np.isnan(figure), np.inf, figure) for figure in worst))

    def contact_force(self, preload: float, press: ArrayLike) -> Array:
        """The most force on one pad, square to its face."""
        return np.add(preload * self._normal_share, press)

    def crushing_preload(self, press: float) -> float:
        """The preload that brings a pad to the crush limit."""
        return (self.object.crush.low - press) / self._normal_share

    def pad_forces(self, load: Load, preload: float) -> Array:
        """(pad, xyz, n): the force of each pad on the nominal object, in the grasp frame.

        For pictures. The verdict also counts twist and uncertainty, so it fails sooner.
        """
        faces = self.faces[0]
        force, torque = self._wrench(load, faces)
        x, z = _shear(force, torque, faces)
        side = force[1] / 2
        forces = np.array([[x[0], preload + side, z[0]], [x[1], side - preload, z[1]]])
        return np.einsum("ij,pjn->pin", _turn_about_x(faces.tilt), forces)

    def _faces_at(self, width: float) -> list[Faces]:
        taper, wedge = self.object.taper, self.gripper.wedge(width)
        tilt = -wedge if self.gripper.one_fixed else 0.0
        # A pad at an angle to the face touches on an edge, whose normal may be either's.
        signs = {math.copysign(1.0, angle) for angle in (taper, wedge) if angle} or {1.0}
        return [Faces(width / 2, s * (abs(taper) + abs(wedge)), tilt) for s in sorted(signs)]

    def _wrench(self, load: Load, faces: Faces) -> tuple[Array, Array]:
        """The force on the object, and the torque about the origin, in the contacts' axes."""
        mass, spin, spin_up = (
            self.object.mass.high,
            load.angular_velocity,
            load.angular_acceleration,
        )
        gyration = self.object.gyration or (2 * faces.half_width / math.sqrt(6),) * 3
        inertia = mass * np.square(gyration)[:, None]
        force, torque = mass * load.acceleration, inertia * spin_up
        if len(set(gyration)) > 1:
            torque += cross(spin, inertia * spin)
        if self._com.any():
            com_cross = skew(self._com)
            force -= mass * (com_cross @ spin_up + cross(spin, com_cross @ spin))
            torque += com_cross @ force
        if faces.tilt:
            turn = _turn_about_x(faces.tilt).T
            return turn @ force, turn @ torque
        return force, torque

    def _demand_on(self, faces: Faces, load: Load) -> Demand:
        force, torque = self._wrench(load, faces)
        torques = torque[:, None] + self._com_error_torques(force)
        x, z = _shear(force, torques, faces)
        side, twist = force[1], torques[1] / self._twist_radius
        stray_force, stray_shear = self._com_error_swing(load, faces)
        stray_side = self._shares[-1] * stray_force

        if self.has_closure:
            patch = self._twist_radius / faces.half_width
            mean = (
                tapered_mean_force(x, z, twist, side, self.friction, faces.taper, patch)
                if faces.taper
                else parallel_mean_force(x, z, twist, side, self.friction)
            )
            grip = mean.max(axis=0) + np.maximum(0.0, (0.5 - self._shares[-1]) * side)
            grip += stray_side + stray_shear / math.tan(math.atan(self.friction) - abs(faces.taper))
            grip *= PATCH_FACTOR * self.gripper.safety_factor
        else:
            grip = np.full_like(side, np.inf)

        sin, cos = math.sin(faces.taper), math.cos(faces.taper)
        lean = [(along * sin).max(axis=0) if sin else 0.0 for along in z]
        presses = [
            np.maximum(share * side * cos + lean[0], (share - 1) * side * cos + lean[1])
            for share in self._shares
        ]
        press = reduce(np.maximum, presses) + stray_side + stray_shear * abs(sin)
        # Linked jaws pass a sideways load to the frame; a single moving jaw takes up to half.
        backdrive = np.maximum(0.0, -side / 2) if self.gripper.one_fixed else np.zeros_like(side)
        return Demand(grip, press, backdrive)

    def _com_error_torques(self, force: Array) -> Array:
        """(3, corners, n): the torques that `force` gains when it acts off the nominal centre."""
        error = self.object.com_error
        if not error:
            return np.zeros((3, 1, 1))
        fx, fy, fz = force
        shear = np.sqrt(fx**2 + fz**2)
        flat = shear < 1e-12
        cos, sin = (fx + flat) / (shear + flat), fz / (shear + flat)
        size = norm(force)
        # Two torques square to the force and to each other, each of the force's size.
        first = np.array([-fy * cos, shear, -fy * sin])
        second = np.array([-size * sin, np.zeros_like(size), size * cos])
        return first[:, None] * (error * _POLYGON[0]) + second[:, None] * (error * _POLYGON[1])

    def _com_error_swing(self, load: Load, faces: Faces) -> tuple[Array | float, Array | float]:
        """Bounds on the force, and on one pad's shear, that rotation adds to an offset mass."""
        error = self.object.com_error
        if not error:
            return 0.0, 0.0
        swing = norm(load.angular_acceleration) + norm(load.angular_velocity) ** 2
        force = self.object.mass.high * error * swing
        arm = math.hypot(*self.object.com) + error
        resisting_arm = 2 * min(faces.half_width, self._twist_radius * math.cos(faces.taper))
        return force, force * (0.5 + arm / resisting_arm)


def _shear(force: Array, torque: Array, faces: Faces) -> tuple[Pair, Pair]:
    """The x forces and the z forces of pad 1 (at -y) and pad 2."""
    x_couple, z_couple = torque[2] / (2 * faces.half_width), torque[0] / (2 * faces.half_width)
    x, z = force[0] / 2, force[2] / 2
    return (x + x_couple, x - x_couple), (z - z_couple, z + z_couple)


def _turn_about_x(angle: float) -> Array:
    return placement((0.0, 0.0, 0.0), (angle, 0.0, 0.0))[:3, :3]
