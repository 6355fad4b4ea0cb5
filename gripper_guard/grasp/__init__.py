"""From the motion of the grasp frame to a verdict."""
