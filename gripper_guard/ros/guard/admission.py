"""Deciding whether a goal may go to the controller, by what is true at that very moment."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from control_msgs.action import FollowJointTrajectory
from rclpy.node import Node

from gripper_guard.errors import InputError
from gripper_guard.gate.goals import judge_goal, require_fixed_base
from gripper_guard.gate.judgement import Judgement, failing_closed
from gripper_guard.gate.override import require_slow
from gripper_guard.gate.payload import Held, Nothing
from gripper_guard.gate.refusal import BRIEFLY, Refusal
from gripper_guard.gate.situation import Situation
from gripper_guard.gate.slowing import slowed, within_deadline
from gripper_guard.motion.trajectory import Trajectory
from gripper_guard.ros.guard.asking import Question
from gripper_guard.ros.guard.controller import Controller
from gripper_guard.ros.guard.passage import Passage
from gripper_guard.ros.guard.senses import Senses
from gripper_guard.ros.trajectories import from_message, seconds, to_message
from gripper_guard.ros.waiting import Waiting, Worker

Goal: TypeAlias = FollowJointTrajectory.Goal

# A move up to this size is checked within a few milliseconds: too few to hand to a thread.
_QUICK_POINTS, _QUICK_SECONDS = 200, 20.0
_ATTEMPTS = 3
_STAMP_SLACK = 0.05  # s by which a stamp may have aged since it was judged
_SETTLING = 0.3  # s by which joint_states may trail the result of the move before
_UNSTEADY = Refusal(
    "state_changed",
    "the arm, the grip or the profiles kept changing while the move was checked. Send it again "
    "with a zero stamp once the arm rests.",
)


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


class Admission:
    def __init__(
        self,
        node: Node,
        senses: Senses,
        controller: Controller,
        questions: Sequence[Question],
        waiting: Waiting,
    ) -> None:
        self._clock = node.get_clock()
        self._senses, self._controller = senses, controller
        self._questions, self._waiting = questions, waiting
        self.worker = Worker(node)
        self.override_until = -math.inf
        self.last_move_ended = -math.inf

    async def wait_for_a_clear_view(self) -> None:
        """Give a regrip, or a message that is merely late, a bounded time."""
        began = time.monotonic()
        longest = self._senses.knowledge.settings.regrip_timeout + 2 * BRIEFLY
        await self._waiting.until(lambda: time.monotonic() - began >= self._patience(), longest)

    async def decide(self, passage: Passage) -> Decision | None:
        """None if the goal has ended meanwhile. Forward a decision without awaiting anything."""
        goal, began, lead = passage.handle.request, time.monotonic(), 0.0
        for _ in range(_ATTEMPTS):
            attempted = time.monotonic()
            situation = self._senses.situation()
            decision = await self.judge(passage, situation, self.stamp_delay(goal, lead), began)
            if decision is None:
                return None
            if missing := self._controller.missing:
                return replace(decision, judgement=Judgement.of(missing), overridden=False)
            lead = time.monotonic() - attempted
            if decision.passes and self._still_true(decision, goal):
                return decision
            if not decision.passes and not await self._settled(decision):
                return decision
        assert decision is not None
        if not decision.passes:
            return decision
        return replace(decision, judgement=Judgement.of(_UNSTEADY), overridden=False)

    async def judge(
        self, passage: Passage, situation: Situation, stamp_delay: float, began: float
    ) -> Decision | None:
        goal = passage.handle.request
        overriding = time.monotonic() < self.override_until
        work = partial(_decide, goal, situation, stamp_delay, overriding, began)
        points = goal.trajectory.points
        length = seconds(points[-1].time_from_start) + stamp_delay if points else 0.0
        if len(points) <= _QUICK_POINTS and length <= _QUICK_SECONDS:
            decision = work(may_slow=False)
            if decision.passes or situation.settings.mode != "slow":
                return decision
        job = self.worker.start(partial(work, may_slow=situation.settings.mode == "slow"))
        job.add_done_callback(self._waiting.poll)
        await self._waiting.until(lambda: job.done() or passage.outcome)
        return job.result() if job.done() and (passage.relay or not passage.outcome) else None

    def stamp_delay(self, goal: Goal, lead: float = 0.0) -> float:
        """The stamp minus the time, `lead` seconds from now; 0 for "start on arrival"."""
        stamp = seconds(goal.trajectory.header.stamp)
        return stamp - self._clock.now().nanoseconds / 1e9 - lead if stamp else 0.0

    def _patience(self) -> float:
        situation = self._senses.situation()
        settings, obstacle = situation.settings, situation.obstacle
        patience = obstacle.patience if obstacle else 0.0
        if settings.mode == "advise" and patience <= BRIEFLY:
            patience = 0.0  # a report is not worth a delay; a regrip is
        nothing_matters = settings.follow_gripper and isinstance(situation.payload, Nothing)
        asking = not nothing_matters and any(it.unanswered() for it in self._questions)
        return max(patience, BRIEFLY) if asking or self._controller.missing else patience

    def _still_true(self, decision: Decision, goal: Goal) -> bool:
        now = self._senses.situation()
        aged = abs(self.stamp_delay(goal) - decision.stamp_delay) > _STAMP_SLACK
        if aged and isinstance(now.payload, Held) and decision.goal is goal:
            return False
        return decision.situation.still_holds_in(now)

    async def _settled(self, vetoed: Decision) -> bool:
        """If the veto may come from joint_states that trail the last move, wait for newer ones."""
        left = self.last_move_ended + _SETTLING - time.monotonic()
        before = vetoed.situation.arm
        if left <= 0 or not ("jump" in vetoed.judgement.reasons or before.moving(before.positions)):
            return False

        def rests_elsewhere() -> bool:
            arm = self._senses.situation().arm
            return arm != before and not arm.moving(arm.positions)

        await self._waiting.until(rests_elsewhere, left)
        return True


def _decide(
    goal: Goal,
    situation: Situation,
    stamp_delay: float,
    overriding: bool,
    began: float,
    *,
    may_slow: bool,
) -> Decision:
    """It reads only its arguments, so it can run on any thread."""
    trajectory = None

    def judge() -> Judgement:
        nonlocal trajectory
        if goal.multi_dof_trajectory.points:
            require_fixed_base(situation)
        trajectory = from_message(goal.trajectory)
        judgement = judge_goal(trajectory, stamp_delay, situation)
        if not may_slow:
            return judgement
        slower = slowed(judgement, lambda retimed: judge_goal(retimed, 0.0, situation))
        return within_deadline(judgement, slower, situation.settings, time.monotonic() - began)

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
