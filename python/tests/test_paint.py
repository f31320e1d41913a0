"""The colours and textures of mesh files, as they are seen and as they are exported."""

import pickle
import subprocess

import numpy as np
import pytest
import trimesh
from PIL import Image

import clatter

# A slab whose face towards +z bears the whole image.
SLAB = """mtllib my slab.mtl
v -0.1 -0.1 0
v 0.1 -0.1 0
v 0.1 0.1 0
v -0.1 0.1 0
v 0 0 -0.05
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl face
f 1/1 2/2 3/3 4/4
usemtl back
f 2 1 5
f 3 2 5
f 4 3 5
f 1 4 5
"""
QUARTERS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]]


@pytest.fixture
def slab(tmp_path):
    (tmp_path / "my slab.obj").write_text(SLAB)
    (tmp_path / "my slab.mtl").write_text("newmtl face\nmap_Kd maps\\my image.png\nnewmtl back\nKd 1 0 1\n")
    (tmp_path / "maps").mkdir()
    Image.fromarray(np.array(QUARTERS, np.uint8).repeat(8, 0).repeat(8, 1)).save(tmp_path / "maps/my image.png")
    return tmp_path / "my slab.obj"


def world_of(file, **keys):
    return clatter.World(clatter.Scene(bodies=[clatter.BodyDef(shape=clatter.Mesh(clatter.load_mesh(file)), **keys)]))


def hues(world, side=1):
    """Which of red, green and blue are lit, in the middle of each quarter."""
    rgb = world.capture(clatter.Camera((0, 0, 0.25 * side), width=40, height=40)).rgb[10::20, 10::20]
    return (255 * (rgb > 0.6 * rgb.max(axis=-1, keepdims=True))).tolist()


def test_a_texture_is_the_right_way_round_and_outlasts_its_file(slab):
    world = world_of(slab)
    (slab.parent / "maps/my image.png").unlink()
    for each in (world, pickle.loads(pickle.dumps(world))):
        assert np.array_equal(hues(each), QUARTERS)
        assert hues(each, -1)[0][0] == [255, 0, 255]


def test_a_bodys_own_colour_comes_first(slab):
    assert np.array_equal(hues(world_of(slab, colour=(0, 1, 1))), [[(0, 255, 255)] * 2] * 2)


def test_gltf_carries_the_texture_out_and_in_again(slab, tmp_path):
    (tmp_path / "scene.toml").write_text('[[body]]\nshape = "mesh"\nfile = "my slab.obj"\nstatic = true\n')
    subprocess.run(["clatter", "run", "scene.toml", "--seconds", "0", "--out", "out.glb"], cwd=tmp_path, check=True)
    parts = trimesh.load(tmp_path / "out.glb").geometry.values()
    (face,) = (part for part in parts if len(part.faces) == 2)
    top_left = np.argmin(face.vertices @ [1, -1, 0])
    inward = 0.5 + 0.5 * (face.visual.uv[[top_left]] - 0.5)
    assert face.visual.material.to_color(inward)[0, :3].tolist() == [255, 0, 0]
    assert np.array_equal(hues(world_of(tmp_path / "out.glb")), QUARTERS)


@pytest.mark.parametrize("kind", ["obj", "ply", "glb"])
def test_vertices_keep_their_colours(kind, tmp_path):
    box = trimesh.creation.box((0.2, 0.2, 0.02)).subdivide().subdivide()
    box.visual.vertex_colors = np.where(box.vertices[:, :1] < 0, (255, 0, 0, 255), (0, 0, 255, 255))
    box.export(tmp_path / f"box.{kind}")
    assert hues(world_of(tmp_path / f"box.{kind}"))[0] == [[255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize(
    ("name", "content"),
    [("my slab.mtl", None), ("my slab.mtl", " "), ("maps/my image.png", None), ("maps/my image.png", "?")],
)
def test_paint_that_cannot_be_read_is_named_and_the_shape_is_kept(slab, name, content):
    (slab.parent / name).unlink()
    if content:
        (slab.parent / name).write_text(content)
    with pytest.warns(UserWarning, match=name.split("/")[-1]):
        assert clatter.inspect(clatter.Mesh(clatter.load_mesh(slab))).triangles == 6
