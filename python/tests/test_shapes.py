"""Hulls, compounds, machine parts, and bodies with a collision shape or a centre of mass."""

import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import clatter


def test_a_hull_of_points_and_of_a_file(tmp_path):
    corners = list(itertools.product((0, 3), (0, 2), (0, 1)))
    (tmp_path / "cloud.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners))
    points = clatter.load_points(tmp_path / "cloud.obj")
    assert_allclose(points, corners)
    assert clatter.inspect(clatter.hull(points)).volume == pytest.approx(6)
    with pytest.raises(clatter.InputError, match="one plane"):
        clatter.hull(corners[:4])


def test_a_compound_weighs_its_overlap_once_and_pickles():
    bar = clatter.Box((5, 1, 1))
    cross = clatter.compound([clatter.CompoundPart(bar), clatter.CompoundPart(bar, orientation=(1, 0, 0, 1))])
    assert clatter.inspect(pickle.loads(pickle.dumps(cross))).volume == pytest.approx(9, rel=1e-3)
    with pytest.raises(TypeError, match="CompoundPart"):
        clatter.compound([bar])


def test_machine_parts_have_their_sizes():
    assert clatter.inspect(clatter.gear(module=0.002, teeth=20, width=0.01)).high[0] == pytest.approx(0.022, rel=1e-3)
    assert clatter.inspect(clatter.bolt(0.01, 0.0015, 0.02)).high[1] == pytest.approx(0.02)
    assert clatter.inspect(clatter.nut(0.01, 0.0015, 0.008, clearance=1e-4)).high == pytest.approx(
        [0.016 / 3**0.5, 0.004, 0.008]
    )


def test_a_body_keeps_its_collision_shape_and_its_inertia():
    body = clatter.BodyDef(
        name="a",
        shape=clatter.Sphere(0.01),
        position=(0, 0.03, 0),
        collision=clatter.Box((0.04, 0.04, 0.04)),
        centre_of_mass=(0.005, 0, 0),
        inertia=(2e-6, 3e-6, 4e-6),
        inertia_products=(1e-7, 0, 0),
    )
    world = pickle.loads(pickle.dumps(clatter.World(clatter.Scene(planes=[clatter.PlaneDef()], bodies=[body]))))
    world.step(30)
    assert world.state("a").position[1] == pytest.approx(0.02, abs=1e-4)
    assert world.scene().bodies[0].collision == body.collision
    assert np.array_equal(world.scene().bodies[0].inertia_products, body.inertia_products)
