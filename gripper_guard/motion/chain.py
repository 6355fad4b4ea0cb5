"""Forward kinematics from the root to one frame, for all samples at once.

Everything that is wanted at the tip is a spatial vector (angular part, then linear part): the
twist, the acceleration, and the root's x and y axes taken as lines, which together give the pose.
So one 6x6 product per link carries them all, and each joint only turns them about its own z.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gripper_guard.arrays import Array, cross, placement, skew
from gripper_guard.errors import InputError, unknown_name
from gripper_guard.motion.playback import Start
from gripper_guard.motion.robot import MOVING_KINDS, Robot

_X_AXIS, _Y_AXIS, _TWIST, _ACCELERATION = range(4)
# Larger batches leave the cache, and smaller ones spend their time calling NumPy.
_BATCH = 5120


@dataclass(frozen=True, eq=False)
class FrameMotion:
    """A frame's motion at n samples. Vectors are (3, n), in the root's axes unless named local."""

    spatial: Array  # (6, 3 or 4, n), in the frame's own axes

    def __getitem__(self, samples: slice) -> FrameMotion:
        part = FrameMotion(self.spatial[..., samples])
        if "rotation" in vars(self):
            vars(part)["rotation"] = self.rotation[..., samples]
        return part

    @cached_property
    def rotation(self) -> Array:
        """(3, 3, n), from the frame's axes to the root's."""
        x_axis, y_axis = self.spatial[:3, _X_AXIS], self.spatial[:3, _Y_AXIS]
        return np.array([x_axis, y_axis, cross(x_axis, y_axis)])

    @property
    def position(self) -> Array:
        about_x = self.to_root(self.spatial[3:, _X_AXIS])  # x axis cross position
        about_y = self.to_root(self.spatial[3:, _Y_AXIS])
        return np.array([-about_y[2], about_x[2], -about_x[1]])

    @property
    def local_angular_velocity(self) -> Array:
        return self.spatial[:3, _TWIST]

    @property
    def local_velocity(self) -> Array:
        return self.spatial[3:, _TWIST]

    @property
    def local_angular_acceleration(self) -> Array:
        return self.spatial[:3, _ACCELERATION]

    @property
    def local_acceleration(self) -> Array:
        """Of the frame's origin, as an accelerometer would read it without gravity."""
        turning = cross(self.local_angular_velocity, self.local_velocity)
        return self.spatial[3:, _ACCELERATION] + turning

    @property
    def angular_velocity(self) -> Array:
        return self.to_root(self.local_angular_velocity)

    @property
    def velocity(self) -> Array:
        return self.to_root(self.local_velocity)

    @property
    def twist(self) -> Array:
        """(2, 3, n): the angular velocity, then the velocity."""
        return np.array([self.angular_velocity, self.velocity])

    @property
    def angular_acceleration(self) -> Array:
        return self.to_root(self.local_angular_acceleration)

    @property
    def acceleration(self) -> Array:
        return self.to_root(self.local_acceleration)

    def to_root(self, vectors: Array) -> Array:
        return np.einsum("ijn,jn->in", self.rotation, vectors)

    def to_local(self, vectors: Array) -> Array:
        return np.einsum("ijn,in->jn", self.rotation, vectors)


