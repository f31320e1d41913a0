"""What Python pays for each world of a batch, and how fast pictures and rays come. `scripts/bench python` runs it."""

import tempfile
import time
from collections.abc import Callable
from statistics import median

import numpy as np

import clatter

WORLDS = 4096


def seconds(call: Callable[[], object], runs: int = 9, before: Callable[[], object] = lambda: None) -> float:
    """The median, after one call that is not counted."""
    times = []
    for _ in range(runs + 1):
        before()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def batch_calls() -> None:
    box = clatter.Box((0.05, 0.05, 0.05))
    bodies = [clatter.BodyDef(name=f"b{k}", shape=box, position=(0.06 * k, 0.025, 0), material="m") for k in range(4)]
    scene = clatter.Scene(materials=[clatter.MaterialDef("m")], planes=[clatter.PlaneDef(name="floor")], bodies=bodies)
    batch = clatter.Batch([scene] * WORLDS, threads=1)
    random = np.random.default_rng(0)
    rows, numbers = random.uniform(0, 0.01, (WORLDS, 1)) * [-1, 0, 0, 0, 0, 0], random.uniform(0.2, 0.8, WORLDS)
    states, everyone, servo = batch.state_rows("b0"), np.ones(WORLDS, bool), clatter.Servo(velocity=(0.1, 0, 0))

    def one_by_one() -> None:
        for world in range(WORLDS):
            batch[world].servo("b0", servo)

    calls: dict[str, Callable[[], object]] = {
        "set_servos": lambda: batch.set_servos("b0", rows),
        "step": batch.step,
        "set_forces": lambda: batch.set_forces("b0", rows),
        "set_states": lambda: batch.set_states("b0", states),
        "set_masses": lambda: batch.set_masses("b0", numbers),
        "set_frictions": lambda: batch.set_frictions("m", numbers),
        "state_rows": lambda: batch.state_rows("b0"),
        "contact_forces": lambda: batch.contact_forces(["b0", "floor"]),
        "reset by a mask": lambda: batch.reset(mask=everyone),
        "servo, world by world": one_by_one,
    }
    print(f"{WORLDS} worlds of four boxes on {batch[0].backend}, each call after a step")
    for name, call in calls.items():
        print(f"  {name:<24}{seconds(call, before=batch.step) / WORLDS * 1e6:8.2f} µs a world")


def pictures() -> None:
    world = clatter.World(clatter.load_scene("jenga"))
    camera = clatter.Camera((0.3, 0.25, 0.35), (0, 0.13, 0))
    directions = np.random.default_rng(0).uniform(-0.1, 0.1, (1_000_000, 3)) + np.array([-0.3, -0.12, -0.35])
    print("The tower")
    print(f"  {'capture, 640 x 480':<24}{1 / seconds(lambda: world.capture(camera)):8.1f} pictures a second")
    cast = seconds(lambda: world.cast_rays(camera.position, directions), 3)
    print(f"  {'cast_rays':<24}{1 / cast:8.1f} million a second")

    meshes = [clatter.gear(0.004, 16, 0.02), clatter.tetrahedron(0.08), clatter.tessellated_sphere(0.03, 16000)]
    dataset = clatter.DatasetDef([clatter.DatasetObject(str(k), mesh) for k, mesh in enumerate(meshes)], scenes=3)

    def write() -> None:
        with tempfile.TemporaryDirectory() as folder:
            clatter.write_dataset(dataset, folder)

    print("A data set of gears, tetrahedra and balls of 16,000 triangles, with the drops and the files")
    print(f"  {'write_dataset':<24}{dataset.scenes * dataset.views / seconds(write, 1):8.1f} pictures a second")


if __name__ == "__main__":
    batch_calls()
    pictures()
