import re

import pytest
from support.commands import GENTLE, on_example, run
from support.designs import assert_carries

pytest.importorskip("manifold3d")
pytest.importorskip("matplotlib")
pytest.importorskip("trimesh")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("design") / "jaw"
    outcome = run("design", "jaw", "-o", path)
    assert outcome.code == 0, outcome.err
    return path


def test_it_needs_no_option_but_the_folder(folder):
    parts = {f"{name}.stl" for name in ("fixed_jaw", "thumb", "fixed_insert", "thumb_insert")}
    others = {"jaw.urdf", "gripper.yaml", "open.png", "closed.png"}
    assert {path.name for path in folder.iterdir()} == parts | others


def test_the_profile_carries_a_cube(folder):
    assert_carries(folder / "gripper.yaml", "toy_cube")


def test_with_the_stronger_servo_and_silicone_it_carries_an_egg(folder, tmp_path):
    profile = (folder / "gripper.yaml").read_text().replace("sts3215", "sts3215_12v")
    (tmp_path / "g.yaml").write_text(profile.replace("material: tpu", "material: silicone"))
    assert_carries(tmp_path / "g.yaml", "egg")


def test_the_wedge_squeezes_out_a_wide_slippery_object(folder):
    outcome = on_example("check", GENTLE, "--json", gripper=folder / "gripper.yaml", object="apple")
    assert outcome.lines[0]["reasons"][0] == "no_closure"


def test_it_overwrites_nothing_unasked(tmp_path):
    (tmp_path / "thumb.stl").write_text("mine")
    outcome = run("design", "jaw", "-o", tmp_path)
    assert outcome.code == 2
    assert "--force" in outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--jaw-len-mm", 50),
        ("--jaw-len-mm", 0),
        ("--thumb-len-mm", 200),
        ("--pivot-to-pad-mm", 10),
        ("--pad-offset-mm", 80),
        ("--rest-angle-deg", -10),
        ("--rest-angle-deg", 150),
        ("--jaw-width-mm", 7),
        ("--finger-thick-mm", 0.5),
        ("--preload-mm", 3),
    ],
)
def test_impossible_geometry_is_refused_with_its_range(tmp_path, option, value):
    outcome = run("design", "jaw", "-o", tmp_path / "jaw", f"{option}={value}")
    assert outcome.code == 2
    assert re.search(rf"{option}: \S+ is outside its valid range, \S+ to \S+", outcome.err)
    assert not (tmp_path / "jaw").exists()
