"""docs/guard.md keeps up with the code."""

import json
import re
from pathlib import Path

from gripper_guard.gate.settings import Settings
from gripper_guard.parameter import parameters_of

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/guard.md").read_text()


def rows():
    for name, it in parameters_of(Settings).items():
        values = f" {it.constraint.capitalize()}." if it.choices else ""
        yield f"| `{name}`{'*' * it.live} | `{json.dumps(it.default)}` | {it.description}{values} |"


def test_every_parameter_is_listed_as_it_is_declared():
    assert "\n".join(rows()) in MANUAL


def test_every_reason_of_the_gate_is_listed():
    folders = (ROOT / "gripper_guard/gate", ROOT / "gripper_guard/ros/guard")
    source = "".join(file.read_text() for folder in folders for file in folder.glob("*.py"))
    reasons = set(re.findall(r'Refusal\(\s*"(\w+)"', source))
    assert len(reasons) > 8
    assert not [reason for reason in reasons if f"`{reason}`" not in MANUAL]
