import math

import pytest

from gripper_guard.errors import InputError
from gripper_guard.motion.trajectory import MAX_POINTS, Point, Trajectory

REST = Point(0.0, [0.0, 0.0])


@pytest.mark.parametrize(
    ("names", "points", "message"),
    [
        ("", [REST], "joint_names: is empty"),
        ("aa", [REST], "joint 'a' is repeated"),
        ("ab", [], "points: is empty"),
        ("ab", [REST, Point(1, [0])], "point 1, positions: has 1 values for 2 joints"),
        ("ab", [REST, Point(1, [0, 0], [0, 0, 0])], "point 1, velocities: has 3 values"),
        ("ab", [REST, Point(1, [])], "point 1, positions: is empty"),
        ("ab", [REST, Point(1, [0, math.nan])], "point 1, positions: b is nan"),
        ("ab", [REST, Point(1, [0, 0], [math.inf, 0])], "point 1, velocities: a is inf"),
        ("ab", [REST, Point(math.nan, [0, 0])], "point 1, time_from_start"),
        ("ab", [Point(-1, [0, 0]), REST], "point 0, time_from_start"),
        ("ab", [REST, REST, REST], "not timed"),
        ("ab", [REST, Point(1, [0, 0]), Point(1, [0, 0])], "point 2.*times must increase"),
        ("ab", [REST, Point(365 * 86400, [1, 1])], "limit on duration"),
        ("ab", [REST] * (MAX_POINTS + 1), "the limit is"),
        ([f"j{index}" for index in range(101)], [REST], "the limit is"),
    ],
)
def test_names_the_place_and_the_cause(names, points, message):
    with pytest.raises(InputError, match=message):
        Trajectory.from_points(names, points)


def test_points_keep_their_absent_fields_through_a_stretch():
    points = [
        Point(0.0, [0.0], [1.0], [4.0]),
        Point(1.0, [1.0], [2.0], []),
        Point(2.0, [3.0], [], []),
    ]
    assert list(Trajectory.from_points("a", points).stretched(2).points()) == [
        Point(0.0, [0.0], [0.5], [1.0]),
        Point(2.0, [1.0], [1.0], []),
        Point(4.0, [3.0], [], []),
    ]
