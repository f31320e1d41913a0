"""Input that is over a limit is counted and refused, in a process that has too little memory to build it."""

import json
import os
import resource
import struct
import subprocess
import sys

import pytest

TOO_MANY_TRIANGLES = 8_000_001


def fill(count, more=""):
    return f'[[fill]]\ncount = {count}\nmin = [0, 0, 0]\nmax = [90, 90, 90]\nshape = "sphere"\nradius = 0.01\n{more}\n'


def in_little_memory(*command):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1500 << 20, 1500 << 20))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, env=environment, timeout=300)


def refusal(*arguments):
    outcome = in_little_memory("clatter", *arguments)
    assert outcome.returncode == 2, outcome.stderr
    return outcome.stderr


SOFT_CUBE = '[[body]]\nshape = "box"\nsize = [1, 1, 1]\nstiffness = 0.01\n'
SCENES = {
    "fill.0.count": "[[tower]]\nlevels = 1000000\n" + fill(1_000_001),
    "tower.0.levels": "[[table]]\n[[tower]]\nlevels = 1333333\n",
    "fill.1.count": fill(9_000_000, "grains = true") * 2,
    "fill.0.stiffness": fill(100_000, "stiffness = 0.01"),
    "body.2.stiffness": "[world]\nspacing = 0.0055\n" + SOFT_CUBE * 3,
}


@pytest.mark.parametrize("key", SCENES)
def test_parts_of_a_scene_are_counted_together(tmp_path, key):
    (scene := tmp_path / "big.toml").write_text(SCENES[key])
    assert f"{key}: this takes the scene over the limit" in refusal("run", scene, "--seconds=0", "--backend=cpu")


def obj(file):
    file.write(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n" + b"f 1 2 3 4\n" * (TOO_MANY_TRIANGLES // 2 + 1))


def stl(file):
    file.write(bytes(80) + struct.pack("<I", TOO_MANY_TRIANGLES))
    file.truncate(84 + 50 * TOO_MANY_TRIANGLES)


def ply(file):
    faces = TOO_MANY_TRIANGLES // 200 + 1
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement face {faces}\nproperty list uchar uchar corners\nend_header\n"
    )
    file.write(header.encode() + (bytes([202]) + bytes(202)) * faces)


def gltf(file):
    meshes = [{"primitives": [{"attributes": {"POSITION": 0}}]}]
    file.write(json.dumps({"meshes": meshes, "accessors": [{"count": 3 * TOO_MANY_TRIANGLES}]}).encode())


@pytest.mark.parametrize("write", [obj, stl, ply, gltf])
def test_triangles_are_counted_before_a_mesh_is_built(tmp_path, write):
    with (mesh := tmp_path / f"big.{write.__name__}").open("wb") as file:
        write(file)
    assert "over the limit of 8000000 triangles" in refusal("inspect", mesh)


def test_a_large_file_of_another_kind_is_not_read_as_a_checkpoint(tmp_path):
    with (film := tmp_path / "film.mp4").open("wb") as file:
        file.truncate(8 << 30)
    assert "this is not a checkpoint" in refusal("run", "--resume", film)
    assert "this is not a checkpoint" in refusal("run", "--resume", "/dev/zero")


@pytest.mark.parametrize(
    "call",
    [
        "World().add(GrainsDef(grains=Grains(rows(16_000_001), 0.01)))",
        "World(Scene(grains=[GrainsDef(grains=Grains(rows(9_000_000), 0.01))] * 2))",
        "World(Scene(bodies=[BodyDef(shape=Sphere(1))] * 4_000_001))",
        "Batch([expanded(load_scene('jenga'))] * 65_537)",
        "Batch(itertools.repeat(Scene()))",
        "MeshData(rows(3), rows(10**9))",
    ],
)
def test_lists_and_arrays_are_counted_before_they_are_copied(call):
    program = f"import itertools, numpy\nfrom clatter import *\nrows = lambda n: numpy.broadcast_to(0, (n, 3))\n{call}"
    last_line = in_little_memory(sys.executable, "-c", program).stderr.splitlines()[-1]
    assert "InputError" in last_line
    assert "over the limit" in last_line
