"""Pickles that release 16d2e3c made. Its make_pickles.py, beside them, says what they hold."""

import csv
import dataclasses
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose

import clatter

KEPT = Path(__file__).parents[2] / "tests/data/16d2e3c"


def kept(name: str) -> Any:
    return pickle.loads((KEPT / f"{name}.pickle").read_bytes())


def test_an_old_scene_is_whole_and_means_patches() -> None:
    assert kept("scene") == clatter.load_scene(KEPT / "spinning.toml", ["world.contacts=patches"])


def test_a_new_scene_keeps_its_contacts() -> None:
    assert pickle.loads(pickle.dumps(clatter.Scene())).world.contacts == "auto"


def test_an_old_mesh_is_whole() -> None:
    found = clatter.inspect(kept("mesh"))
    assert (found.triangles, found.parts, found.closed) == (4, 1, True)
    assert found.volume == pytest.approx(0.05**3 / 72**0.5)


def test_an_old_world_is_as_it_was_saved_and_goes_on() -> None:
    world = kept("world")
    assert world.scene().world.contacts == "patches"
    rows = list(csv.DictReader((KEPT / "spinning.csv").read_text().splitlines()))
    assert [row["body"] for row in rows] == world.names()
    states = world.states()
    columns = {"position": "x y z", "orientation": "qw qx qy qz", "angular_velocity": "wx wy wz"}
    for field, names in columns.items():
        assert_allclose(
            getattr(states, field), [[float(row[name]) for name in names.split()] for row in rows], atol=1e-5
        )
    world.step(30)
    assert world.state("block-1-1").position[2] == pytest.approx(0.045, abs=2e-4)


def test_every_old_dataclass_keeps_its_values_and_gains_the_new_fields() -> None:
    values = kept("dataclasses")
    assert len(values) == 43
    added = {}
    for value in values:
        for field in dataclasses.fields(value):
            held = getattr(value, field.name)
            if not (isinstance(held, str) and held == field.name):
                added[f"{type(value).__name__}.{field.name}"] = held
    for name in ("BodyState.contact_torque", "States.contact_torque"):
        assert np.isnan(added.pop(name)).all()
    assert added == {
        "BodyDef.surface_velocity": (0, 0, 0),
        "PlaneDef.surface_velocity": (0, 0, 0),
        "PlaneDef.colour": None,
        "MaterialDef.cohesion": 0,
        "PairDef.cohesion": None,
        "Scene.emitters": [],
        "Scene.sinks": [],
        "Scene.cameras": [],
        "Scene.lights": [],
        "BodyDef.collision": None,
        "BodyDef.centre_of_mass": None,
        "BodyDef.inertia_products": (0, 0, 0),
        "WorldDef.contacts": "patches",
        "Statistics.contact_particles": 0,
        "Statistics.warnings": [],
        "Statistics.step_groups": 1,
        "WorldDef.tolerance": 0.015,
        "ViewDef.fov": None,
        "WorldDef.step_rate": 60,
        "BodyDef.collides": True,
        "BodyDef.assembly": "",
        "BodyDef.pieces": 1,
        "BodyDef.strength": None,
        "TowerDef.glue": None,
        "Scene.joints": [],
        "Scene.glues": [],
        "Scene.robots": [],
    }


def test_every_dataclass_reads_pickles_in_the_shared_way() -> None:
    kinds = [kind for kind in vars(clatter).values() if dataclasses.is_dataclass(kind)]
    assert {kind.__setstate__ for kind in kinds} == {clatter.Scene.__setstate__}


@pytest.mark.parametrize(
    ("state", "message"), [({}, "lacks Sphere.radius"), ({"radius": 1, "dents": 2}, "Sphere.dents.*update Clatter")]
)
def test_a_field_that_is_missing_or_unknown_is_named(state: dict[str, int], message: str) -> None:
    with pytest.raises(clatter.InputError, match=message):
        clatter.Sphere(1).__setstate__((None, state))


@pytest.mark.parametrize(
    "state", [(), (b"",), (b"", "cpu"), ("a", "cpu", 0), (b"junk", "cpu", 0), (b"", "cpu", "x"), 3]
)
def test_a_world_refuses_a_state_that_is_not_its_own(state) -> None:
    with pytest.raises((clatter.InputError, TypeError)):
        clatter.World.__new__(clatter.World).__setstate__(state)


@pytest.mark.parametrize("kind", [clatter.Snapshot, clatter.MeshData])
@pytest.mark.parametrize("state", [b"", b"junk", b"\x80", b"\x90", b"\xc0"])
def test_snapshots_and_meshes_refuse_bytes_that_are_not_theirs(kind, state) -> None:
    with pytest.raises(clatter.InputError):
        kind.__new__(kind).__setstate__(state)
