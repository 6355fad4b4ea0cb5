"""ROS 2 bags, read with no ROS installed."""
