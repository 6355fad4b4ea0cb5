"""`python -m gripper_guard` is the `gripper-guard` command."""

import sys

from gripper_guard.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
