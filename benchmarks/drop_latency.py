"""From the switch's release to "dropped" at a subscriber in another process, debounce included.

The clock starts before the request that takes the simulated object away, so that request's own
journey is counted too.
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from _timing import row
from gripper_guard.msg import GripperState
from support.gripper_node import GripperProcess

from gripper_guard.ros.client import Client
from gripper_guard.ros.sandbox import Processes, private_domain, wait_until

DROPS = 30


def main():
    heard, seconds = [], []

    def on_state(state):
        if state.state == GripperState.DROPPED:
            heard.append(time.monotonic())

    with (
        private_domain(),
        Processes() as processes,
        Client() as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        gripper = GripperProcess(processes, client, Path(folder), sim_open_width=0.05)
        client.do(
            lambda: client.node.create_subscription(GripperState, "gripper/state", on_state, 9)
        )
        for _ in range(DROPS):
            gripper.set("sim_object_width", 0.043)
            assert gripper.grasp().succeeded
            time.sleep(random.uniform(0.05, 0.1))  # out of step with the regular messages
            heard.clear()
            released = time.monotonic()
            gripper.set("sim_object_width", 0.0)
            seconds.append(wait_until(lambda: heard, "the drop")[0] - released)
    result = f"median {statistics.median(seconds) * 1e3:.0f} ms, worst {max(seconds) * 1e3:.0f} ms"
    row(f"switch release to dropped on the topic, {DROPS} drops", result, "under 50 ms")


if __name__ == "__main__":
    main()
