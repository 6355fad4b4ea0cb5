"""set_held_object, reload_profiles and allow_next_move."""

from __future__ import annotations

import time

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from gripper_guard.errors import InputError
from gripper_guard.gate.payload import identify
from gripper_guard.gate.refusal import Refusal
from gripper_guard.ros.guard.admission import Admission
from gripper_guard.ros.guard.regripper import NoAnswerError, Regripper
from gripper_guard.ros.guard.senses import Senses
from gripper_guard.srv import SetHeldObject


class Services:
    def __init__(
        self, node: Node, senses: Senses, regripper: Regripper, admission: Admission
    ) -> None:
        self._node, self._senses, self._knowledge = node, senses, senses.knowledge
        self._regripper, self._admission = regripper, admission
        node.create_service(
            SetHeldObject,
            "~/set_held_object",
            self._set_held_object,
            callback_group=MutuallyExclusiveCallbackGroup(),  # it waits, and the tick must not
        )
        node.create_service(Trigger, "~/reload_profiles", self._reload_profiles)
        node.create_service(Trigger, "~/allow_next_move", self._allow_next_move)

    async def _set_held_object(
        self, request: SetHeldObject.Request, _response: object
    ) -> SetHeldObject.Response:
        if self._senses.situation().settings.follow_gripper:
            problem = await self._name_through_gripper(request)
        else:
            problem = self._declare(request)
        done = f"holding {request.object_name or 'nothing'}"
        return SetHeldObject.Response(success=not problem, message=problem or done)

    def _declare(self, request: SetHeldObject.Request) -> str:
        """An unknown name is taken too: something is in the hand, so moves must be vetoed."""
        for name, value in (
            ("held_object", request.object_name),
            ("grip_force", request.grip_force),
        ):
            (result,) = self._node.set_parameters([Parameter(name, value=value)])
            if not result.successful:
                return str(result.reason)
        payload = self._senses.situation().payload
        return payload.message if isinstance(payload, Refusal) else ""

    async def _name_through_gripper(self, request: SetHeldObject.Request) -> str:
        if not request.object_name or request.grip_force:
            return (
                "with follow_gripper, only the gripper says whether it holds and how firmly. "
                "Give an object_name and no grip_force."
            )
        held = identify(request.object_name, (), self._knowledge.models.profiles)
        if isinstance(held, Refusal):
            return held.message
        try:
            refusal = await self._regripper.rename(request.object_name)
        except NoAnswerError as error:
            return f"{error}."
        return refusal and f"could not regrip {request.object_name}: {refusal}"

    def _reload_profiles(self, _request: object, _response: object) -> Trigger.Response:
        knowledge = self._knowledge
        try:
            knowledge.models = knowledge.models.reloaded(knowledge.settings)
        except InputError as error:
            message = f"{error}\nThe profiles in use are kept."
            self._node.get_logger().error(message)
            return Trigger.Response(success=False, message=message)
        return Trigger.Response(success=True, message="reloaded the profiles")

    def _allow_next_move(self, _request: object, _response: object) -> Trigger.Response:
        settings = self._knowledge.settings
        self._admission.override_until = time.monotonic() + settings.override_timeout
        message = (
            f"the next move within {settings.override_timeout:g} s passes even if it is vetoed, "
            f"provided that no joint is faster than {settings.override_speed:g} rad/s"
        )
        self._node.get_logger().warning(message)
        return Trigger.Response(success=True, message=message)
