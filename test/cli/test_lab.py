import json
import math

import pytest
import yaml
from support.commands import EXAMPLE, run
from support.moves import DATA

from gripper_guard.design.lab.lift import Lift
from gripper_guard.files.moves.trajectories import write_trajectory

CASES = {case["id"]: case for case in json.loads((DATA / "lab_cases.json").read_text())["cases"]}
HOIST = """<robot name="r"><link name="base"/><link name="tool0"/><joint name="up" type="prismatic">
<parent link="base"/><child link="tool0"/><origin rpy="3.141592653589793 0 0"/>
<axis xyz="0 0 -1"/></joint></robot>"""


def write_profiles(folder, given, **sections):
    gripper = {
        "tool_link": "tool0",
        "mechanism": {"type": "lever", "lever_mm": given["lever_mm"]},
        "finger": {"type": "linear", "stiffness_N_per_mm": given["stiffness_N_per_mm"]},
        "servo": {key: given[key] for key in ("stall_torque_Nm", "duty", "step_deg")},
        "pad": {"radius_mm": 9},
        "safety_factor": given["safety_factor"],
        **sections,
    }
    held = {"mass_g": given["mass_kg"] * 1000, "friction": given["mu"], "width_mm": 40}
    held |= {key: given[key] for key in ("crush_N", "taper_deg")}
    for key, content in (("gripper", gripper), ("objects", {"it": held})):
        (folder / f"{key}.yaml").write_text(yaml.safe_dump({"format": 1, key: content}))
    return [
        "--gripper",
        folder / "gripper.yaml",
        "--objects",
        folder / "objects.yaml",
        "--object=it",
    ]


def lab(*words):
    outcome = run("lab", "--json", *words)
    assert outcome.code == 0, outcome.err
    (figures,) = outcome.lines
    return figures


def lab_on(folder, name, **sections):
    given = CASES[name]["inputs"]
    return lab(
        *write_profiles(folder, given, **sections),
        *("--closure-mm", given["closure_mm"]),
        *("--lift-mm", given["lift_m"] * 1000, "--lift-s", given["lift_s"]),
    )


@pytest.mark.parametrize("name", CASES)
def test_reference_case(tmp_path, name):
    case, figures = CASES[name], lab_on(tmp_path, name)
    expected = {**case["expected"], **case["strict"]}
    assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    for key, published in case["published"].items():
        assert figures[key] == pytest.approx(published["value"], abs=published.get("abs_tol", 0))
    sound = figures["verdict"] == "held" and figures["aimable"]
    assert sound or not figures["corrected"]["allowed"]
    assert figures["corrected"]["positions"] <= figures["guaranteed_positions"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("taper_mu0.55", "slip"),
        ("edge_lucky_tooth", "crush"),
        ("edge_stall_crushes", "crush"),
        ("clutch_egg", "servo_overload"),
    ],
)
def test_the_guard_refuses_what_the_textbook_wrongly_holds(tmp_path, name, reason):
    figures = lab_on(tmp_path, name)
    assert figures["verdict"].startswith("held")
    assert reason in figures["corrected"]["reasons"]


def test_the_published_ratios(tmp_path):
    def ratio(key, first, second):
        return lab_on(tmp_path, first)[key] / lab_on(tmp_path, second)[key]

    short, long = "block_pad_lever_12mm", "block_pad_lever_60mm"
    assert ratio("window_mm", "berry_flexure", "berry_rigid") == pytest.approx(71, abs=0.5)
    assert ratio("continuous_force_N", short, long) == pytest.approx(5)
    assert ratio("step_mm", long, short) == pytest.approx(5)
    assert 120 * lab_on(tmp_path, short)["step_mm"] == pytest.approx(25, abs=0.5)


def test_a_lost_margin_is_not_yet_a_drop():
    figures = lab("--preset", 5)
    assert figures["achieved_safety_factor"] == pytest.approx(1.96, abs=0.005)
    assert figures["slides_above_m_s2"] == pytest.approx(13.0, abs=0.05)
    # The guard asks for 1.1 times the textbook's force, so on the 45 ms ramp it loses sooner.
    bearable = 1.89 * 0.35 / (0.058 * 1.1) - 9.80665
    assert figures["corrected"]["margin_lost_ms"] == pytest.approx(45 * bearable / 1.85185, abs=5)


