"""LeRobot's calibration file: for each motor its id, drive mode and range of counts."""

from __future__ import annotations

import os

from gripper_guard.files.limits import PROFILE_BYTES
from gripper_guard.files.reading.json_reader import parse_json
from gripper_guard.files.reading.text import read_text

_KEYS = ("id", "drive_mode", "range_min", "range_max")


def read_ends(path: str, servo_id: int) -> tuple[int, int]:
    """The closed and the open count. `homing_offset` is already applied inside the servo."""
    motors = parse_json(read_text(os.path.expanduser(path), PROFILE_BYTES), path)[0]
    for motor in motors.entries().values():
        fields = motor.fields(_KEYS, required=_KEYS, others_ignored=True)
        number, inverted, low, high = (fields[key].integer() for key in _KEYS)
        if number != servo_id:
            continue
        if not 0 <= low < high <= 4095:
            raise motor.error(f"the range {low} to {high} must rise, within 0 to 4095")
        return (high, low) if inverted else (low, high)
    raise motors.error(f"has no motor with the id {servo_id}. Check feetech_id")
