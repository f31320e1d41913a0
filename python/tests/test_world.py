import copy
import dataclasses
import gc
import importlib
import pickle
import re
import signal
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clatter

ROOT = Path(__file__).parents[2]


def tower(levels=3):
    return clatter.load_scene("jenga", [f"tower.0.levels={levels}"])


def ball(**keys):
    return clatter.BodyDef(shape=clatter.Sphere(0.01), **keys)


def test_versions_agree():
    assert clatter.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_defaults_are_those_of_cpp():
    for made in clatter._core._defaults():
        required = {
            field.name: getattr(made, field.name)
            for field in dataclasses.fields(made)
            if field.default is field.default_factory is dataclasses.MISSING
        }
        assert type(made)(**required) == made


def test_the_stubs_name_what_is_there():
    stubs = (ROOT / "python/clatter/_core.pyi").read_text()
    core = importlib.import_module("clatter._core")
    for name, body in re.findall(r"^class ([A-Z]\w+):\n((?:    .*\n|\n)+)", stubs, re.MULTILINE):
        assert set(re.findall(r"def ([a-z]\w+)", body)) == {key for key in vars(getattr(core, name)) if key[0] != "_"}
    assert set(re.findall(r"^def (\w+)", stubs, re.MULTILINE)) == {key for key in vars(core) if key[0].islower()}


@pytest.mark.parametrize("name", clatter.built_in_scenes())
def test_a_scene_that_went_through_python_and_pickle_runs_as_the_program_runs_it(name):
    world = clatter.World(pickle.loads(pickle.dumps(clatter.load_scene(name))))
    world.step(3)
    printed = subprocess.check_output(["clatter", "run", name, "--seconds", "0.05", "--json"], text=True)
    assert f'"hash":"{world.hash():016x}"' in printed


def test_a_ball_falls_and_states_are_copies():
    world = clatter.World()
    body = world.add(ball(name="a", position=np.array([0, 5, 0], dtype=np.float32), velocity=[1, 0, 0]))
    before = world.states()
    halfway, end = world.sample([0.5, 1])
    assert_allclose(halfway.position, [[1 / 120, 5 - 9.81 / 2 / 120**2, 0]], atol=1e-7)
    assert_array_equal(end.position[0], world.state(body).position)
    assert_array_equal(before.position, [[0, 5, 0]])
    assert (world.names(), world.name(body), world.frame) == (["a"], "a", 1)
    assert clatter.BodyId(end.index[0], end.generation[0]) == body
    assert end.asleep.dtype == bool
    assert_allclose(world.inertia_tensor("a"), np.eye(3) * 0.4 * world.mass("a") * 1e-4, rtol=1e-5, atol=1e-12)


def test_forces_torques_and_paths():
    world = clatter.World(clatter.Scene(world=clatter.WorldDef(gravity=(0, 0, 0))))
    world.add(ball(name="a", mass=2))
    world.add(ball(name="b", position=(0, 1, 0), is_kinematic=True))
    world.step()
    world.push("a", (4, 0, 0), duration=0.5)
    world.twist("a", (0, 1e-4, 0), duration=0.5)
    world.follow("b", clatter.Path([clatter.Waypoint(0.5, (0, 2, 0))]))
    world.step(60)
    assert_allclose(world.state("a").velocity, (1, 0, 0), atol=1e-4)
    assert_allclose(world.totals().angular_momentum, (0, 5e-5, 0), atol=1e-8)
    assert_allclose(world.state("b").position, (0, 2, 0), atol=1e-7)


def test_meshes_and_grains_from_arrays():
    corner = clatter.MeshData(np.vstack([np.zeros(3), np.eye(3)]), [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]])
    assert clatter.inspect(copy.deepcopy(clatter.Mesh(corner, scale=0.1))).volume == pytest.approx(1e-3 / 6)
    world = clatter.World(clatter.Scene(planes=[clatter.PlaneDef()]))
    world.add(clatter.GrainsDef(grains=clatter.Grains([[0, 0.02, 0], [1, 0.03, 0]], radius=0.01)))
    world.step(60)
    assert_allclose(world.grains()[0].grains.position, [[0, 0.01, 0], [1, 0.01, 0]], atol=3e-4)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda w: w.state("block-9-1"), clatter.InputError, 'did you mean "block-0-1"'),
        (lambda w: w.add(ball(position=(1, 2))), clatter.InputError, "position: it has 2 numbers"),
        (lambda w: w.add(ball(position="up")), TypeError, "position: it is 'up'"),
        (lambda w: w.add(ball(ignores="hand")), TypeError, "give a list"),
        (lambda w: w.add(ball(mass=float("nan"))), ValueError, "mass: nan is out of range"),
        (lambda w: w.add(ball(collider="sphere")), clatter.InputError, "collider"),
        (lambda w: w.add(clatter.Sphere(1)), TypeError, "one of MaterialDef BodyDef"),
        (lambda w: w.step(-1), clatter.InputError, "negative"),
        (lambda w: w.render(0, 0), clatter.InputError, "from 16"),
        (lambda w: clatter.World("jenga"), TypeError, "give Scene"),
        (lambda w: clatter.World.load("no-such-file"), clatter.InputError, "no such file"),
        (lambda w: clatter.MeshData(np.eye(3), [[0, 1, 3]]), clatter.InputError, "number of a vertex"),
    ],
)
def test_mistakes_are_named_and_change_nothing(action, error, message):
    world = clatter.World(tower())
    before = world.hash()
    with pytest.raises(error, match=message):
        action(world)
    assert world.hash() == before


