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
  - 2.109375
  - -1.40625
  - 0.0
  - 1.40625
  - 0.0
  - 0.0
  accelerations:
  - 18.75
  - -12.5
  - 0.0
  - 12.5
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 0
    nanosec: 150000000
- positions:
  - 0.0
  - 0.6
  - 1.3
  - 1.24
  - 0.0
  - 0.0
  velocities:
  - 3.75
  - -2.5
  - 0.0
  - 2.5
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
    nanosec: 300000000
- positions:
  - 0.475781
  - 0.282812
  - 1.3
  - 1.557188
  - 0.0
  - 0.0
  velocities:
  - 2.109375
  - -1.40625
  - 0.0
  - 1.40625
  - 0.0
  - 0.0
  accelerations:
  - -18.75
  - 12.5
  - 0.0
  - -12.5
  - 0.0
  - 0.0
  effort: []
  time_from_start:
    sec: 0
    nanosec: 450000000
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
    sec: 0
    nanosec: 600000000
