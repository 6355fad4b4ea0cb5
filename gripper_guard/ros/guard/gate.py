"""The action server that stands between MoveIt and the controller."""

from __future__ import annotations

import itertools
import math
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.time import Time

from gripper_guard.gate.goals import judge_rest
from gripper_guard.gate.judgement import failing_closed
from gripper_guard.gate.payload import same_payload
from gripper_guard.gate.situation import Situation
from gripper_guard.gate.stopping import Setpoint, braking_move
from gripper_guard.msg import Verdict
from gripper_guard.ros.guard.admission import Admission
from gripper_guard.ros.guard.controller import Controller
from gripper_guard.ros.guard.decision import Decision, with_trajectory
from gripper_guard.ros.guard.passage import Motion, Passage
from gripper_guard.ros.guard.relay import Goal, Outcome, Relay, Result
from gripper_guard.ros.guard.reporter import Reporter
from gripper_guard.ros.guard.senses import Senses
from gripper_guard.ros.running import executor_of
from gripper_guard.ros.waiting import Waiting

ACTION = "~/follow_joint_trajectory"
_SHUTTING_DOWN = "the guard is shutting down."
_HAND_OVER = 0.0005  # s; the threads that deliver a goal often wake on our core, and wait for it
_RESULTS_KEPT = 60  # s; rclpy keeps each goal's trajectory for as long


class _Server(ActionServer):
    """rclpy serves requests that came in together in turn, so a goal would hold up a cancel."""

    async def execute(self, taken_data: dict[str, Any]) -> None:
        if "goal" in taken_data and len(taken_data) > 1:
            goal = {"goal": taken_data.pop("goal")}
            self._node.executor.create_task(super().execute, taken_data)
            taken_data = goal
        await super().execute(taken_data)


