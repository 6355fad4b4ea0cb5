"""The least jaw force with which two soft contacts can carry a wrench.

Each pad obeys x^2 + z^2 + (torsion / r)^2 <= (mu J)^2 in its own plane. Arguments are arrays that
broadcast together: `x` and `z` are pairs, the forces that the two pads must give, and `twist` is
the torque about the closing axis over r.
"""

from __future__ import annotations

import math

import numpy as np

from gripper_guard.arrays import Array

Pair = tuple[Array, Array]


def has_closure(friction: float, taper: float) -> bool:
    """Whether the line between the contacts lies inside both friction cones."""
    return abs(taper) < math.atan(friction) - 1e-12


def parallel_mean_force(x: Pair, z: Pair, twist: Array, side: Array, friction: float) -> Array:
    """The least mean of the two jaw forces, when pad 1 presses harder than pad 2 by `side`.

    Exact: the pads share the twist in whichever way needs least.
    """
    a2, b2, t2 = x[0] ** 2 + z[0] ** 2, x[1] ** 2 + z[1] ** 2, twist**2
    a, b, t, d = np.sqrt(a2), np.sqrt(b2), np.abs(twist), friction * side / 2
    untwisted = np.maximum(a - d, b + d)
    spare = np.maximum((untwisted + d) ** 2 - a2, (untwisted - d) ** 2 - b2)
    # Both pads at their limit: a quadratic, solved in whichever form does not cancel.
    e, q = t2 - 4 * d**2, d * (a2 - b2)
    with np.errstate(divide="ignore", invalid="ignore"):
        s = t / 2 * np.sqrt((e + (a + b) ** 2) * (e + (a - b) ** 2))
        both = np.where(
            q <= 0, (s - q) / e, (t2 * (a2 - d**2) + (t2 + b2 - a2) ** 2 / 4) / (s + q)
        )
    # fmin turns the NaN that rounding leaves on a centred load into the upper bound.
    both = np.maximum(np.fmin(both, untwisted + t / 2), untwisted)
    return np.where(t2 <= spare, untwisted, both) / friction


def tapered_mean_force(
    x: Pair, z: Pair, twist: Array, side: Array, friction: float, taper: float
) -> Array:
    """The same on faces that lean by `taper`. Sharing the twist equally errs on the safe side."""
    sin, cos = math.sin(taper), math.cos(taper)
    room = (friction * cos) ** 2 - sin**2
    twist2 = (twist / (2 * cos)) ** 2
    first, second = (
        np.sqrt((friction * along) ** 2 + room * (across**2 + twist2)) / room
        - along * (sin * cos * (1 + friction**2) / room)
        for across, along in zip(x, z)
    )
    return np.maximum(first - side / 2, second + side / 2)