class Chain:
    """The moving joints from a robot's root to a frame that sits at `offset` (4x4) in `link`."""

    def __init__(self, robot: Robot, link: str, offset: Array | None = None) -> None:
        self.robot = robot
        joints, transforms, pending = [], [], np.eye(4)
        for joint in robot.path_to(link):
            pending = pending @ placement(joint.xyz, joint.rpy)
            if joint.kind in MOVING_KINDS:
                to_z = _z_onto(np.array(joint.axis))
                joints.append(joint)
                transforms.append(pending @ to_z)
                pending = to_z.T
            elif joint.kind != "fixed":
                raise InputError(
                    f"joint {joint.name}",
                    f"is {joint.kind}; between the root and {link} only revolute, continuous, "
                    "prismatic and fixed joints can be judged",
                )
        transforms.append(pending if offset is None else pending @ offset)
        self.moving_joints = tuple(joint.name for joint in joints)
        self._leaders = [robot.leader(name) for name in self.moving_joints]
        self._slides = [joint.kind == "prismatic" for joint in joints]
        self._carriers = [_spatial_inverse(transform) for transform in transforms]
        #: The joints whose positions fix the frame: a mimic joint gives way to its leader.
        self.joint_names = tuple(dict.fromkeys(leader.joint for leader in self._leaders))
        #: No joint moves the frame by more metres per radian than this.
        self.reach = (
            np.inf if any(self._slides) else sum(np.linalg.norm(t[:3, 3]) for t in transforms)
        )

    def joint_map(self, names: Sequence[str], start: Start) -> tuple[Array, Array]:
        """A matrix and offsets that turn positions of `names` into those of the moving joints.

        Joints that `names` omits stay where `start` has them.
        """
        for name in names:
            self._require_commandable(name, names)
        matrix = np.zeros((len(self._leaders), len(names)))
        offsets = np.array([leader.offset for leader in self._leaders])
        for row, leader in enumerate(self._leaders):
            if leader.joint in names:
                matrix[row, names.index(leader.joint)] = leader.multiplier
            else:
                offsets[row] += leader.multiplier * start.position(leader.joint)
        return matrix, offsets

    def motion(
        self, positions: Array, velocities: Array, accelerations: Array | None = None
    ) -> FrameMotion:
        """The frame's motion, from arrays of shape (moving joints, n)."""
        count = positions.shape[1]
        if count <= _BATCH:
            return FrameMotion(self._carry(positions, velocities, accelerations))
        spatial = np.empty((6, 3 if accelerations is None else 4, count))
        for first in range(0, count, _BATCH):
            part = np.s_[..., first : first + _BATCH]
            spatial[part] = self._carry(
                positions[part],
                velocities[part],
                None if accelerations is None else accelerations[part],
            )
        return FrameMotion(spatial)

    def _carry(self, positions: Array, velocities: Array, accelerations: Array | None) -> Array:
        shape = (6, 3 if accelerations is None else 4, positions.shape[1])
        state, spare = np.zeros(shape), np.empty(shape)
        x_part, y_part = np.empty((2, 2, *shape[1:]))
        state[0, _X_AXIS] = state[1, _Y_AXIS] = 1.0
        # One tangent of the half angle costs far less than a sine and a cosine.
        tangent = np.tan(0.5 * positions)
        scale = 2.0 / (1.0 + tangent * tangent)
        sines, cosines = tangent * scale, scale - 1.0
        for joint, slides in enumerate(self._slides):
            np.matmul(self._carriers[joint], state.reshape(6, -1), out=spare.reshape(6, -1))
            state, spare = spare, state
            x, y = state[0::3], state[1::3]
            if slides:
                x[1] += y[0] * positions[joint]
                y[1] -= x[0] * positions[joint]
            else:
                np.multiply(x, sines[joint], out=x_part)
                np.multiply(y, sines[joint], out=y_part)
                x *= cosines[joint]
                x += y_part
                y *= cosines[joint]
                y -= x_part
            along_axis = 5 if slides else 2
            state[along_axis, _TWIST] += velocities[joint]
            if accelerations is not None:
                state[along_axis, _ACCELERATION] += accelerations[joint]
                source, target = (0, 1) if slides else (slice(None), slice(None))
                x[target, _ACCELERATION] += y[source, _TWIST] * velocities[joint]
                y[target, _ACCELERATION] -= x[source, _TWIST] * velocities[joint]
        np.matmul(self._carriers[-1], state.reshape(6, -1), out=spare.reshape(6, -1))
        return spare

    def _require_commandable(self, name: str, names: Sequence[str]) -> None:
        joint = self.robot.joints.get(name)
        if joint is None or joint.kind not in MOVING_KINDS:
            known = [j.name for j in self.robot.joints.values() if j.kind in MOVING_KINDS]
            raise InputError("joint_names", unknown_name("joint", name, known))
        if joint.mimic and name in self.moving_joints:
            leader = self.robot.leader(name).joint
            if leader not in names:
                raise InputError("joint_names", f"{name} only mimics {leader}: command that one")


def _z_onto(axis: Array) -> Array:
    """A 4x4 rotation that turns z onto `axis`."""
    z = axis / np.linalg.norm(axis)
    x = np.cross(np.eye(3)[np.abs(z).argmin()], z)
    x /= np.linalg.norm(x)
    transform = np.eye(4)
    transform[:3, :3] = np.array([x, np.cross(z, x), z]).T
    return transform


def _spatial_inverse(child_to_parent: Array) -> Array:
    """The 6x6 matrix that takes a spatial vector from the parent's frame to the child's."""
    inverse = child_to_parent[:3, :3].T
    shift = -inverse @ skew(child_to_parent[:3, 3])
    return np.block([[inverse, np.zeros((3, 3))], [shift, inverse]])
