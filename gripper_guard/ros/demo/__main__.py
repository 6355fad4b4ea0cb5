"""Start the demo's nodes on loopback, tell the story, and stop them again."""

from __future__ import annotations

import signal
import sys

from gripper_guard.errors import GripperGuardError
from gripper_guard.ros.client import Client
from gripper_guard.ros.demo.cast import parameters
from gripper_guard.ros.demo.story import Story
from gripper_guard.ros.sandbox import Processes, private_domain


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting the guard, a simulated gripper and a simulated arm...", flush=True)
    with private_domain(), Processes() as processes:
        try:
            for module, values in parameters(processes.folder).items():
                processes.start_node(module, values)
            with Client("demo") as client:
                Story(client).tell()
        except (GripperGuardError, TimeoutError) as error:
            logs = [process.output for process in processes.started]
            print(*logs, f"The demo failed: {error}", sep="\n", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
    return 0


raise SystemExit(main())
