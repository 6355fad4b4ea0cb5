"""The guard node: ROS plumbing around the policy in `gripper_guard.gate`."""
