<?xml version="1.0"?>
<!-- A six-joint desk arm, made up for the examples. Kinematics only.
     With all joints at zero it stands upright; shoulder + elbow + wrist_pitch = pi points the tool down. -->
<robot name="desk_arm">
  <link name="base_link"/>
  <link name="turret"/>
  <link name="upper_arm"/>
  <link name="forearm"/>
  <link name="wrist"/>
  <link name="hand"/>
  <link name="flange"/>
  <link name="tool0"/>

  <joint name="base_yaw" type="revolute">
    <parent link="base_link"/>
    <child link="turret"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" velocity="4" effort="40"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="4" effort="40"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" velocity="4" effort="30"/>
  </joint>
  <joint name="wrist_pitch" type="revolute">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="2.2" velocity="5" effort="10"/>
  </joint>
  <joint name="wrist_yaw" type="revolute">
    <parent link="wrist"/>
    <child link="hand"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2" upper="2" velocity="5" effort="10"/>
  </joint>
  <joint name="wrist_roll" type="continuous">
    <parent link="hand"/>
    <child link="flange"/>
    <origin xyz="0 0 0.03"/>
    <axis xyz="0 0 1"/>
    <limit velocity="5" effort="10"/>
  </joint>
  <joint name="tool_mount" type="fixed">
    <parent link="flange"/>
    <child link="tool0"/>
    <origin xyz="0 0 0.01"/>
  </joint>
</robot>
