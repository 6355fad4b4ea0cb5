import shlex

from support.commands import EXAMPLE, run

from gripper_guard.ros.launching.arguments import plan_node


def test_the_launch_line_that_init_prints_is_accepted_for_both_nodes(tmp_path):
    printed = run("init", "--urdf", EXAMPLE["urdf"], "-o", tmp_path / "my robot").out
    words = shlex.split(printed.partition("gripper_guard.launch.py")[2])
    arguments = dict(word.split(":=") for word in words)
    assert plan_node("guard", arguments).parameters["mode"] == "enforce"
    assert plan_node("gripper", arguments).parameters["driver"] == "controller"
