"""Tools to explore, size and print a gripper. Their packages are optional, and load on use."""
