"""Batches by arrays, and what the module says about itself."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clatter
from clatter import columns


@pytest.fixture
def batch():
    bodies = [
        clatter.BodyDef(name=name, shape=clatter.Box((0.1, 0.1, 0.1)), position=(x, 0.05, 0), material="m")
        for x, name in enumerate("ab")
    ]
    planes = [clatter.PlaneDef(name="floor", material="m")]
    return clatter.Batch(
        [clatter.Scene(materials=[clatter.MaterialDef("m")], planes=planes, bodies=bodies)] * 3, backend="cpu"
    )


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize(
    "form", [np.asarray, np.float32, np.asfortranarray, np.ndarray.tolist, Foreign, lambda rows: rows.astype(np.int16)]
)
def test_any_kind_of_array_goes_in(batch, form):
    targets = np.zeros((3, 2, columns.Servo.count))
    targets[..., columns.Servo.velocity] = np.arange(18).reshape(3, 2, 3)
    batch.set_servos(["b", "a"], form(targets))
    batch.step()
    assert_allclose(batch.state_rows(["b", "a"])[..., columns.State.velocity], targets[..., :3], atol=1e-4)


def test_the_columns_are_what_their_names_say(batch):
    loads = np.zeros(columns.Load.count)
    loads[columns.Load.force], loads[columns.Load.torque] = (6, 0, 1), (0, 0.3, 0)
    batch.set_forces("a", loads)
    batch.step(5)
    state, row, load = batch[1].state("a"), batch.state_rows("a")[1], batch.contact_forces("a")[1]
    for name in ("position", "orientation", "velocity", "angular_velocity", "contact_force"):
        assert_allclose(row[getattr(columns.State, name)], getattr(state, name), atol=1e-5)
    assert_allclose(load[columns.Load.force], state.contact_force, atol=1e-5)
    assert_allclose(load[columns.Load.torque], state.contact_torque, atol=1e-6)
    assert (len(row), len(load)) == (columns.State.count, columns.Load.count)
    assert_array_equal(np.from_dlpack(batch.contact_forces("a", on_device=True))[1], load)


def test_a_randomised_reset_touches_only_its_mask(batch):
    batch.step(30)
    kept = batch[1].hash()
    done = np.array([True, False, True])
    batch.reset(mask=done)
    rows = batch.state_rows("a")
    rows[:, 2] = (1, 2, 3)
    batch.set_states("a", rows, mask=done)
    batch.set_masses("b", [2, 3, 4], mask=done)
    batch.set_frictions("m", 0.1, mask=done)
    assert batch[1].hash() == kept
    batch.step(30)
    assert_allclose(batch.state_rows("a")[:, 2], (1, 0, 3), atol=1e-5)
    assert_allclose(batch.contact_forces("floor")[:, 1], -9.81 * np.array([3, 2, 5]), rtol=2e-3)


def test_set_state_leaves_what_is_not_given(batch):
    world = batch[0]
    body = world.find("a")
    world.set_state(body, velocity=(1, 2, 3))
    world.set_state("a", position=(0, 5, 0))
    assert_allclose([world.state(body).position, world.state(body).velocity], [(0, 5, 0), (1, 2, 3)], atol=1e-6)


@pytest.mark.parametrize("shape", [(2, 2, 6), (3, 3, 6), (3, 2, 5), (1, 3, 2, 6)])
def test_a_wrong_shape_is_refused(batch, shape):
    with pytest.raises(clatter.InputError):
        batch.set_forces(["a", "b"], np.zeros(shape))


@pytest.mark.parametrize("given", [np.array([0, 1, 2]), True, np.False_])
def test_numbers_and_flags_are_not_taken_for_each_other(batch, given):
    with pytest.raises(TypeError):
        batch.reset(given)


def test_every_call_has_a_docstring_and_real_types():
    calls = [
        value for value in map(vars(clatter).get, clatter.__all__) if callable(value) and not inspect.isclass(value)
    ]
    calls += [value for kind in (clatter.World, clatter.Batch) for name, value in vars(kind).items() if name[0] != "_"]
    assert len(calls) > 80
    for call in calls:
        lines = inspect.getdoc(call).splitlines()
        assert lines[-1].endswith("."), lines
        assert not any(": object" in line or "-> object" in line for line in lines), lines
