"""The program's exports, read back by other people's readers."""

import csv
import os
import subprocess
import xml.etree.ElementTree as ET
from functools import partial
from pathlib import Path

import numpy as np
import pygltflib
import pytest
import trimesh
from numpy.testing import assert_allclose
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOGeometry import vtkGLTFReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

ODD = 'Klötzchen <&"#\n> \\'
SCENE = """
plane = [{ name = "floor" }]
event = [{ time = 0.12, body = "gone", action = "remove" }]
body = [
  { name = "Klötzchen <&\\"#\\n> \\\\", shape = "box", size = [0.1, 0.2, 0.3], position = [0, 2, 0], angular_velocity = [0, 0, 40] },
  { name = "spike", shape = "tetrahedron", edge = 0.2, position = [1, 2, 0], velocity = [1, 0, 0], angular_velocity = [1, 2, 3] },
  { name = "gone", shape = "sphere", radius = 0.1, position = [2, 2, 0] },
  { name = "post", shape = "cylinder", radius = 0.1, height = 1, position = [3, 0.5, 0], static = true },
]
"""  # noqa: E501
SOFT = """
body = [{ name = "jelly", shape = "box", size = [0.1, 0.1, 0.1], stiffness = 0.1, velocity = [1, 0, 0] }]
fill = [{ count = 5, min = [1, 0, 0], max = [1.1, 0.1, 0.1], shape = "sphere", radius = 0.01, grains = true }]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(out, *options, scene=SCENE):
        (tmp_path / "scene.toml").write_text(scene)
        usual = [word for pair in (("--seconds", "0.2"), ("--fps", "25")) if pair[0] not in options for word in pair]
        command = ["clatter", "run", "scene.toml", "--out", out, *usual, *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def poses(run):
    """By body, rows of x, y, z, qw, qx, qy, qz."""
    run("a.csv")
    by_body = {}
    with open("a.csv", newline="") as file:
        for row in list(csv.reader(file))[1:]:
            by_body.setdefault(row[1], []).append([float(cell) for cell in row[2:9]])
    return {name: np.array(rows) for name, rows in by_body.items()}


def box_corners(pose):
    turn = trimesh.transformations.quaternion_matrix(pose[3:])[:3, :3]
    return trimesh.creation.box([0.1, 0.2, 0.3]).vertices @ turn.T + pose[:3]


def assert_same_points(found, expected):
    assert np.linalg.norm(found[:, None] - expected, axis=2).min(axis=1).max() < 1e-5


def values_in(model, accessor):
    view = model.bufferViews[model.accessors[accessor].bufferView]
    numbers = np.frombuffer(model.binary_blob(), np.float32, view.byteLength // 4, view.byteOffset)
    return numbers.reshape(model.accessors[accessor].count, -1)


def read_vtp(path):
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(path)
    reader.Update()
    data = reader.GetOutput()
    arrays = {name: vtk_to_numpy(data.GetPointData().GetArray(name)) for name in ("body", "velocity", "radius")}
    return data, vtk_to_numpy(data.GetPoints().GetData()), arrays


def test_gltf_has_the_trajectory(run, poses):
    assert run("a.glb").returncode == 0
    model = pygltflib.GLTF2().load("a.glb")

    values = partial(values_in, model)

    channels = {}
    for channel in model.animations[0].channels:
        sampler = model.animations[0].samplers[channel.sampler]
        channels[model.nodes[channel.target.node].name, channel.target.path] = sampler
    for name in (ODD, "spike"):
        assert_allclose(values(channels[name, "translation"].input).ravel(), np.arange(6) / 25, atol=1e-7)
        assert_allclose(values(channels[name, "translation"].output), poses[name][:, :3], atol=1e-6)
        turns = np.roll(values(channels[name, "rotation"].output), 1, axis=1)
        assert_allclose(abs((turns * poses[name][:, 3:]).sum(axis=1)), 1, atol=1e-6)
        assert ((turns[1:] * turns[:-1]).sum(axis=1) > 0).all()
    assert values(channels["gone", "scale"].output).tolist() == [[1] * 3, [0] * 3]
    assert_allclose(values(channels["gone", "scale"].input).ravel(), [0, 0.16], atol=1e-7)
    assert ("post", "translation") not in channels

    scene = trimesh.load("a.glb")
    assert set(scene.graph.nodes_geometry) == {ODD, "spike", "gone", "post", "floor"}
    assert scene.geometry["spike"].volume == pytest.approx(0.2**3 / (6 * 2**0.5), rel=1e-5)


def test_gltf_moves_grains_and_skins_a_soft_body(run):
    assert run("a.glb", "--fps", "60", scene=SOFT).returncode == 0
    reader = vtkGLTFReader()
    reader.SetFileName("a.glb")
    reader.SetFrameRate(60)
    reader.UpdateInformation()
    reader.EnableAnimation(0)
    reader.UpdateTimeStep(0.2)
    bounds = [0.0] * 6
    reader.GetOutput().GetBounds(bounds)
    fall = 9.81 * 0.2**2 / 2
    assert_allclose([bounds[0], bounds[2]], [0.15, -0.05 - fall], atol=1e-3)
    assert 1 < bounds[1] <= 1.1
    assert bounds[3] <= 0.1 - fall + 1e-3


def test_gltf_shows_the_grains_that_are_there_and_slides_none_back_to_its_emitter(run):
    scene = (
        "[[emitter]]\nmin = [0, 0.1, 0]\nmax = [0.05, 0.1, 0.05]\nrate = 0.01\nradius = 0.002\nvelocity = [0, -1, 0]\n"
        "[[sink]]\nmin = [-1, -1, -1]\nmax = [1, 0, 1]\n"
    )
    assert run("a.glb", "--seconds", "0.6", "--fps", "20", "--grains", "grains.csv", scene=scene).returncode == 0
    model = pygltflib.GLTF2().load("a.glb")
    (animation,) = model.animations
    assert {sampler.interpolation for sampler in animation.samplers} == {"STEP"}
    scales, places = (
        np.array(
            [
                values_in(model, animation.samplers[c.sampler].output)
                for c in animation.channels
                if c.target.path == path
            ]
        )
        for path in ("scale", "translation")
    )
    rows = list(csv.DictReader(Path("grains.csv").read_text().splitlines()))
    last = [float(row["y"]) for row in rows if row["time"] == rows[-1]["time"]]
    assert len(last) > 10
    assert_allclose(sorted(places[scales[:, -1, 0] > 0, -1, 1]), sorted(last), atol=1e-6)


def test_vtk_has_the_surfaces_at_their_times(run, poses):
    assert run('a&"b.pvd').returncode == 0
    pieces = ET.parse('a&"b.pvd').findall(".//DataSet")
    assert [float(piece.get("timestep")) for piece in pieces] == [k / 25 for k in range(6)]
    data, points, arrays = read_vtp(pieces[5].get("file"))
    names = data.GetFieldData().GetAbstractArray("names")
    assert [names.GetValue(i) for i in range(5)] == [ODD, "spike", "gone", "post", "floor"]
    assert set(arrays["body"]) == {0, 1, 3, 4}
    assert_same_points(points[arrays["body"] == 0], box_corners(poses[ODD][5]))
    assert_allclose(arrays["velocity"][arrays["body"] == 1].mean(axis=0), [1, -9.81 * 0.2, 0], atol=1e-3)
    assert data.GetNumberOfPolys() > 18


def test_vtk_has_particles_and_grains(run):
    assert run("a.vtp", "--particles", "--set", "world.spacing=0.05").returncode == 0
    data, points, arrays = read_vtp("a-0000.vtp")
    assert data.GetNumberOfVerts() == len(points)
    assert (arrays["body"] == 0).sum() == 2 * 4 * 6
    assert_allclose(points[arrays["body"] == 0].mean(axis=0), [0, 2, 0], atol=1e-6)
    assert run("b.pvd", scene=SOFT).returncode == 0
    _, points, arrays = read_vtp("b-0005.vtp")
    assert_allclose(arrays["radius"][arrays["body"] == -1], [0.01] * 5)
    assert_allclose(points[arrays["body"] == 0].min(axis=0), [0.15, -0.05 - 9.81 * 0.02, -0.05], atol=1e-3)


def test_obj_files_are_numbered_and_hold_solids(run, poses):
    assert run("f%02d.obj").returncode == 0
    assert sorted(name for name in os.listdir() if name.endswith(".obj")) == [f"f{k:02}.obj" for k in range(6)]
    parts = trimesh.load("f05.obj", split_objects=True, group_material=False, force="scene").geometry
    assert set(parts) == {'Klötzchen_<&"__>__', "spike", "post", "floor"}
    box = parts['Klötzchen_<&"__>__']
    assert_same_points(box.vertices, box_corners(poses[ODD][5]))
    assert box.volume == pytest.approx(0.006, rel=1e-4)
    assert ((box.vertex_normals * (box.vertices - poses[ODD][5, :3])).sum(axis=1) > 0).all()
    assert run("soft.obj", scene=SOFT).returncode == 0
    assert trimesh.load("soft-0005.obj").volume == pytest.approx(1e-3 + 5 * 3.2e-6, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.fbx"], ".glb (glTF)"),
        (["a.glb", "--particles"], "only VTK"),
        (["a.glb", "--seconds", "1e8"], "4 GiB"),
        (["none/a.obj"], "cannot be written"),
    ],
)
def test_what_cannot_be_written_is_refused_at_once(run, arguments, message):
    outcome = run(*arguments)
    assert (outcome.returncode, os.listdir()) == (2, ["scene.toml"])
    assert message in outcome.stderr


def test_memory_does_not_grow_with_the_length_of_a_run(tmp_path):
    def peak_bytes(seconds):
        command = ["clatter", "run", "jenga", "--backend", "cpu", "--seconds", seconds, "--out", tmp_path / "a.glb"]
        # By way of time(1), since a child's peak starts at its parent's.
        outcome = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
        return 1024 * int(outcome.stderr)

    assert peak_bytes("30") + 3e6 > peak_bytes("400")
    assert (tmp_path / "a.glb").stat().st_size > 3e7


def test_a_recording_is_exported_through_its_edits(tmp_path, monkeypatch):
    """In this one a ball is thrown at step 370, and taken back by an undo at 400, which puts the world's clock back."""
    monkeypatch.chdir(tmp_path)
    recording = Path(__file__).parents[2] / "tests/data/version-1.replay"
    for options in (["--out", "a.glb"], ["--out", "a.csv", "--fps", "24", "--contacts", "b.csv"]):
        outcome = subprocess.run(["clatter", "run", recording, *options], capture_output=True, text=True, check=True)
        assert "approximate" in outcome.stderr

    model = pygltflib.GLTF2().load("a.glb")
    assert len(model.nodes) == 15 + 1 + 1
    animation = model.animations[0]
    (scale,) = (animation.samplers[one.sampler] for one in animation.channels if one.target.path == "scale")
    assert_allclose(values_in(model, scale.input).ravel() * 60, [0, 370, 400], atol=1e-3)
    assert values_in(model, scale.output)[:, 0].tolist() == [0, 1, 0]

    for name in ("a.csv", "b.csv"):
        with open(name, newline="") as file:
            times = [float(row["time"]) for row in csv.DictReader(file) if row.get("kind") != "impact"]
        assert times == sorted(times)
        assert times[-1] == pytest.approx(7)
