"""The `gripper-guard` command line: one file for each command."""
