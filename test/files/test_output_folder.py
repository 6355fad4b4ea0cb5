import io

import pytest

from gripper_guard.design.solids import polygon, stl_bytes
from gripper_guard.errors import GripperGuardError, InputError
from gripper_guard.files.writing.output import OutputFolder

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def test_a_clash_is_refused_before_any_work(tmp_path):
    (tmp_path / "b.txt").write_text("mine")
    with pytest.raises(InputError, match=r"b\.txt.*--force"):
        OutputFolder(tmp_path, ["a.txt", "b.txt"])


def test_a_late_clash_writes_nothing(tmp_path):
    folder = OutputFolder(tmp_path, ["a.txt", "b.txt"])
    (tmp_path / "b.txt").write_text("mine")
    with pytest.raises(InputError):
        folder.write({"a.txt": "new", "b.txt": "new"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"b.txt": "mine"}


def test_force_replaces_only_the_files_of_the_design(tmp_path):
    for name in ("a.txt", "notes.txt"):
        (tmp_path / name).write_text("mine")
    OutputFolder(tmp_path, force=True).write({"a.txt": b"new"})
    assert (tmp_path / "a.txt").read_text() == "new"
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_file_in_the_way_of_the_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file: is a file"):
        OutputFolder(tmp_path / "file" / "design", force=True)


def test_an_stl_reads_back_with_its_hole():
    pytest.importorskip("manifold3d")
    trimesh = pytest.importorskip("trimesh")
    frame = polygon(SQUARE[::-1], [(2, 2), (8, 2), (8, 8), (2, 8)]).extrude(3)
    mesh = trimesh.load(io.BytesIO(stl_bytes(frame, "frame")), file_type="stl")
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx((100 - 36) * 3)


def test_a_part_in_two_pieces_is_an_error():
    pytest.importorskip("manifold3d")
    pytest.importorskip("trimesh")
    block = polygon(SQUARE).extrude(1)
    with pytest.raises(GripperGuardError, match="pair is not one watertight piece"):
        stl_bytes(block + block.translate((20, 0, 0)), "pair")
