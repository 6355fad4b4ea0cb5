"""The processes of demo.launch.py."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from launch.actions import ExecuteProcess, LogInfo, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from gripper_guard.errors import GripperGuardError
from gripper_guard.files import shipped
from gripper_guard.files.robots.urdf import read_urdf
from gripper_guard.ros.demo import cast
from gripper_guard.ros.launching.actions import node_action
from gripper_guard.ros.launching.arguments import NodePlan, argument, full_namespace
from gripper_guard.ros.sandbox import private_domain

ARGUMENTS = {
    "namespace": "The namespace of all the demo's nodes.",
    "rviz": "true: show it in rviz2, over and over. That needs robot_state_publisher too.",
}


def demo_actions(given: dict[str, str], outer_namespace: str) -> list[Any]:
    namespace = full_namespace(given, outer_namespace)
    with_rviz = bool(given["rviz"]) and argument(given, "rviz").boolean()
    # The story sends goals to whatever answers to `guard`, which must never be a real arm's.
    with private_domain() as domain:
        environment = dict(os.environ, PYTHONUNBUFFERED="1")
    scratch = tempfile.TemporaryDirectory(prefix="gripper_guard")
    parameters = cast.parameters(Path(scratch.name))

    def module(name: str, *arguments: str, **options: Any) -> ExecuteProcess:
        command = [sys.executable, "-m", f"gripper_guard.ros.demo.{name}", *arguments]
        return ExecuteProcess(cmd=command, name=name, env=environment, output="screen", **options)

    ending = {"respawn": True, "respawn_delay": 2.0} if with_rviz else {"on_exit": _end}
    return [
        LogInfo(msg=f"The demo stays on this machine, in ROS_DOMAIN_ID={domain}."),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: scratch.cleanup())),
        *(_viewers(namespace, environment) if with_rviz else []),
        *(
            node_action(NodePlan(name, namespace, parameters[source], []), env=environment)
            for name, source in (("guard", cast.GUARD), ("gripper", cast.GRIPPER))
        ),
        module("controller", "--ros-args", "-r", f"__ns:={namespace}"),
        module("story", "--namespace", namespace, **ending),
    ]


def _viewers(namespace: str, environment: dict[str, str]) -> list[Node]:
    shared = {"namespace": namespace, "env": environment}
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=["-d", str(shipped.path("guard.rviz"))],
            on_exit=Shutdown(reason="rviz was closed"),
            **shared,
        ),
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": read_urdf(shipped.path("examples", "arm.urdf"))}],
            **shared,
        ),
    ]


def _end(event: Any, context: Any) -> Shutdown | None:
    if context.is_shutdown:
        return None
    if event.returncode:
        raise GripperGuardError("the demo failed: see above")
    return Shutdown(reason="the demo is over")
