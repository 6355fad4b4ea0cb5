# The names of github.com/UniversalRobots/Universal_Robots_ROS2_Driver (jazzy, a16a268) and
# github.com/PickNikRobotics/ros2_robotiq_gripper (3b6cf8f).
/**/guard:
  ros__parameters:
    # The driver's main branch lists only joint_trajectory_controller.
    controller_action: scaled_joint_trajectory_controller/follow_joint_trajectory
    max_stretch: 1.2  # MoveIt's allowed_execution_duration_scaling
/**/gripper:
  ros__parameters:
    driver: controller
    # That controller must pass a goal's effort on to the driver's set_gripper_max_effort, or the
    # gripper squeezes with one fixed force whatever is asked.
    controller_action: robotiq_gripper_controller/gripper_cmd
    controller_type: ParallelGripperCommand  # on Humble, GripperCommand
    controller_joint: robotiq_85_left_knuckle_joint
    controller_closed: 0.7929  # robotiq_description's gripper_closed_position
    controller_open: 0.0
    controller_open_width: 0.085
    controller_effort_per_newton: 0.85  # see `mechanism` in the gripper profile
    width_tolerance: 0.004  # the gap is not quite proportional to the knuckle's angle
