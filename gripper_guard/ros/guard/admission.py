"""Deciding whether a goal may go to the controller, by what is true at that very moment."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rclpy.node import Node

from gripper_guard.gate.payload import Held, Nothing
from gripper_guard.gate.refusal import BRIEFLY, Refusal
from gripper_guard.gate.situation import Situation
from gripper_guard.ros.guard.asking import Question
from gripper_guard.ros.guard.controller import Controller
from gripper_guard.ros.guard.decision import Decision, decide_on
from gripper_guard.ros.guard.passage import Passage
from gripper_guard.ros.guard.relay import Goal
from gripper_guard.ros.guard.senses import Senses
from gripper_guard.ros.trajectories import seconds
from gripper_guard.ros.waiting import Waiting, Worker

# A move up to this size is checked within a few milliseconds: too few to hand to a thread.
_QUICK_POINTS, _QUICK_SECONDS = 200, 20.0
_ATTEMPTS = 3
_INSTANT = 0.005  # s; no longer than news takes to reach us, so not worth a second look
_SLACK = 0.05  # s by which the stamp and the arm may have moved on since they were judged
_SETTLING = 0.3  # s by which joint_states may trail the result of the move before
_UNSTEADY = Refusal(
    "state_changed",
    "the arm, the grip or the profiles kept changing while the move was checked. Send it again "
    "with a zero stamp once the arm rests.",
)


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

    @property
    def overriding(self) -> bool:
        return time.monotonic() < self.override_until

    async def clear_view(self) -> Situation:
        """The situation, after a bounded wait for a regrip or for a message that is only late."""
        began, situation = time.monotonic(), None

        def is_clear() -> bool:
            nonlocal situation
            situation = self._senses.situation()
            return time.monotonic() - began >= self._patience(situation)

        longest = self._senses.knowledge.settings.regrip_timeout + 2 * BRIEFLY
        await self._waiting.until(is_clear, longest)
        assert situation is not None
        return situation

    def is_quick(self, goal: Goal) -> bool:
        points = goal.trajectory.points
        length = seconds(points[-1].time_from_start) + self.stamp_delay(goal) if points else 0.0
        return len(points) <= _QUICK_POINTS and length <= _QUICK_SECONDS

    async def decide(self, passage: Passage, situation: Situation) -> Decision | None:
        """None if the goal has ended meanwhile. Forward a decision without awaiting anything."""
        goal, lead, attempts_left = passage.goal, 0.0, _ATTEMPTS
        while True:
            attempted, attempts_left = time.monotonic(), attempts_left - 1
            decision = await self.judge(passage, situation, self.stamp_delay(goal, lead))
            if decision is None:
                return None
            if missing := self._controller.missing:
                return decision.refused(missing)
            lead = time.monotonic() - attempted
            if decision.passes:
                used_up = decision.overridden and not self.overriding
                if not used_up and (lead < _INSTANT or self._still_true(decision, goal, lead)):
                    return decision
                if not attempts_left:
                    return decision.refused(_UNSTEADY)
            elif not attempts_left or not await self._settled(decision):
                return decision
            situation = self._senses.situation()

    async def judge(
        self, passage: Passage, situation: Situation, stamp_delay: float
    ) -> Decision | None:
        """None if the goal ends, without having been forwarded, before the check does."""
        may_slow = situation.settings.mode == "slow"
        work = partial(decide_on, passage.goal, situation, stamp_delay, self.overriding)
        if self.is_quick(passage.goal):
            # A remedy can take a hundred times as long as the check, and would hold up a cancel.
            defer_remedy = may_slow or self._senses.knowledge.move_is_running
            decision = work(find_slowdown=not defer_remedy)
            if decision.passes or not (defer_remedy and decision.judgement.case):
                return decision
        job = self.worker.start(partial(work, may_slow=may_slow, accepted_at=passage.accepted_at))
        job.add_done_callback(self._waiting.poll)
        await self._waiting.until(lambda: job.done() or passage.turned_back)
        return None if passage.turned_back else job.result()

    def stamp_delay(self, goal: Goal, lead: float = 0.0) -> float:
        """The stamp minus the time, `lead` seconds from now; 0 for "start on arrival"."""
        stamp = seconds(goal.trajectory.header.stamp)
        return stamp - self._clock.now().nanoseconds / 1e9 - lead if stamp else 0.0

    def _patience(self, situation: Situation) -> float:
        settings, obstacle = situation.settings, situation.obstacle
        patience = obstacle.patience if obstacle else 0.0
        if settings.mode == "advise" and patience <= BRIEFLY:
            patience = 0.0  # a report is not worth a delay; a regrip is
        nothing_matters = settings.follow_gripper and isinstance(situation.payload, Nothing)
        asking = not nothing_matters and any(it.unanswered() for it in self._questions)
        return max(patience, BRIEFLY) if asking or self._controller.missing else patience

    def _still_true(self, decision: Decision, goal: Goal, taken: float) -> bool:
        now = self._senses.situation()
        if taken < _SLACK:  # or else no goal could ever preempt a fast arm on a slow computer
            now = replace(now, arm=decision.situation.arm)
        aged = abs(self.stamp_delay(goal) - decision.stamp_delay) > _SLACK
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
