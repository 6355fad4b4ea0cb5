"""What to do with a goal in one given situation."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace

from gripper_guard.errors import InputError
from gripper_guard.gate.goals import judge_goal, require_fixed_base
from gripper_guard.gate.judgement import Judgement, failing_closed
from gripper_guard.gate.override import require_slow
from gripper_guard.gate.refusal import Refusal
from gripper_guard.gate.situation import Situation
from gripper_guard.gate.slowing import slowed, within_deadline
from gripper_guard.motion.trajectory import Trajectory
from gripper_guard.ros.guard.relay import Goal
from gripper_guard.ros.trajectories import from_message, to_message


@dataclass(frozen=True)
class Decision:
    judgement: Judgement
    situation: Situation
    stamp_delay: float
    trajectory: Trajectory | None  # of `goal`; None if it is malformed
    goal: Goal  # what to forward
    overridden: bool = False

    @property
    def passes(self) -> bool:
        return self.judgement.allowed or self.overridden

    def refused(self, refusal: Refusal) -> Decision:
        return replace(self, judgement=Judgement.of(refusal), overridden=False)


def decide_on(
    goal: Goal,
    situation: Situation,
    stamp_delay: float,
    overriding: bool,
    *,
    find_slowdown: bool = True,
    may_slow: bool = False,
    accepted_at: float = math.inf,
) -> Decision:
    """It reads only its arguments, so it can run on any thread."""
    trajectory = None

    def judge() -> Judgement:
        nonlocal trajectory
        if goal.multi_dof_trajectory.points:
            require_fixed_base(situation)
        trajectory = from_message(goal.trajectory)
        judgement = judge_goal(trajectory, stamp_delay, situation, find_slowdown=find_slowdown)
        if not may_slow:
            return judgement
        slower = slowed(judgement, lambda retimed: judge_goal(retimed, 0.0, situation))
        spent = max(time.monotonic() - accepted_at, 0.0)  # MoveIt counts from the acceptance
        return within_deadline(judgement, slower, situation.settings, spent)

    judgement = failing_closed(judge)
    decision = Decision(judgement, situation, stamp_delay, trajectory, goal)
    if judgement.slowed_from is not None and judgement.case:
        retimed = judgement.case.trajectory
        return Decision(judgement, situation, 0.0, retimed, with_trajectory(goal, retimed))
    if judgement.allowed or not overriding or trajectory is None:
        return decision
    try:
        require_slow(trajectory, stamp_delay, situation)
    except InputError as error:
        note = f"allow_next_move lets only a slow move through: {error}."
        return replace(decision, judgement=judgement.noting(note))
    note = "It was let through by allow_next_move."
    return replace(decision, judgement=judgement.noting(note), overridden=True)


def with_trajectory(goal: Goal, trajectory: Trajectory) -> Goal:
    """Another move under the same tolerances."""
    fields = {name: getattr(goal, name) for name in goal.get_fields_and_field_types()}
    return Goal(**{**fields, "trajectory": to_message(trajectory)})
