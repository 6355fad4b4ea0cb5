"""One goal on its way through the gate."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.task import Future

from gripper_guard.gate.payload import Payload
from gripper_guard.motion.playback import Start
from gripper_guard.motion.trajectory import Trajectory
from gripper_guard.ros.guard.relay import Goal, Outcome, Relay, Result


@dataclass
class Motion:
    """What the controller was given to play, and what was held when that was last judged."""

    trajectory: Trajectory
    start: Start
    payload: Payload
    recheck: Future | None = None


@dataclass(eq=False)
class Passage:
    goal: Goal
    number: int  # goals count up as they arrive
    handle: Any = None  # rclpy's ServerGoalHandle, once the goal has been accepted
    accepted_at: float = math.inf
    relay: Relay | None = None
    motion: Motion | None = None  # None also for a malformed goal that `advise` let through
    brake: Relay | None = None
    cancelled: bool = False
    decided: Outcome | None = None  # by the gate itself, as for a veto

    @property
    def relays(self) -> list[Relay]:
        return [relay for relay in (self.relay, self.brake) if relay]

    @property
    def abandoned(self) -> bool:
        """rclpy gives us no handle if the client left before it could be answered."""
        return self.handle is None and math.isfinite(self.accepted_at)

    @property
    def running(self) -> bool:
        return self.relay is not None and self.outcome is None

    @property
    def turned_back(self) -> bool:
        return self.relay is None and self.outcome is not None

    @property
    def outcome(self) -> Outcome | None:
        if self.decided or self.relay is None:
            return self.decided or (_CANCELED if self.cancelled else None)
        if self.brake and self.brake.accepted:
            return self.brake.outcome and _CANCELED
        return self.relay.outcome if self.brake is None or self.brake.outcome else None

    def pass_feedback(self, feedback: Any) -> None:
        if self.handle is not None:
            self.handle.publish_feedback(feedback)

    def conclude(self, outcome: Outcome) -> Result:
        """Put the goal into its final state, and return the result to send."""
        status, result = outcome
        if status == GoalStatus.STATUS_SUCCEEDED:
            self.handle.succeed()
        elif status == GoalStatus.STATUS_CANCELED and self.handle.is_cancel_requested:
            self.handle.canceled()
        else:
            # Only a goal that its own client cancelled can end as CANCELED.
            self.handle.abort()
            if status == GoalStatus.STATUS_CANCELED and not result.error_code:
                cause = "the controller cancelled the goal, or a newer one preempted it."
                return Outcome.failure(result.error_string or cause).result
        return result


_CANCELED = Outcome(GoalStatus.STATUS_CANCELED, Result())