class Gate:
    def __init__(
        self,
        node: Node,
        senses: Senses,
        controller: Controller,
        admission: Admission,
        reporter: Reporter,
        waiting: Waiting,
    ) -> None:
        self._node, self._senses, self._controller = node, senses, controller
        self._admission, self._reporter, self._waiting = admission, reporter, waiting
        self._numbers = itertools.count(1)
        self._passages: dict[int, Passage] = {}  # by id(goal): a new goal has no other name yet
        self._newest_forwarded = 0
        self._closing = False
        self.server = _Server(
            node,
            FollowJointTrajectory,
            ACTION,
            self._execute,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            callback_group=ReentrantCallbackGroup(),
            result_timeout=_RESULTS_KEPT,
        )

    def watch(self, situation: Situation) -> None:
        """Look after the running moves. Call it often."""
        for passage in list(self._passages.values()):
            for relay in passage.relays:
                relay.watch(situation.settings.controller_timeout)
            if passage.running and passage.number == self._newest_forwarded:
                self._recheck(passage, situation)
            if passage.abandoned and not passage.running:
                del self._passages[id(passage.goal)]

    def close(self) -> bool:
        """Answer every open goal. A running move goes on, since a cancel would be a dead stop."""
        self._closing = True
        for passage in self._passages.values():
            rest = " The controller goes on with the move." if passage.running else ""
            if passage.outcome is None:
                passage.decided = Outcome.failure(_SHUTTING_DOWN + rest)
        self._waiting.poll()
        return not self._passages

    async def _on_goal(self, goal: Goal) -> GoalResponse:
        """Always accepts, since MoveIt shows no reason for a rejection.

        MoveIt's deadline starts only then, so waiting here is free. But a goal cannot be cancelled
        before it is accepted, so a long check comes afterwards.
        """
        passage = self._passages[id(goal)] = Passage(goal, next(self._numbers))
        with self._failing_closed(passage):
            situation = await self._admission.clear_view()
            if self._admission.is_quick(goal):
                await self._admit(passage, situation)
        passage.accepted_at = time.monotonic()
        return GoalResponse.ACCEPT

    async def _execute(self, handle: Any) -> Result:
        passage = self._passages[id(handle.request)]
        if passage.relay is None and passage.outcome is None:
            with self._failing_closed(passage):
                await self._admit(passage, self._senses.situation())
        await self._waiting.until(lambda: passage.outcome)
        assert passage.outcome is not None
        del self._passages[id(handle.request)]
        return passage.conclude(passage.outcome)

    def _on_accepted(self, handle: Any) -> None:
        self._passages[id(handle.request)].handle = handle
        handle.execute()

    def _on_cancel(self, handle: Any) -> CancelResponse:
        passage = self._passages.get(id(handle.request))
        if passage is None:
            return CancelResponse.REJECT
        if not passage.cancelled:
            passage.cancelled = True
            if passage.relay and not self._brake(passage, passage.relay):
                passage.relay.cancel()
        self._waiting.poll()
        return CancelResponse.ACCEPT

    @contextmanager
    def _failing_closed(self, passage: Passage) -> Iterator[None]:
        """rclpy would answer an exception with code 0, which MoveIt logs as a success."""
        try:
            yield
        except Exception as error:
            self._node.get_logger().error(traceback.format_exc())
            if passage.relay is None:
                passage.decided = Outcome.failure(f"VETO the guard failed with {error!r}.")

    async def _admit(self, passage: Passage, situation: Situation) -> None:
        if self._closing:
            passage.decided = Outcome.failure(_SHUTTING_DOWN)
        elif situation.settings.mode == "advise" and not self._controller.missing:
            self._forward(passage, passage.goal)
            stamp_delay = self._admission.stamp_delay(passage.goal)
            executor_of(self._node).create_task(self._advise, passage, situation, stamp_delay)
        elif decision := await self._admission.decide(passage, situation):
            if decision.passes:
                self._forward(passage, decision.goal)
            else:
                passage.decided = Outcome.failure(decision.judgement.message)
            self._report(passage, decision)

    async def _advise(self, passage: Passage, situation: Situation, stamp_delay: float) -> None:
        """A task of its own: the goal's result need not wait for it, and may come first."""
        if decision := await self._admission.judge(passage, situation, stamp_delay):
            self._report(passage, decision)

    def _report(self, passage: Passage, decision: Decision) -> None:
        trajectory, situation = decision.trajectory, decision.situation
        if passage.relay and trajectory:
            start = situation.arm.start(trajectory.joint_names, decision.stamp_delay)
            passage.motion = Motion(trajectory, start, situation.payload)
        self._reporter.report(decision.judgement, Verdict.GATE, forwarded=bool(passage.relay))

    def _forward(self, passage: Passage, goal: Goal) -> None:
        if passage.number < self._newest_forwarded:
            passage.decided = Outcome.failure("the goal was preempted by a newer one.")
        if passage.outcome:
            return
        passage.relay = self._relay(goal, passage.pass_feedback)
        self._newest_forwarded = passage.number
        self._admission.override_until = -math.inf
        self._senses.knowledge.move_is_running = True
        time.sleep(_HAND_OVER)

    def _relay(self, goal: Goal, on_feedback: Callable[[Any], None]) -> Relay:
        return Relay(self._controller, goal, self._node.get_clock(), on_feedback, self._on_change)

    def _on_change(self) -> None:
        """The controller has accepted or ended a goal."""
        passages = [it for it in self._passages.values() if it.relay]
        relays = [relay for it in passages for relay in it.relays]
        newest = max((it.sent for it in relays if it.accepted), default=-math.inf)
        for relay in relays:
            if relay.sent < newest:
                relay.replaced()
        for passage in passages:
            if passage.relay and passage.brake and passage.brake.outcome:
                passage.relay.cancel()  # in case the controller would not take the braking move
        knowledge = self._senses.knowledge
        knowledge.move_is_running = any(it.running for it in passages)
        if not knowledge.move_is_running:
            self._admission.last_move_ended = time.monotonic()
        self._waiting.poll()

    def _recheck(self, passage: Passage, situation: Situation) -> None:
        """It only reports: a cancel would stop the arm dead, with a grip that has just weakened."""
        motion, relay = passage.motion, passage.relay
        if not motion or not relay or passage.brake:
            return
        busy = motion.recheck is not None and not motion.recheck.done()
        if busy or same_payload(motion.payload, situation.payload):
            return
        motion.payload = situation.payload
        rest = partial(judge_rest, motion.trajectory, motion.start, relay.elapsed, situation)
        report = partial(self._reporter.report, source=Verdict.RECHECK, forwarded=True)
        motion.recheck = self._admission.worker.start(partial(failing_closed, rest))
        motion.recheck.add_done_callback(lambda done: report(done.result()))

    def _brake(self, passage: Passage, relay: Relay) -> bool:
        """Whether a braking move has been sent in place of the cancel."""
        motion, settings = passage.motion, self._senses.knowledge.settings
        if not (settings.braking_time and settings.mode != "advise" and motion and relay.accepted):
            return False
        if not passage.running or passage.number != self._newest_forwarded:
            return False
        situation, now = self._senses.situation(), self._node.get_clock().now()
        setpoint = None
        if feedback := relay.last_feedback:
            stamp = Time.from_msg(feedback.header.stamp)
            positions = dict(zip(feedback.joint_names, feedback.desired.positions))
            setpoint = Setpoint((now.nanoseconds - stamp.nanoseconds) / 1e9, positions)
        try:
            stop = braking_move(motion.trajectory, motion.start, relay.elapsed, setpoint, situation)
        except Exception:  # a cancel must go through, whatever else fails
            self._node.get_logger().error(traceback.format_exc())
            return False
        if stop is None:
            return False
        goal = with_trajectory(passage.goal, stop)
        goal.trajectory.header.stamp = now.to_msg()  # so that the controller joins it in step
        passage.brake = self._relay(goal, passage.pass_feedback)
        return True
