"""The motion that the held object feels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gripper_guard.arrays import Array
from gripper_guard.motion.chain import FrameMotion


@dataclass(frozen=True, eq=False)
class Load:
    """Vectors of shape (3, n), in the grasp frame."""

    acceleration: Array  # m/s^2 of the frame's origin, minus gravity: it points up at rest
    angular_velocity: Array  # rad/s
    angular_acceleration: Array  # rad/s^2

    @classmethod
    def steady(cls, acceleration: Array) -> Load:
        """A load without rotation."""
        none = np.zeros_like(acceleration)
        return cls(acceleration, none, none)

    @classmethod
    def at_rest(cls, motion: FrameMotion, gravity: Array) -> Load:
        """Standing still in each pose of `motion`."""
        return cls.steady(-np.einsum("ijn,i->jn", motion.rotation, gravity))

    @classmethod
    def instant(cls, motion: FrameMotion, gravity: Array) -> Load:
        """The load at each sample of a motion that has accelerations, without averaging."""
        return cls(
            motion.to_local(motion.acceleration) + cls.at_rest(motion, gravity).acceleration,
            motion.to_local(motion.angular_velocity),
            motion.to_local(motion.angular_acceleration),
        )
