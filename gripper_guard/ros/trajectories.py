"""JointTrajectory messages and times, to and from the library's types."""

from __future__ import annotations

from typing import Any

from builtin_interfaces.msg import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from gripper_guard.motion.trajectory import Point, Trajectory


def seconds(time: Any) -> float:
    """Of a Time or a Duration message."""
    return float(time.sec + time.nanosec / 1e9)


def duration(time: float) -> Duration:
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Duration(sec=sec, nanosec=nanosec)


def from_message(message: JointTrajectory) -> Trajectory:
    """Raises InputError if it is malformed."""
    points = (
        Point(seconds(it.time_from_start), it.positions, it.velocities, it.accelerations)
        for it in message.points
    )
    return Trajectory.from_points(message.joint_names, points, message.header.frame_id)


def to_message(trajectory: Trajectory) -> JointTrajectory:
    """With a zero stamp, which means "start now"."""
    message = JointTrajectory(joint_names=list(trajectory.joint_names))
    message.header.frame_id = trajectory.frame_id
    message.points = [
        JointTrajectoryPoint(
            positions=point.positions,
            velocities=point.velocities,
            accelerations=point.accelerations,
            time_from_start=duration(point.time),
        )
        for point in trajectory.points()
    ]
    return message