@pytest.mark.parametrize("lift_s", [0.9, 0.25])
@pytest.mark.parametrize(
    "sections", [{}, {"mechanism": {"type": "thumb"}, "jaws": "one_fixed"}], ids=["lever", "thumb"]
)
def test_the_corrected_judgement_is_that_of_check(tmp_path, sections, lift_s):
    given = {**CASES["egg_lift_0.9s"]["inputs"], "stall_torque_Nm": 0.9, "mu": 0.5}
    profiles = write_profiles(tmp_path, given, **sections)
    (tmp_path / "hoist.urdf").write_text(HOIST)
    write_trajectory(tmp_path / "lift.yaml", Lift(0.25, lift_s).trajectory("up"))
    checked = run(
        "check", tmp_path / "lift.yaml", "--urdf", tmp_path / "hoist.urdf", *profiles, "--json"
    )
    corrected = lab(*profiles, "--lift-s", lift_s)["corrected"]
    assert corrected["reasons"] == checked.lines[0]["reasons"]
    for key in ("allowed", "grip_N", "required_grip_N", "peak_contact_N", "slowdown"):
        assert corrected[key] == pytest.approx(checked.lines[0][key], rel=1e-6)


def test_the_lift_covers_its_distance_and_ends_at_rest():
    lift = Lift(0.25, 0.9).trajectory("up")
    assert lift.times[3] == pytest.approx(0.282187 * 0.9, abs=1e-6)
    assert (lift.positions[-1, 0], lift.velocities[-1, 0]) == pytest.approx((0.25, 0))


def test_a_curved_finger_is_inverted_and_parts_add_in_series(tmp_path):
    table = {"type": "table", "closure_mm": [0, 2, 4], "force_N": [0, 0.5, 4.5]}
    curved = lab_on(tmp_path, "berry_flexure", finger=table)
    assert curved["window_mm"] == pytest.approx(3.25 - 4 * 0.291463, abs=1e-5)
    servo = {"stall_torque_Nm": 0.176, "stiffness_Nm_per_rad": 4000 * 0.03**2}
    in_series = lab_on(tmp_path, "berry_rigid", servo=servo)
    assert in_series["window_mm"] == pytest.approx((3 - 0.291463) * (1 / 25 + 1 / 4), abs=1e-5)


def test_a_closure_that_no_command_gives_is_not_allowed(tmp_path):
    given = {**CASES["berry_flexure"]["inputs"], "stiffness_N_per_mm": 4.5}
    between = lab(*write_profiles(tmp_path, given), "--closure-mm", 0.1)["corrected"]
    soft = write_profiles(tmp_path, {**given, "stiffness_N_per_mm": 0.02})
    past_the_other_pad = lab(*soft, "--closure-mm", 45)["corrected"]
    assert between["reasons"] == past_the_other_pad["reasons"] == ["no_setting"]


@pytest.mark.parametrize(
    "words",
    [("--closure-mm", 0), ("--closure-mm", 1000), ("--lift-mm", 0), ("--lift-s", 0.01)],
    ids=str,
)
def test_extremes_are_still_strict_json(words):
    assert math.isfinite(lab(*words)["grip_N"])


def test_plot_and_json_need_no_display(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.delenv("DISPLAY", raising=False)
    assert lab("--gripper", EXAMPLE["gripper"], "--plot", tmp_path / "lab.png")["verdict"] == "held"
    assert (tmp_path / "lab.png").read_bytes().startswith(b"\x89PNG")


def test_with_no_display_it_says_to_plot(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    outcome = run("lab")
    assert outcome.code == 2
    assert "no display" in outcome.err
    assert "--plot" in outcome.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--closure-mm", -1], "--closure-mm: -1 is outside its valid range, 0 to 1000"),
        (["--closure-mm", "nan"], "not a finite number"),
        (["--lift-s", 0], "--lift-s"),
        (["--object", "eg"], "did you mean 'egg'"),
        (["--plot", "lab.docx"], "must end in .png"),
        (["--gripper", "missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_input_is_named(words, message):
    outcome = run("lab", "--json", *words)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"mechanism": {"type": "force", "min_N": 20, "max_N": 70}}, "check --grip-N"),
        ({"gravity_m_s2": [0, 0, 0]}, "has no gravity"),
    ],
)
def test_a_profile_with_nothing_to_explore_is_refused(tmp_path, sections, message):
    profiles = write_profiles(tmp_path, CASES["berry_flexure"]["inputs"], **sections)
    outcome = run("lab", "--json", *profiles)
    assert outcome.code == 2
    assert message in outcome.err
