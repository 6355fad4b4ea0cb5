"""The trajectory controller behind the gate: its action, and the settings that shape a move."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from control_msgs.action import FollowJointTrajectory
from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.node import Node

from gripper_guard.gate.refusal import BRIEFLY, Refusal
from gripper_guard.gate.situation import Knowledge
from gripper_guard.ros.guard.asking import Question

_PARAMETERS = ("interpolation_method", "allow_integration_in_goal_trajectories", "state_interfaces")
_REREAD = 5.0  # s


class Controller:
    def __init__(self, node: Node, knowledge: Knowledge, action_name: str) -> None:
        self._knowledge = knowledge
        self.action_name = action_name
        self.action = ActionClient(node, FollowJointTrajectory, action_name)
        # A ros2_control controller is a node, and its action is private to it.
        client = node.create_client(
            GetParameters, f"{action_name.rpartition('/')[0]}/get_parameters"
        )
        # One at a time, since a node that lacks one parameter of a request answers none of them.
        self.questions = [
            Question(
                client, GetParameters.Request(names=[name]), partial(self._learn, name), _REREAD
            )
            for name in _PARAMETERS
        ]

    @property
    def missing(self) -> Refusal | None:
        if self.action.server_is_ready():
            return None
        return Refusal(
            "no_controller",
            f"the controller is missing: nothing serves {self.action_name}. Start it, or correct "
            "controller_action.",
            BRIEFLY,
        )

    def _learn(self, name: str, answer: GetParameters.Response) -> None:
        if not answer.values:
            return
        knowledge, value = self._knowledge, answer.values[0]
        options = knowledge.models.options
        if name == "interpolation_method" and value.string_value:
            options = replace(options, interpolation=value.string_value)
        elif name == "state_interfaces" and value.string_array_value:
            knowledge.controller_reads_velocity = "velocity" in value.string_array_value
        elif value.type == ParameterType.PARAMETER_BOOL:
            options = replace(options, allow_integration=value.bool_value)
        if options != knowledge.models.options:
            knowledge.models = replace(knowledge.models, options=options)
