string model_id
RobotTrajectory[] trajectory
RobotState trajectory_start
