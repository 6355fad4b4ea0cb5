"""What is wrong with a running system, from the ROS graph and the guard's own diagnostics."""
