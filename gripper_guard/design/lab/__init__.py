"""The grasp lab: one gripper, one object and a vertical lift, by the textbook and by the guard."""
