# Joins this folder to the messages that rosidl generates. ROS may replace this file: add nothing.
__path__ = __import__("pkgutil").extend_path(__path__, __name__)
