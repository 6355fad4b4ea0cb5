"""The room that an STS3215 takes, with its body lying along -x.

Measured on the model in https://github.com/TheRobotStudio/SO-ARM100 (Simulation/SO101/assets).
"""

from __future__ import annotations

from gripper_guard.design.solids import Solid, box, circle, prism

MODEL = "sts3215"
MASS_KG = 0.055
TOP_SPEED = 4.7  # rad/s
REAR_X, NOSE_X = -35.2, 10.2
HALF_WIDTH = 12.4
FACE_Z = 15.9  # of the two faces that take the case screws
DRIVEN_Z, IDLER_Z = 18.7, -17.7  # the horns' outer faces
HORN_RADIUS = 10.0
HORN_BOLTS = [(x, y) for x in (-4.95, 4.95) for y in (-4.95, 4.95)]
HORN_SCREW_RADIUS, HORN_SCREW_HEIGHT = 3.0, 1.5  # what stands out of a horn's centre
RIDGE_HALF_WIDTH = 7.0  # a raised strip along the driven face
BULGE_X = (-30.0, -11.5)  # the idler face's boss and its two sockets
BULGE_HALF_WIDTH = 10.1
DRIVEN_SCREWS = [(-8.3, -10.25), (-29.0, -10.25)]  # the case screws that a cradle can reach
IDLER_SCREWS = [(-8.3, -10.25), (-32.75, -10.25), (-32.75, 10.25)]


def case() -> Solid:
    return box((REAR_X, NOSE_X), (-HALF_WIDTH, HALF_WIDTH), (-FACE_Z, FACE_Z))


def envelope() -> Solid:
    """The case with its horns and bulges, and the plugs in its sockets."""
    across_bulge = (-BULGE_HALF_WIDTH, BULGE_HALF_WIDTH)
    return (
        case()
        + prism(circle(HORN_RADIUS), (IDLER_Z, DRIVEN_Z))
        + prism(circle(HORN_SCREW_RADIUS), (IDLER_Z - 0.6, DRIVEN_Z + HORN_SCREW_HEIGHT))
        + box((REAR_X, -8.5), (-RIDGE_HALF_WIDTH, RIDGE_HALF_WIDTH), (0, 17.0))
        + box(BULGE_X, across_bulge, (IDLER_Z, 0))
        + box((-16.5, BULGE_X[1]), across_bulge, (-26.0, 0))
    )
