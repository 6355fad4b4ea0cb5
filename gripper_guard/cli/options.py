"""The options that say what is held and how, shared so that all commands refuse alike."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gripper_guard.errors import InputError, unknown_name
from gripper_guard.files.moves.trajectories import only_one, read_moves
from gripper_guard.files.moves.vetoes import SavedVeto
from gripper_guard.files.profiles import load_gripper, load_objects
from gripper_guard.files.reading.numerals import parse_number
from gripper_guard.files.robots.urdf import load_robot
from gripper_guard.grasp.checker import Checker, Grip
from gripper_guard.grasp.objects import GraspObject
from gripper_guard.motion.playback import Start
from gripper_guard.motion.robot import Robot
from gripper_guard.motion.trajectory import Trajectory


@dataclass(frozen=True)
class Case:
    """One trajectory, with everything that is needed to judge it."""

    place: str
    checker: Checker
    trajectory: Trajectory
    held: GraspObject
    grip: Grip
    start: Start


def number(text: str) -> float:
    """An argparse type that refuses what the file readers refuse, in their words."""
    try:
        return parse_number(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_robot_arguments(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    add("--urdf", required=required, metavar="FILE", help="the robot, with any xacro expanded")
    add("--gripper", required=required, metavar="FILE", help="the gripper profile")
    add("--objects", required=required, metavar="FILE", help="the objects file")
    add(
        "--joint",
        type=_joint_position,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="the position (rad or m) of a joint that the input omits; may be repeated",
    )


def add_case_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "trajectory",
        metavar="TRAJECTORY",
        help="`ros2 topic echo` output, JSON, CSV, a bag, or a saved veto, which needs no options",
    )
    add_robot_arguments(parser, required=False)
    add("--object", metavar="NAME", help="the object that is held")
    add("--grip-N", type=_force, metavar="F", help="force per pad (default: the gripper's choice)")
    add("--topic", help="the one topic of a bag to read (default: all with trajectories)")


def load_cases(args: argparse.Namespace) -> Iterator[Case | InputError]:
    """Each trajectory of the input in turn. A malformed one comes as its error."""
    moves = read_moves(args.trajectory, args.topic)
    if isinstance(moves, SavedVeto):
        yield _replayed(moves, args)
        return
    if missing := [f"--{o}" for o in ("urdf", "gripper", "objects", "object") if not vars(args)[o]]:
        raise InputError("", f"these options are required: {', '.join(missing)}")
    checker = load_checker(args)
    held = _held_with(checker, load_objects(args.objects).named(args.object), args.objects)
    joints = given_joints(args, checker.robot)
    for move in moves:
        if isinstance(move, InputError):
            yield move
        else:
            start = replace(move.start, positions={**joints, **move.start.positions})
            yield Case(move.place, checker, move.trajectory, held, args.grip_N, start)


def load_case(args: argparse.Namespace) -> Case:
    """For a command that takes a single trajectory."""
    return only_one(load_cases(args), args.trajectory)


def load_checker(args: argparse.Namespace) -> Checker:
    robot, gripper = load_robot(args.urdf), load_gripper(args.gripper)
    with placed(f"{args.gripper} on {args.urdf}"):
        return Checker(robot, gripper)


def given_joints(args: argparse.Namespace, robot: Robot) -> dict[str, float]:
    positions: dict[str, float] = {}
    for name, position in args.joint:
        if name not in robot.joints:
            raise InputError("--joint", unknown_name("joint", name, robot.joints))
        if positions.setdefault(name, position) != position:
            raise InputError("--joint", f"{name!r} is given twice")
    return positions


@contextmanager
def placed(place: str) -> Iterator[None]:
    """The library does not know which file its input came from; this adds it to any refusal."""
    try:
        yield
    except InputError as error:
        raise error.within(place) from None


def _replayed(veto: SavedVeto, args: argparse.Namespace) -> Case:
    """An option replaces that part of the veto, to ask what would have passed."""
    place = args.trajectory
    robot = load_robot(args.urdf) if args.urdf else Robot.from_urdf(veto.urdf, f"{place}: urdf")
    gripper = load_gripper(args.gripper) if args.gripper else veto.gripper.gripper
    objects = load_objects(args.objects) if args.objects else veto.objects
    with placed(place):
        checker = Checker(robot, gripper, veto.options)
    held = _held_with(checker, objects.named(args.object or veto.object_name), objects.source)
    grip = veto.grip if args.grip_N is None else args.grip_N
    start = replace(veto.start, positions={**given_joints(args, robot), **veto.start.positions})
    return Case(place, checker, veto.trajectory, held, grip, start)


def _held_with(checker: Checker, held: GraspObject, source: str) -> GraspObject:
    with placed(source):
        held.friction_on(checker.gripper.pad_material)
    return held


def _force(text: str) -> float:
    if (force := number(text)) < 0:
        raise argparse.ArgumentTypeError(f"a force must be at least 0, but is {text}")
    return force


def _joint_position(text: str) -> tuple[str, float]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    return name, number(value)
