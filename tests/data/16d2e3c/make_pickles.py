"""Pickles a scene, a mesh, a world, and one value of every dataclass. See make.sh."""

import dataclasses
import pickle
from pathlib import Path

import clatter

scene = clatter.load_scene("spinning.toml")
world = clatter.World(scene, backend="cpu")
for _ in range(60):
    world.step()

# Each field holds its own name, so a value that arrives in the wrong one shows.
kinds = [kind for kind in vars(clatter).values() if isinstance(kind, type) and dataclasses.is_dataclass(kind)]
every = [kind(**{field.name: field.name for field in dataclasses.fields(kind)}) for kind in kinds]

for name, value in {"scene": scene, "mesh": clatter.tetrahedron(0.05), "world": world, "dataclasses": every}.items():
    Path(f"{name}.pickle").write_bytes(pickle.dumps(value))
