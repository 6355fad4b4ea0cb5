"""The markers and the live margin of a running guard."""

import math
import time

import pytest
import yaml
from gripper_guard.msg import GripperState, Margin
from support.gate_cases import FAST, GENTLE, HOME, JOINTS
from support.moves import block, checker
from support.ros_rig import Rig, joint_state
from visualization_msgs.msg import Marker, MarkerArray

from gripper_guard.files import shipped
from gripper_guard.motion.trajectory import Trajectory
from gripper_guard.ros.markers import display
from gripper_guard.ros.sandbox import wait_until


def shown(arrays, what, condition):
    """The newest picture's markers by namespace, once they meet the condition."""

    def newest():
        if not arrays:
            return None
        clear, *markers = arrays[-1].markers
        assert (clear.action, clear.ns) == (Marker.DELETEALL, "")
        picture = {marker.ns: marker for marker in markers}
        return condition(picture) and [picture]

    return wait_until(newest, what)[0]


def says(word):
    return lambda picture: "verdict" in picture and picture["verdict"].text.startswith(word)


def test_rviz_sees_each_move_and_the_cones_go_with_the_object(processes, client):
    rig = Rig(processes, client).connected()
    rig.judge(FAST)
    config = yaml.safe_load(shipped.path("guard.rviz").read_text())
    displays = config["Visualization Manager"]["Displays"]
    (topic,) = (it["Topic"]["Value"] for it in displays if it["Class"].endswith("MarkerArray"))
    arrays = client.listen(MarkerArray, topic, qos=5)

    picture = shown(arrays, "the veto from before rviz started", says("VETO"))
    assert (
        picture["path"].header.frame_id
        == config["Visualization Manager"]["Global Options"]["Fixed Frame"]
    )
    assert len(picture["path"].colors) == len(picture["path"].points)
    assert picture["pad_forces"].type == Marker.ARROW

    rig.judge(GENTLE)
    cone = shown(arrays, "the allowed move", says("OK"))["held_cones"]
    assert (cone.type, cone.header.frame_id, cone.frame_locked) == (11, "tool0", True)
    assert (cone.scale.x, cone.scale.y, cone.scale.z, cone.pose.orientation.w) == (1, 1, 1, 1)

    rig.show(gripper=GripperState(state=GripperState.OPEN))
    shown(arrays, "an empty picture", lambda picture: not picture)


def test_nothing_is_built_until_someone_listens(client, monkeypatch):
    built = []
    monkeypatch.setattr(display, "held_shapes", lambda *_: built.append(True) or [])
    markers = client.do(lambda: display.MarkerDisplay(client.node))
    try:
        markers.follow(checker("panda"), block())
        wait_until(lambda: not markers._changed.is_set(), "the note to be read")
        markers.follow(checker("panda"), block(mass_g=1))
        wait_until(lambda: not markers._changed.is_set(), "the first note to be done with")
        assert not built
        arrays = client.listen(MarkerArray, "~/markers")
        wait_until(lambda: arrays, "the picture")
        assert built
    finally:
        markers.close()


def test_shaking_by_hand_warns_and_vetoes_nothing(processes, client):
    rig = Rig(processes, client).connected()
    margins = client.listen(Margin, "guard/margin")
    stamp = time.time()

    def shaken(amplitude):
        """A 2 Hz swing of the base, with no velocities, on a clock that no load can disturb."""

        def next_state():
            nonlocal stamp
            stamp += 0.02
            state = joint_state(position=[amplitude * math.sin(4 * math.pi * stamp), *HOME[1:]])
            state.header.stamp.sec, state.header.stamp.nanosec = int(stamp), int(stamp % 1 * 1e9)
            return [state]

        return next_state

    rig.show(joints=shaken(0.0))
    at_rest = wait_until(lambda: [it for it in margins if it.tool_acceleration < 1e-3], "rest")[0]
    planned = rig.judge(Trajectory(JOINTS, [0.0], [[0.0, *HOME[1:]]]))
    assert at_rest.required_grip_force == pytest.approx(planned.required_grip_force, rel=1e-3)
    assert at_rest.margin == pytest.approx(1 - planned.required_grip_force / 20, rel=1e-3)

    rig.verdicts.clear()
    rig.show(joints=shaken(0.5))
    assert rig.reports("live margin", "may slip").level == b"\1"
    assert min(it.margin for it in margins) < 0
    assert not rig.verdicts
