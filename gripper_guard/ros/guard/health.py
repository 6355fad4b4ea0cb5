"""The guard's diagnostics: one status for each thing that it depends on."""

from __future__ import annotations

from gripper_guard.gate.payload import Held, Nothing
from gripper_guard.gate.refusal import Refusal
from gripper_guard.ros.diagnostics import ERROR, OK, WARN, Diagnostics, Status
from gripper_guard.ros.guard.admission import Admission
from gripper_guard.ros.guard.controller import Controller
from gripper_guard.ros.guard.reporter import Reporter
from gripper_guard.ros.guard.senses import Senses


class Health:
    """What would cause a veto once something is held is an error now, while it can be mended."""

    def __init__(
        self, senses: Senses, controller: Controller, admission: Admission, reporter: Reporter
    ) -> None:
        self._senses, self._knowledge = senses, senses.knowledge
        self._controller, self._admission, self._reporter = controller, admission, reporter

    def add_to(self, diagnostics: Diagnostics) -> None:
        diagnostics.add("gate", self._gate)
        diagnostics.add("profiles", self._profiles)
        diagnostics.add("robot model", self._robot_model)
        diagnostics.add("joint states", self._joint_states)
        diagnostics.add("controller", self._controller_status)
        diagnostics.add("gripper", self._gripper)

    def _gate(self) -> Status:
        mode, reporter = self._knowledge.settings.mode, self._reporter
        values = {
            "mode": mode,
            "forwarded": reporter.counts["forwarded"],
            "vetoed": reporter.counts["vetoed"],
            "last_veto": reporter.last_veto,
        }
        if self._admission.overriding:
            return Status(WARN, "allow_next_move will let one slow move through", values)
        return Status(OK, f"in mode {mode}", values)

    def _profiles(self) -> Status:
        if isinstance(profiles := self._knowledge.models.profiles, Refusal):
            return _problem(profiles)
        return Status(OK, f"the gripper and {len(profiles.objects)} objects are loaded")

    def _robot_model(self) -> Status:
        models = self._knowledge.models
        if isinstance(models.description, Refusal):
            return _problem(models.description)
        if isinstance(models.checker, Refusal) and models.checker is not models.profiles:
            return _problem(models.checker)
        return Status(OK, f"{models.description.robot.name} is loaded")

    def _joint_states(self) -> Status:
        situation = self._senses.situation()
        if isinstance(checker := situation.models.checker, Refusal):
            return Status(OK, "which joints are needed is not known yet")
        if refusal := situation.arm.lacks(checker.chain.joint_names):
            return _problem(refusal)
        return Status(OK, "every joint that moves the tool is fresh")

    def _controller_status(self) -> Status:
        values = {"action": self._controller.action_name}
        if missing := self._controller.missing:
            return _problem(missing, values)
        if (method := self._knowledge.models.options.interpolation) != "splines":
            cause = f"its interpolation_method is {method!r}, which jerks. Set it to 'splines'."
            return Status(ERROR, f"the controller cannot carry an object: {cause}", values)
        return Status(OK, "its action is there", values)

    def _gripper(self) -> Status:
        payload = self._senses.situation().payload
        values = {"attached": ", ".join(self._knowledge.attached)}
        if isinstance(payload, Held):
            return Status(OK, f"holding {payload.object.name}", values)
        if isinstance(payload, Nothing):
            return Status(OK, f"nothing is held: {payload.why}", values)
        if payload.reason == "gripper_closing":
            return Status(OK, "closing", values)
        return _problem(payload, values)


def _problem(refusal: Refusal, values: dict[str, str] | None = None) -> Status:
    return Status(ERROR, refusal.message, {**(values or {}), "reason": refusal.reason})
