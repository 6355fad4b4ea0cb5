"""The gripper node: the state machine of `holding`, behind actions and topics."""
