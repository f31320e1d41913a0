"""Pictures and their ground truth, against geometry."""

import json
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clatter

CORNER = "v 0 0 0\nv 100 0 0\nv 0 60 0\nv 0 0 80\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def rays_of(picture):
    """The camera's place, and for each pixel the step that goes a metre along the camera's axis."""
    rows, columns = np.indices(picture.depth.shape)
    to_world = np.linalg.inv(picture.extrinsics)
    pixels = np.stack([columns, rows, np.ones_like(rows)], axis=-1)
    return to_world[:3, 3], pixels @ np.linalg.inv(picture.intrinsics).T @ to_world[:3, :3].T


def pixel_of(picture, point):
    seen = picture.intrinsics @ (picture.extrinsics @ [*point, 1])[:3]
    return round(seen[1] / seen[2]), round(seen[0] / seen[2])


@pytest.mark.parametrize(
    "lens", [{"fov": 50}, {"fx": 210, "fy": 180, "cx": 70.25, "cy": 71, "up": (0.3, 1, 0)}], ids=["plain", "calibrated"]
)
def test_a_ball_on_a_floor_is_where_its_closed_form_is(lens):
    centre, radius = np.array([0.02, 0.05, 0]), 0.05
    ball = clatter.BodyDef(name="ball", shape=clatter.Sphere(radius), position=centre)
    world = clatter.World(clatter.Scene(planes=[clatter.PlaneDef(name="floor")], bodies=[ball]))
    picture = world.capture(clatter.Camera((0.1, 0.12, 0.3), (0, 0.04, 0), width=161, height=120, **lens))
    eye, steps = rays_of(picture)
    assert_allclose(eye, (0.1, 0.12, 0.3), atol=1e-12)
    assert pixel_of(picture, (0, 0.5, 0))[0] < pixel_of(picture, (0, 0, 0))[0]

    squares, along = (steps**2).sum(-1), steps @ (centre - eye)
    inside = radius**2 - ((centre - eye) @ (centre - eye) - along**2 / squares)
    assert (picture.ids[inside > 1e-6] == world.find("ball").index).all()
    assert (picture.ids[inside < -1e-6] != world.find("ball").index).all()
    ball, floor, sky = inside > 1e-4, (inside < -1e-6) & (steps[..., 1] < -0.01), (inside < 0) & (steps[..., 1] > 0)
    assert min(ball.sum(), floor.sum(), sky.sum()) > 500
    depth = along[ball] / squares[ball] - np.sqrt(inside[ball] / squares[ball])
    assert_allclose(picture.depth[ball], depth, atol=1e-5)
    assert_allclose(picture.normals[ball], (eye + steps[ball] * depth[:, None] - centre) / radius, atol=2e-3)
    assert_allclose(picture.depth[floor], -eye[1] / steps[floor][:, 1], rtol=1e-4)
    assert (picture.ids[floor] == world.find("floor").index).all()
    assert np.isinf(picture.depth[sky]).all()
    assert (picture.ids[sky] == -1).all()


def test_the_field_of_view_is_vertical():
    picture = clatter.World(clatter.Scene()).capture(clatter.Camera((0, 0, 1), fov=90, width=40, height=20))
    assert_allclose(picture.intrinsics, [[10, 0, 19.5], [0, 10, 9.5], [0, 0, 1]], atol=1e-9)
    assert_allclose(picture.extrinsics, [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 1], [0, 0, 0, 1]], atol=1e-12)


@pytest.mark.parametrize("name", ["jenga-collapse", "cups", "gears", "chain", "conveyor", "dominoes"])
def test_depths_and_ids_are_those_of_rays(name):
    world = clatter.World(clatter.load_scene(name))
    world.step(5)
    points = world.states().position
    reach = np.ptp(points, axis=0).max() + 0.1
    middle = points.mean(axis=0)
    picture = world.capture(clatter.Camera(middle + reach * np.array([0.5, 0.6, 0.8]), middle, width=160, height=120))
    eye, steps = rays_of(picture)
    hits = world.cast_rays(eye, steps)
    assert (hits.ids == picture.ids).mean() > 0.99
    both = np.isfinite(hits.distance) & (hits.ids == picture.ids) & np.isfinite(picture.depth)
    assert both.sum() > 1000
    errors = picture.depth[both] - hits.distance[both] / np.linalg.norm(steps[both], axis=-1)
    assert np.quantile(abs(errors) / picture.depth[both], 0.98) < 1e-3


