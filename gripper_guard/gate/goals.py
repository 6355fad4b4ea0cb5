"""Judging a goal, which the arm will start on from wherever it is and however it moves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gripper_guard.errors import InputError, unknown_name
from gripper_guard.gate.judgement import Case, Judgement
from gripper_guard.gate.payload import Held, Nothing
from gripper_guard.gate.refusal import Refusal
from gripper_guard.gate.situation import Situation
from gripper_guard.motion.playback import Start
from gripper_guard.motion.robot import MOVING_KINDS, Robot
from gripper_guard.motion.trajectory import Trajectory


def judge_goal(
    trajectory: Trajectory, stamp_delay: float, situation: Situation, *, find_slowdown: bool = True
) -> Judgement:
    """Raises InputError for a move that is malformed or that would make the arm jump."""
    require_known_joints(trajectory, situation.models.robot)
    payload, arm, names = situation.payload, situation.arm, trajectory.joint_names
    if isinstance(payload, Nothing):
        return Judgement.of(payload)
    if obstacle := situation.obstacle or arm.lacks(names):
        return Judgement.of(obstacle)
    assert isinstance(payload, Held)
    case = Case(situation.models, trajectory, payload, arm.start(names, stamp_delay))
    judgement = case.judge(find_slowdown=find_slowdown)
    if judgement.allowed:
        for other in _other_beginnings(case, situation):
            if not (feared := other.judge(find_slowdown=find_slowdown)).allowed:
                return feared.noting(
                    "The arm is moving, and the controller may stop it dead to begin this goal. "
                    "Wait until it rests."
                )
    return judgement


def judge_rest(
    trajectory: Trajectory, start: Start, elapsed: float, situation: Situation
) -> Judgement:
    """The part of a running move that is still to come, `elapsed` seconds after it began."""
    payload, checker = situation.payload, situation.models.checker
    if not isinstance(payload, Held):
        return Judgement.of(payload)
    if isinstance(checker, Refusal):
        return Judgement.of(checker)
    spline = checker.spline(trajectory, start)
    elapsed = min(elapsed, spline.duration)
    positions, velocities = spline.sample(np.array([elapsed]), derivatives=1)
    present = Start(
        {**situation.arm.positions, **dict(zip(trajectory.joint_names, positions[:, 0].tolist()))},
        dict(zip(trajectory.joint_names, velocities[:, 0].tolist())),
        max(start.stamp_delay - elapsed, -trajectory.duration),
        measured=True,
    )
    judgement = Case(situation.models, trajectory, payload, present).judge()
    return judgement.noting(f"This is the rest of the running move, from {elapsed:.2f} s on.")


def require_known_joints(trajectory: Trajectory, robot: Robot | None) -> None:
    if robot is None:
        return
    known = [name for name, joint in robot.joints.items() if joint.kind in MOVING_KINDS]
    for name in trajectory.joint_names:
        if name not in known:
            raise InputError("joint_names", unknown_name("joint", name, known))


def require_fixed_base(situation: Situation) -> None:
    """For a move that has a multi-DOF part."""
    if not isinstance(situation.payload, Nothing):
        raise InputError("multi_dof_trajectory", "the load from a moving base cannot be judged")


def _other_beginnings(case: Case, situation: Situation) -> Iterator[Case]:
    """How else a moving arm may begin the goal.

    The controller freezes the joints that a goal omits. And one that cannot read velocities takes
    the arm to be at rest, so its lead-in starts with a dead stop.
    """
    arm, chain = situation.arm, case.checker.chain.joint_names
    moving = arm.moving(chain)
    leads_in = case.trajectory.times[0] + case.start.stamp_delay > 0
    blind = leads_in and (arm.estimated or not situation.controller_reads_velocity)
    stopped = [name for name in moving if blind or name not in case.trajectory.joint_names]
    if stopped:
        here = Trajectory(chain, [0.0], [[arm.positions[j] for j in chain]], [[0.0] * len(chain)])
        velocities = {name: arm.velocities[name] for name in stopped}
        yield replace(case, trajectory=here, start=Start(arm.positions, velocities, measured=True))
    if stopped and blind:
        yield replace(case, start=replace(case.start, velocities={}))
