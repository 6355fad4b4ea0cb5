"""The guard alone, for a gripper that something else drives."""

from gripper_guard.ros.launching.actions import describe_nodes


def generate_launch_description():
    return describe_nodes(__file__, "guard")