def test_the_transform_places_the_files_own_vertices(tmp_path):
    (tmp_path / "corner.obj").write_text(CORNER)
    (tmp_path / "scene.toml").write_text(
        '[[body]]\nname = "a"\nshape = "mesh"\nfile = "corner.obj"\nscale = 0.001\nup = "z"\nposition = [3, 1, 2]\n'
        "angular_velocity = [1, 2, 3]\n"
    )
    world = clatter.World(clatter.load_scene(tmp_path / "scene.toml"))
    assert_allclose(world.transform("a") @ [0, 0, 80, 1], [3, 1.08, 2, 1], atol=1e-7)
    world.step(20)
    corners = (np.array([[100, 0, 0, 1], [0, 60, 0, 1], [0, 0, 80, 1], [0, 0, 0, 1]]) @ world.transform("a").T)[:, :3]
    face = corners[:3].mean(axis=0)
    picture = world.capture(clatter.Camera(face + 8 * (face - corners[3]), face, width=400, height=400))
    for corner in corners[:3]:
        assert picture.ids[pixel_of(picture, face + 0.93 * (corner - face))] == 0
        assert picture.ids[pixel_of(picture, face + 1.03 * (corner - face))] == -1


def test_a_world_with_z_up_is_drawn_upright():
    ball = clatter.BodyDef(shape=clatter.Sphere(0.02), position=(0, 0, 0.3), colour=(1, 0, 0))
    post = clatter.BodyDef(shape=clatter.Sphere(0.02), position=(0, 0, 0.02), colour=(0, 0, 1))
    scene = clatter.Scene(planes=[clatter.PlaneDef(normal=(0, 0, 1))], bodies=[ball, post])
    scene.world.gravity = (0, 0, -9.81)
    world = clatter.World(scene)
    for rgb in (world.render(160, 120), world.capture(clatter.Camera((1, 0, 0.3), width=160, height=120)).rgb):
        red, blue = (np.argwhere(rgb[..., k] > 1.0 * rgb[..., 2 - k] + 70).mean(axis=0) for k in (0, 2))
        assert red[0] < blue[0] - 30
        assert red[1] == pytest.approx(blue[1], abs=2)


def test_lights_have_their_colour_and_their_side():
    def seen(light):
        ball = clatter.BodyDef(shape=clatter.Sphere(0.1), colour=(1, 1, 1))
        world = clatter.World(clatter.Scene(bodies=[ball], lights=[light, clatter.LightDef(intensity=0)]))
        return world.capture(clatter.Camera((0, 0, 0.5), width=60, height=60)).rgb[30, [20, 39]].astype(int)

    left, right = seen(clatter.LightDef(direction=(-1, 0, 0), colour=(1, 0, 0)))
    assert right[0] > left[0] + 80
    assert right[0] > right[2] + 80
    left, right = seen(clatter.LightDef(position=(-1, 0, 0)))
    assert left[1] > right[1] + 80
    assert seen(clatter.LightDef(position=(-3, 0, 0)))[0, 1] < left[1] - 40


def test_the_command_saves_what_python_sees(tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text(
        "[[plane]]\n[[tower]]\nlevels = 3\n"
        '[[camera]]\nname = "side"\nposition = [0.2, 0.1, 0.1]\nwidth = 64\nheight = 48\n'
    )
    subprocess.run(["clatter", "capture", scene, "--seconds", "0.1", "--out", tmp_path / "seen"], check=True)
    world = clatter.World(clatter.load_scene(scene))
    world.step(6)
    picture = world.capture("side")
    for name in ("depth", "ids", "normals"):
        assert_array_equal(np.load(tmp_path / f"seen/0-{name}.npy"), getattr(picture, name))
    labels = json.loads((tmp_path / "seen/labels.json").read_text())
    assert_array_equal(labels["cameras"][0]["extrinsics"], picture.extrinsics)
    assert_array_equal(labels["bodies"][4]["transform"], world.transform(labels["bodies"][4]["name"]))


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        (clatter.Camera((0, 0, 0)), "target"),
        (clatter.Camera((0, 0, 1), fov=180), "fov"),
        (clatter.Camera((0, 0, 1), width=0), "width"),
        (clatter.Camera((0, 0, 1), up=(0, 0, 2)), "up"),
        ("absent", "absent"),
    ],
)
def test_a_bad_camera_is_named(camera, message):
    with pytest.raises(clatter.InputError, match=message):
        clatter.World(clatter.Scene()).capture(camera)


def test_a_bins_wall_hides_what_is_behind_it_up_to_its_height():
    ball = clatter.BodyDef(name="ball", shape=clatter.Sphere(0.05), position=(0, 0.05, 0))
    world = clatter.World(clatter.Scene(bins=[clatter.BinDef(size=(0.2, 0.05, 0.2))], bodies=[ball]))
    picture = world.capture(clatter.Camera((0, 0.05, 1), (0, 0.05, 0), fov=10, width=60, height=60))
    assert [picture.ids[20, 30], picture.ids[40, 30]] == [world.find("ball").index, world.find("bin-z-high").index]
    assert picture.depth[40, 30] == pytest.approx(0.9)
    assert_allclose(picture.normals[40, 30], (0, 0, 1), atol=1e-6)