def test_ids_go_stale_and_a_failure_can_be_undone():
    world = clatter.World(tower())
    start = world.snapshot()
    first = world.add(ball(position=(1, 1, 1)))
    world.restore(start)
    assert world.add(ball(position=(1, 1, 1))).index == first.index
    with pytest.raises(clatter.InputError, match="names no body"):
        world.state(first)
    world.push("block-0-0", (1e30, 0, 0))
    with pytest.raises(clatter.SimulationError, match="finite"):
        world.step()
    world.restore(pickle.loads(pickle.dumps(start)))
    world.step()
    assert world.frame == 1


def test_pickles_and_checkpoints_go_on_with_the_same_bits(tmp_path):
    world = clatter.World(clatter.load_scene("toss"))
    world.step(20)
    world.save(tmp_path / "a")
    copies = [pickle.loads(pickle.dumps(world)), copy.deepcopy(world), clatter.World.load(tmp_path / "a")]
    for each in [world, *copies]:
        each.step(20)
    assert {each.hash() for each in copies} == {world.hash()}


def test_other_threads_run_during_a_step():
    world = clatter.World(tower(18))
    stepping = []

    def step():
        stepping.append(True)
        world.step(60)
        stepping.append(False)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only letting go of the GIL hands over
    try:
        thread = threading.Thread(target=step)
        thread.start()
        seen = list(stepping)
    finally:
        sys.setswitchinterval(interval)
    thread.join()
    assert seen == [True]


def test_threads_may_share_a_world():
    shared, alone = clatter.World(tower()), clatter.World(tower())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (shared.step(), shared.states(), shared.device_states()), range(40)))
    alone.step(40)
    assert shared.hash() == alone.hash()


def test_a_signal_stops_a_long_run():
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    world = clatter.World(tower())
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        world.step(10**12)
    signal.signal(signal.SIGVTALRM, previous)
    assert world.frame > 0


def test_a_batch_is_its_worlds():
    batch = clatter.Batch([tower(2), tower(3)])
    alone = clatter.World(tower(3))
    batch.step(5)
    batch.reset(0)
    alone.step(5)
    states = batch.states()
    assert_array_equal(states.position[1], alone.states().position)
    assert np.isnan(states.position[0, 6:]).all()
    assert [world.frame for world in batch] == [0, 5]
    last = batch[-1]
    del batch
    gc.collect()
    assert last.hash() == alone.hash()


def test_a_named_gpu_is_used_or_refused():
    assert clatter.World(backend="cpu", device=99).device is None
    assert clatter.World().device == (0 if clatter.backend_info("cuda").available else None)
    assert not clatter.backend_info(device=99).available
    with pytest.raises(clatter.DeviceError, match="Choose another device"):
        clatter.Batch([tower(1)], device=99)
    with pytest.raises(clatter.InputError, match="device"):
        clatter.World(device=-1)


@pytest.mark.parametrize("backend", ["cpu", "emulated", "cuda"])
def test_device_states_go_through_dlpack_and_outlive_their_batch(backend):
    if not clatter.backend_info(backend).available:
        pytest.skip("there is no GPU")
    batch = clatter.Batch([tower(1), clatter.load_scene("toss")], backend=backend)
    batch.step(2)
    rows, states = batch.device_states(), batch[1].states()
    del batch
    gc.collect()
    assert rows.__dlpack_device__() == (2 if backend == "cuda" else 1, 0)
    table = (pytest.importorskip("cupy").from_dlpack(rows).get() if backend == "cuda" else np.from_dlpack(rows))[1]
    parts = [states.position, states.orientation, states.velocity, states.angular_velocity, states.contact_force]
    assert_allclose(table[states.index], np.hstack(parts), atol=1e-6)


def test_a_ball_is_as_wide_as_the_field_of_view_says():
    bodies = [ball(colour=(1, 0, 0), position=(0, 0, 0))]
    radius = bodies[0].shape.radius
    for fov in (20, 60):
        given = clatter.World(clatter.Scene(bodies=bodies)).render(128, 128, distance=10 * radius, fov=fov)
        view = clatter.ViewDef(distance=10 * radius, fov=fov)
        assert (clatter.World(clatter.Scene(bodies=bodies, view=view)).render(128, 128) == given).all()
        wide = (given[64, :, 0] > given[64, :, 2]).sum()
        assert wide == pytest.approx(128 * np.tan(np.arcsin(0.1)) / np.tan(np.radians(fov / 2)), abs=3)


def test_render_shows_the_world_from_any_thread():
    def middle(colour):
        world = clatter.World(clatter.Scene(bodies=[ball(colour=colour, position=(0, 0.1, 0))]))
        picture = world.render(64, 48, distance=0.2, target=(0, 0.07, 0), pitch=0)
        assert (picture.shape, picture.dtype) == ((48, 64, 3), np.uint8)
        return int(picture[11, 32].argmax())

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(middle, np.eye(3))) == [0, 1, 2]


def test_every_kind_of_shape_has_its_dataclass():
    """The message lists the kinds that C++ has."""
    with pytest.raises(TypeError) as refusal:
        clatter.inspect(1)
    kinds = str(refusal.value).partition("one of")[2].split()
    assert [getattr(clatter, name) for name in kinds] == list(clatter.Shape.__args__)


def test_a_name_that_was_not_found():
    world = clatter.World(clatter.load_scene("jenga"), backend="cpu")
    assert (world.contains("block-0-0"), world.contains("typo"), world.contains(None)) == (True, False, False)
    with pytest.raises(TypeError, match="find gives None"):
        world.state(world.find("typo"))
