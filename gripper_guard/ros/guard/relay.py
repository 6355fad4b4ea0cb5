"""One goal at the controller: its feedback, its result, and what to do if neither comes."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from rclpy.clock import Clock
from rclpy.task import Future

from gripper_guard.gate.refusal import BRIEFLY
from gripper_guard.ros.guard.controller import Controller
from gripper_guard.ros.trajectories import seconds

Goal: TypeAlias = FollowJointTrajectory.Goal
Result: TypeAlias = FollowJointTrajectory.Result
_PREEMPTION_GRACE = 0.25  # s for the controller to end a replaced goal by itself


class Outcome(NamedTuple):
    status: int  # a GoalStatus
    result: Result

    @classmethod
    def failure(cls, message: str) -> Outcome:
        """MoveIt logs the message only if the code is not zero."""
        result = Result(error_code=Result.INVALID_GOAL, error_string=message)
        return cls(GoalStatus.STATUS_ABORTED, result)


class Relay:
    """Sends `goal` at once. As long as `watch` is called, `outcome` gets set in the end."""

    def __init__(
        self,
        controller: Controller,
        goal: Goal,
        clock: Clock,
        on_feedback: Callable[[Any], None],
        on_change: Callable[[], None],
    ) -> None:
        self._response = controller.action.send_goal_async(goal, self._on_feedback)
        self._controller, self._clock = controller, clock
        self._pass_feedback, self._on_change = on_feedback, on_change
        self._handle: Any = None
        self._result: Future | None = None
        self._cancel_at = math.inf
        self._cancelling = False
        self.sent = self._heard = self._seen = time.monotonic()
        self._began = self._now()
        trajectory = goal.trajectory
        self._ends = max(self._began, seconds(trajectory.header.stamp)) + (
            sum(seconds(point.time_from_start) for point in trajectory.points[-1:])
            + seconds(goal.goal_time_tolerance)
        )
        self.last_feedback: FollowJointTrajectory.Feedback | None = None
        self.outcome: Outcome | None = None
        self._response.add_done_callback(self._on_response)

    @property
    def accepted(self) -> bool:
        return self._handle is not None

    @property
    def elapsed(self) -> float:
        """Seconds on the ROS clock since the controller took the goal."""
        return self._now() - self._began

    def cancel(self) -> None:
        """Before the controller has accepted the goal, this is remembered until it does."""
        if not self._cancelling and not self.outcome:
            self._cancelling = True
            if self.accepted:
                self._send_cancel()

    def replaced(self) -> None:
        """The controller has taken a newer goal. A server that runs both is told to stop this."""
        self._cancel_at = min(self._cancel_at, time.monotonic() + _PREEMPTION_GRACE)

    def watch(self, timeout: float) -> None:
        now = time.monotonic()
        if self.outcome:
            return
        if now >= self._cancel_at:
            self.cancel()
        if not self._controller.missing:
            self._seen = now
        if self.accepted and not self._cancelling and self._now() < self._ends:
            self._heard = now  # a controller owes no feedback, only a result at the end
        if now - self._seen > BRIEFLY:
            self._give_up("went away during the move")
        elif now - self._heard > timeout:
            self._give_up(f"has not answered for {timeout:g} s")

    def _give_up(self, what: str) -> None:
        self.cancel()  # nobody watches this move any more, so it must not run later
        if self._result is not None:
            self._result.cancel()
        self._finish(Outcome.failure(f"the controller {self._controller.action_name} {what}."))

    def _finish(self, outcome: Outcome) -> None:
        self.outcome = self.outcome or outcome
        self._on_change()

    def _send_cancel(self) -> None:
        self._heard = time.monotonic()
        self._handle.cancel_goal_async()

    def _on_response(self, response: Future) -> None:
        if not response.result().accepted:
            self._finish(Outcome.failure("the controller rejected the goal. Its log says why."))
            return
        self._handle, self._heard = response.result(), time.monotonic()
        self._ends += self.elapsed
        self._began = self._now()
        if self._cancelling:
            self._send_cancel()
        self._result = self._handle.get_result_async()
        self._result.add_done_callback(self._on_result)
        self._on_change()

    def _on_feedback(self, update: Any) -> None:
        self._heard, self.last_feedback = time.monotonic(), update.feedback
        if not self.outcome:
            self._pass_feedback(update.feedback)

    def _on_result(self, result: Future) -> None:
        if result.cancelled():
            return
        answer = result.result()
        if answer.status == GoalStatus.STATUS_UNKNOWN:
            self._finish(Outcome.failure("the controller has forgotten the goal: it restarted."))
        else:
            self._finish(Outcome(answer.status, answer.result))

    def _now(self) -> float:
        return float(self._clock.now().nanoseconds / 1e9)
