header:
  stamp:
    sec: 0
    nanosec: 0
  frame_id: base_link
joint_names:
- base_yaw
- shoulder
- elbow
- wrist_pitch
- wrist_yaw
- wrist_roll
points:
- positions:
  - -0.6
  - 1.0
  - 1.3
  - 0.84
  - 0.0
  - 0.0
  velocities:
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  accelerations:
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 0
    nanosec: 0
- positions:
  - -0.475781
  - 0.917188
  - 1.3
  - 0.922812
  - 0.0
  - 0.0
  velocities:
  - 0.421875
  - -0.28125
  - 0.0
  - 0.28125
  - 0.0
  - 0.0
  accelerations:
  - 0.75
  - -0.5
  - 0.0
  - 0.5
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 0
    nanosec: 750000000
- positions:
  - 0.0
  - 0.6
  - 1.3
  - 1.24
  - 0.0
  - 0.0
  velocities:
  - 0.75
  - -0.5
  - 0.0
  - 0.5
  - 0.0
  - 0.0
  accelerations:
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 1
    nanosec: 500000000
- positions:
  - 0.475781
  - 0.282812
  - 1.3
  - 1.557188
  - 0.0
  - 0.0
  velocities:
  - 0.421875
  - -0.28125
  - 0.0
  - 0.28125
  - 0.0
  - 0.0
  accelerations:
  - -0.75
  - 0.5
  - 0.0
  - -0.5
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 2
    nanosec: 250000000
- positions:
  - 0.6
  - 0.2
  - 1.3
  - 1.64
  - 0.0
  - 0.0
  velocities:
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  accelerations:
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 3
    nanosec: 0
