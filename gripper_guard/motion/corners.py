"""Rounding the corners that positions-only points leave, so that a path can be run smoothly."""

from __future__ import annotations

import numpy as np

from gripper_guard.motion.spline import QUINTIC, Spline, hermite

PATH_TOLERANCE = 5e-4  # rad or m by which a rounded corner leaves the path
_CORNER = 1e-3  # rad/s; a smaller step of velocity is no corner


def round_corners(spline: Spline) -> Spline:
    """The spline with each inner step of velocity replaced by a short blend."""
    knots = spline.knots
    steps = np.abs(spline.steps_at_knots(1)).max(axis=0)
    corners = np.flatnonzero(steps[1:-1] > _CORNER) + 1
    if not len(corners):
        return spline
    room = 0.45 * np.minimum(np.diff(knots)[corners - 1], np.diff(knots)[corners])
    # A quintic blend over +-reach cuts the corner by 3/16 of the step times the reach.
    reach = np.minimum(16 / 3 * PATH_TOLERANCE / steps[corners], room)
    blends = np.concatenate([knots[corners] - reach, knots[corners] + reach])
    rounded = np.sort(np.concatenate([np.delete(knots, corners), blends]))
    starts, ends = rounded[:-1], rounded[1:]
    pieces = hermite(
        np.array(spline.sample(starts)),
        np.array(spline.sample(ends, pieces=np.searchsorted(knots, ends, side="left"))),
        ends - starts,
        np.array(QUINTIC),
    )
    before, after = spline.coefficients[..., :1], spline.coefficients[..., -1:]
    coefficients = np.concatenate([before, pieces, after], axis=2)
    return Spline(rounded, np.concatenate([[0.0], rounded]), coefficients)
