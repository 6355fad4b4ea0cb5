"""Judging plans, which may run later or never, and so start from their own first state."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gripper_guard.errors import InputError
from gripper_guard.gate.goals import require_known_joints
from gripper_guard.gate.judgement import Case, Judgement
from gripper_guard.gate.payload import Held, Nothing, Payload, declared
from gripper_guard.gate.refusal import Refusal
from gripper_guard.gate.situation import Situation
from gripper_guard.motion.playback import Start
from gripper_guard.motion.trajectory import Trajectory
from gripper_guard.span import Span


def judge_plan(
    trajectory: Trajectory, situation: Situation, start: Mapping[str, float] | None = None
) -> Judgement:
    """`start` is the plan's own start state. Without one, the arm gives the omitted joints."""
    require_known_joints(trajectory, situation.models.robot)
    payload, checker = situation.payload, situation.models.checker
    if not isinstance(payload, Held):
        return Judgement.of(payload)
    if isinstance(checker, Refusal):
        return Judgement.of(checker)
    names = trajectory.joint_names
    arm = replace(situation.arm, positions={**situation.arm.positions, **(start or {})})
    omitted = [j for j in checker.chain.joint_names if j not in names and j not in (start or ())]
    if refusal := arm.lacks(omitted):
        return Judgement.of(refusal)
    if start:
        leads_in = trajectory.times[0] > 0 and all(name in start for name in names)
    else:  # a lone point is a move from wherever the arm is
        leads_in = trajectory.times[0] > 0 and len(trajectory.times) == 1 and not arm.lacks(names)
    beginning = Start(arm.positions, measured=bool(leads_in))
    judgement = Case(situation.models, trajectory, payload, beginning).judge()
    if payload.grip is None:
        return judgement.noting("This assumes the grip that would be chosen for it.")
    return judgement


def supposing(
    situation: Situation, name: str = "", force: float = 0.0, attached: Sequence[str] = ()
) -> Situation:
    """The situation with another object or force. What is left empty stays as it is."""
    if not 0 <= force < math.inf:
        raise InputError("grip_force", f"must be a finite force from 0 N up, not {force}")
    present, settings = situation.payload, situation.settings
    # The gate will use grip_force for whatever comes to be held.
    usual_force = 0.0 if settings.follow_gripper else settings.grip_force
    payload: Payload = declared(name, usual_force, attached, situation.models.profiles)
    if isinstance(payload, Nothing) or _same_object(payload, present):
        payload = present
    if force and isinstance(payload, Held):
        payload = replace(payload, grip=Span.of(force))
    return replace(situation, payload=payload)


def _same_object(one: Payload, other: Payload) -> bool:
    return isinstance(one, Held) and isinstance(other, Held) and one.object == other.object
