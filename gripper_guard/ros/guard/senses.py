"""Feed what the robot publishes into the guard's knowledge."""

from __future__ import annotations

import time

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from gripper_guard.gate.payload import GripperReport
from gripper_guard.gate.samples import RecentSamples
from gripper_guard.gate.situation import Knowledge, Situation
from gripper_guard.msg import GripperState
from gripper_guard.ros.guard.inbox import Inbox
from gripper_guard.ros.guard.regripper import Regripper
from gripper_guard.ros.trajectories import seconds

# Best effort matches every publisher. The depth covers a long pause between two reads.
_STREAM = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Senses:
    def __init__(self, node: Node, knowledge: Knowledge, regripper: Regripper) -> None:
        self.knowledge = knowledge
        self._regripper = regripper
        self.samples = RecentSamples()
        self.inbox = Inbox(node)
        self.inbox.subscribe(JointState, "joint_states", _STREAM, self._on_joints)
        if knowledge.settings.follow_gripper:
            self.inbox.subscribe(GripperState, "gripper/state", _STREAM, self._on_gripper)
        if not knowledge.settings.urdf_file:
            self.inbox.subscribe(String, "robot_description", _LATCHED, self._on_description)

    def situation(self) -> Situation:
        """As of now, with everything that has arrived."""
        self.inbox.read()
        now = time.monotonic()
        self._regripper.act(now)
        return self.knowledge.situation(now)

    def _on_joints(self, state: JointState, arrival: float) -> None:
        stamp = seconds(state.header.stamp)
        self.knowledge.joints.update(state.name, state.position, state.velocity, stamp, arrival)
        self.samples.add(stamp or arrival, state.name, state.position, arrival)

    def _on_gripper(self, state: GripperState, arrival: float) -> None:
        self.knowledge.hear_gripper(
            GripperReport(
                state.state,
                arrival,
                state.object_name,
                state.grip_force,
                state.grip_force_max,
                state.detail,
            )
        )

    def _on_description(self, description: String, _arrival: float) -> None:
        self.knowledge.models = self.knowledge.models.with_urdf(description.data)
