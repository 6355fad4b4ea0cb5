"""From a trajectory to the motion of the grasp frame."""
