"""The messages that move_group sends about plans and attached objects."""

from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    DisplayTrajectory,
    PlanningScene,
    RobotState,
    RobotTrajectory,
)

from gripper_guard.ros.trajectories import to_message
from support.ros_rig import joint_state


def attached(object_id, link="tool0", operation=CollisionObject.ADD):
    return AttachedCollisionObject(
        link_name=link, object=CollisionObject(id=object_id, operation=operation)
    )


def detached(object_id="", link=""):
    return attached(object_id, link, CollisionObject.REMOVE)


def full_scene(*objects):
    state = RobotState(joint_state=joint_state(), attached_collision_objects=objects)
    return PlanningScene(robot_state=state)


def scene_diff(*changes):
    """With no changes, this is the state-only diff that comes several times a second."""
    scene = full_scene(*changes)
    scene.is_diff = scene.robot_state.is_diff = True
    return scene


def preview(parts, *objects, start=None):
    start = start or joint_state(parts[0].joint_names, parts[0].positions[0])
    return DisplayTrajectory(
        trajectory=[RobotTrajectory(joint_trajectory=to_message(part)) for part in parts],
        trajectory_start=RobotState(joint_state=start, attached_collision_objects=objects),
    )
