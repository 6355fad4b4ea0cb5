"""`./run exec`, in the environment that it has already built."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(
    str(ROOT / ".run") not in os.environ.get("PATH", ""), reason="not under ./run"
)


def run(*words, **options):
    return subprocess.run([ROOT / "run", *words], capture_output=True, text=True, **options)


def test_exec_keeps_the_callers_folder_domain_output_and_exit_code(tmp_path, ros_domain):
    done = run("exec", "sh", "-c", 'echo "$PWD $ROS_DOMAIN_ID"; exit 3', cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, f"{tmp_path} {ros_domain}\n")


def test_exec_stays_on_loopback_by_default():
    bare = {name: value for name, value in os.environ.items() if not name.startswith("ROS_")}
    if "ROS_DISTRO" in os.environ:
        bare["ROS_DISTRO"] = os.environ["ROS_DISTRO"]
    settings = dict(
        line.partition("=")[::2] for line in run("exec", "env", env=bare).stdout.split("\n")
    )
    assert int(settings["ROS_DOMAIN_ID"]) > 0
    assert "LOCALHOST" in settings.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "") or (
        settings["ROS_LOCALHOST_ONLY"] == "1"
    )


def test_an_unknown_command_gets_the_usage():
    done = run("tset")
    assert done.returncode == 2
    assert "./run demo" in done.stderr
