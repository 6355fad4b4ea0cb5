# The load on the held object, estimated from joint_states. It warns; it never vetoes.
# SI units; forces are per pad.

std_msgs/Header header
string object_name
float64 margin               # the spare share of the grip: 1 with no load, 0 at the limit, >= -1
float64 grip_force
float64 required_grip_force  # safety factor included; infinite if no force holds
float64 tool_acceleration    # of the grasp frame's origin, without gravity
float64 delay                # how long before header.stamp the estimated moment lies
