"""Fixtures for tests with real ROS processes. Without ROS, test/ros/ is left out."""

import importlib.util
import os
import uuid

import pytest

from gripper_guard.ros.sandbox import Processes, private_domain

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

HAS_ROS = all(importlib.util.find_spec(name) for name in ("rclpy", "gripper_guard.msg"))
collect_ignore = [] if HAS_ROS else ["ros"]


def pytest_report_header():
    return None if HAS_ROS else "no built ROS environment: test/ros/ is skipped (try ./run test)"


@pytest.fixture(scope="session", autouse=True)
def ros_domain():
    """Whatever a test starts stays on loopback, in a domain that only this worker uses."""
    with private_domain() as domain:
        yield domain


@pytest.fixture
def namespace():
    """Keeps a test apart from the nodes of earlier ones."""
    return f"/test_{uuid.uuid4().hex[:8]}"


@pytest.fixture
def processes():
    """Starts children, stops them afterwards, and shows their output if the test failed."""
    with Processes() as group:
        yield group
        for process in group.started:
            print(process.output)


@pytest.fixture
def client(namespace):
    """The test's own node, in `namespace`."""
    if not HAS_ROS:
        pytest.skip("needs a built ROS environment")
    from gripper_guard.ros.client import Client

    with Client(namespace=namespace) as node:
        yield node
