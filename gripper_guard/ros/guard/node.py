"""The guard node: puts the parts together, and serves the small services."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Sequence

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from gripper_guard.errors import InputError
from gripper_guard.gate.models import Models
from gripper_guard.gate.payload import Held
from gripper_guard.gate.refusal import Refusal
from gripper_guard.gate.settings import Settings
from gripper_guard.gate.situation import Knowledge
from gripper_guard.motion.playback import ControllerOptions
from gripper_guard.ros.diagnostics import Diagnostics
from gripper_guard.ros.doctor.routes import routes_status
from gripper_guard.ros.guard.admission import Admission
from gripper_guard.ros.guard.controller import Controller
from gripper_guard.ros.guard.gate import ACTION, Gate
from gripper_guard.ros.guard.health import Health
from gripper_guard.ros.guard.margin import MarginPublisher
from gripper_guard.ros.guard.plans import Plans
from gripper_guard.ros.guard.regripper import Regripper
from gripper_guard.ros.guard.reporter import Reporter
from gripper_guard.ros.guard.senses import Senses
from gripper_guard.ros.guard.services import Services
from gripper_guard.ros.parameters import NodeParameters
from gripper_guard.ros.running import run_node
from gripper_guard.ros.waiting import Waiting

_TICK = 0.05  # s


class GuardNode(Node):
    def __init__(self) -> None:
        super().__init__("guard")
        settings = NodeParameters(self, Settings, self._on_settings).values
        # Humble's controller takes the short way round only where it is told to, joint by joint.
        options = ControllerOptions(
            settings.start_tolerance, wraparound=os.environ.get("ROS_DISTRO") != "humble"
        )
        self._knowledge = knowledge = Knowledge(settings, Models.load(settings, options))
        self._waiting = waiting = Waiting(self)
        regripper = Regripper(self, knowledge, waiting)
        self._senses = senses = Senses(self, knowledge, regripper)
        self._controller = controller = Controller(self, knowledge, self._downstream(settings))
        self._questions = [*controller.questions]
        self._reporter = reporter = Reporter(self, settings.veto_folder)
        self._plans = Plans(self, senses, reporter, waiting)
        self._follow_moveit()
        self._admission = Admission(self, senses, controller, self._questions, waiting)
        self._margin = MarginPublisher(self, senses.samples)
        Services(self, senses, regripper, self._admission)
        self._gate = Gate(self, senses, controller, self._admission, reporter, waiting)

        diagnostics = Diagnostics(self)
        Health(senses, controller, self._admission, reporter).add_to(diagnostics)
        diagnostics.add("routes", lambda: routes_status(self, controller.action_name))
        diagnostics.add("live margin", self._margin.status)
        self.create_timer(_TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        if isinstance(problem := knowledge.models.checker, Refusal) and not problem.patience:
            self.get_logger().error(problem.message)
        self.get_logger().info(f"guarding {controller.action_name} in mode {settings.mode}")

    def wind_down(self) -> bool:
        return self._gate.close()

    def destroy_node(self) -> None:
        self._admission.worker.close()
        self._plans.worker.close()
        self._reporter.close()
        super().destroy_node()

    def _downstream(self, settings: Settings) -> str:
        try:
            name = str(self.resolve_topic_name(settings.controller_action))
        except Exception as error:  # each ROS release raises another type
            cause = f"{settings.controller_action!r} is not an action's name ({error})"
            raise InputError("parameter controller_action", cause) from None
        if name == self.resolve_topic_name(ACTION):
            cause = f"{name} is the guard's own action. Name the controller's."
            raise InputError("parameter controller_action", cause)
        return name

    def _follow_moveit(self) -> None:
        if importlib.util.find_spec("moveit_msgs") is None:
            self.get_logger().info("without moveit_msgs, previews and attached objects are off")
            return
        from moveit_msgs.msg import DisplayTrajectory

        from gripper_guard.ros.guard.scene import SceneFollower, attached_in

        self._questions.append(SceneFollower(self, self._knowledge, self._senses.inbox).question)
        self._plans.watch_previews(DisplayTrajectory, attached_in)

    def _on_settings(self, settings: Settings) -> None:
        self._knowledge.settings = settings

    def _tick(self) -> None:
        situation = self._senses.situation()
        self._gate.watch(situation)
        self._waiting.poll()
        for question in self._questions:
            question.unanswered()
        self._margin.update(situation)
        checker, held = situation.models.checker, situation.payload
        self._reporter.markers.follow(
            None if isinstance(checker, Refusal) else checker,
            held.object if isinstance(held, Held) else None,
        )


def main(argv: Sequence[str] | None = None) -> int:
    sys.setswitchinterval(0.0005)  # s for which a check on a thread can keep the executor waiting
    return run_node(GuardNode, argv)
