"""Gripper profiles for the tests of the drivers, the state machine and the gripper node."""

from gripper_guard.files.profiles import gripper_from_dict, object_from_dict

LEVER = {
    "tool_link": "tool0",
    "mechanism": {"type": "lever", "lever_mm": 30},
    "finger": {"type": "linear", "stiffness_N_per_mm": 0.35},
    "servo": {"stall_torque_Nm": 0.176, "duty": 0.7, "step_deg": 1},
    "pad": {"material": "silicone", "radius_mm": 9},
}
BUS_SERVO = {
    "finger": {"type": "linear", "stiffness_N_per_mm": 1},
    "servo": {"model": "sts3215"},
}
FORCE = {
    "tool_link": "tool0",
    "mechanism": {"type": "force", "min_N": 5, "max_N": 70, "tolerance": 0.1},
    "pad": LEVER["pad"],
}
EGG = {"mass_g": [52, 63], "friction": 0.6, "crush_N": 20, "width_mm": [42, 45]}


def lever(**changes):
    return gripper_from_dict({**LEVER, **changes})


def egg(**changes):
    return object_from_dict("egg", {**EGG, **changes})


MECHANISMS = {
    "lever": lever(),
    "thumb": lever(**BUS_SERVO, mechanism={"type": "thumb"}, jaws="one_fixed"),
    "hoecken": lever(**BUS_SERVO, mechanism={"type": "hoecken"}),
    "force": gripper_from_dict(FORCE),
}
