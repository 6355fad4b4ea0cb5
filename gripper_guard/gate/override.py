"""The way out when every move is vetoed: one slow move, on request."""

from __future__ import annotations

import numpy as np

from gripper_guard.errors import InputError
from gripper_guard.gate.goals import require_known_joints
from gripper_guard.gate.situation import Situation
from gripper_guard.motion.playback import controller_spline
from gripper_guard.motion.trajectory import Trajectory

_METRES_PER_RADIAN = 0.2  # turns the speed limit into one for prismatic joints
_FRACTIONS = np.linspace(0.0, 1.0, 17)


def require_slow(trajectory: Trajectory, stamp_delay: float, situation: Situation) -> None:
    """Raise InputError unless the move is well formed and slow. It needs no model or gripper."""
    robot, arm, names = situation.models.robot, situation.arm, trajectory.joint_names
    require_known_joints(trajectory, robot)
    start = arm.start(names, stamp_delay)
    if not start.measured and (trajectory.times[0] or stamp_delay or len(trajectory.times) == 1):
        raise InputError(
            "point 0", "without joint_states, a move must start at time 0 from where the arm is"
        )
    continuous = robot.continuous_joints if robot else ()
    spline = controller_spline(trajectory, start, situation.models.options, continuous)
    speeds = np.abs(spline.across_pieces(_FRACTIONS, 1)).max(axis=(0, 2))
    for name, speed in zip(names, speeds):
        slides = robot is not None and robot.joints[name].kind == "prismatic"
        limit = situation.settings.override_speed * (_METRES_PER_RADIAN if slides else 1.0)
        if not speed <= limit:
            unit = "m/s" if slides else "rad/s"
            raise InputError(name, f"reaches {speed:.3g} {unit}, and the limit is {limit:g} {unit}")
