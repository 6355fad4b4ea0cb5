"""A pick and place with a veto, on a simulated arm and gripper. It needs no robot."""

from gripper_guard.ros.launching.actions import describe
from gripper_guard.ros.launching.demo import ARGUMENTS, demo_actions


def generate_launch_description():
    return describe(__file__, ARGUMENTS, demo_actions)
