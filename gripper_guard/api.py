"""The public library. Every other module is internal, and may change in any release."""

from gripper_guard.errors import GripperGuardError, InputError
from gripper_guard.files.moves.trajectories import load_trajectory, write_trajectory
from gripper_guard.files.profiles import load_gripper, load_objects
from gripper_guard.files.robots.urdf import load_robot
from gripper_guard.grasp.checker import Checker
from gripper_guard.grasp.report import describe
from gripper_guard.grasp.retiming.path import JointLimit
from gripper_guard.grasp.retiming.retime import Retimed, retime
from gripper_guard.grasp.verdict import Verdict
from gripper_guard.motion.playback import Start
from gripper_guard.motion.trajectory import Trajectory

__all__ = [
    "Checker",
    "GripperGuardError",
    "InputError",
    "JointLimit",
    "Retimed",
    "Start",
    "Trajectory",
    "Verdict",
    "describe",
    "load_gripper",
    "load_objects",
    "load_robot",
    "load_trajectory",
    "retime",
    "write_trajectory",
]
