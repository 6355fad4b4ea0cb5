"""The guard and the gripper node, to run beside MoveIt."""

from gripper_guard.ros.launching.actions import describe_nodes


def generate_launch_description():
    return describe_nodes(__file__, "guard", "gripper")
