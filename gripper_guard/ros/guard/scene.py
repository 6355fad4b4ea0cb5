"""Follow MoveIt's attached objects by every route. Needs moveit_msgs."""

from __future__ import annotations

from collections.abc import Iterable

from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    PlanningScene,
    PlanningSceneComponents,
    RobotState,
)
from moveit_msgs.srv import GetPlanningScene
from rclpy.node import Node
from rclpy.qos import QoSProfile

from gripper_guard.gate.attachments import Attachments, Change
from gripper_guard.gate.situation import Knowledge
from gripper_guard.ros.guard.asking import Question
from gripper_guard.ros.guard.inbox import Inbox

_RELIABLE = QoSProfile(depth=100)


def attached_in(state: RobotState, before: Attachments) -> Attachments:
    """A diff lists only changes, so its empty list is not a detach."""
    base = before if state.is_diff else Attachments()
    return base.changed(_changes(state.attached_collision_objects))


def _changes(objects: Iterable[AttachedCollisionObject]) -> list[Change]:
    return [
        Change(it.object.id, it.link_name, removed=it.object.operation == CollisionObject.REMOVE)
        for it in objects
    ]


class SceneFollower:
    def __init__(self, node: Node, knowledge: Knowledge, inbox: Inbox) -> None:
        self._knowledge = knowledge
        self._since_asking: list[Change] = []
        inbox.subscribe(
            AttachedCollisionObject, "attached_collision_object", _RELIABLE, self._on_attach
        )
        inbox.subscribe(PlanningScene, "monitored_planning_scene", _RELIABLE, self._on_scene)
        components = PlanningSceneComponents.ROBOT_STATE_ATTACHED_OBJECTS
        self.question = Question(
            node.create_client(GetPlanningScene, "get_planning_scene"),
            GetPlanningScene.Request(components=PlanningSceneComponents(components=components)),
            self._on_answer,
        )
        knowledge.awaits_scene = self.question.unanswered

    def _on_attach(self, attached: AttachedCollisionObject, _arrival: float) -> None:
        self._apply(_changes([attached]))

    def _on_scene(self, scene: PlanningScene, _arrival: float) -> None:
        state = scene.robot_state
        says_nothing = not state.joint_state.name and not state.attached_collision_objects
        is_diff = scene.is_diff and (state.is_diff or says_nothing)
        detach_all = [] if is_diff else [Change("", "", removed=True)]
        self._apply(detach_all + _changes(state.attached_collision_objects))

    def _apply(self, changes: list[Change]) -> None:
        if self.question.pending:
            self._since_asking += changes
        self._knowledge.attach(self._knowledge.attachments.changed(changes))

    def _on_answer(self, answer: GetPlanningScene.Response) -> None:
        """The answer may be older than what has been published since, so replay that on top."""
        changes = _changes(answer.scene.robot_state.attached_collision_objects)
        self._knowledge.attach(Attachments().changed(changes + self._since_asking))
        self._since_asking = []
