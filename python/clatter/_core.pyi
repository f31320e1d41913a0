from collections.abc import Iterable
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, overload, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clatter import definitions as d
from clatter import joints as j
from clatter import results as r

__version__: str
STEP_SECONDS: float

_File: TypeAlias = str | PathLike[str]
_Body: TypeAlias = r.BodyId | str
_Definition: TypeAlias = (
    d.BodyDef
    | d.PlaneDef
    | d.TowerDef
    | d.MaterialDef
    | d.GrainsDef
    | d.PocketDef
    | d.EventDef
    | d.EmitterDef
    | d.SinkDef
    | j.JointDef
    | j.GlueDef
    | d.Robot
)
_Names: TypeAlias = str | Iterable[str]
_Array: TypeAlias = ArrayLike | _DLPack

@type_check_only
class _DLPack(Protocol):
    def __dlpack__(self, /, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

class MeshData:
    """Triangles as people have them: with holes, seams, mixed winding or several parts."""

    def __init__(self, vertices: ArrayLike, corners: ArrayLike) -> None:
        """Rows of x, y, z, and rows of three numbers of vertices."""

class Snapshot:
    """A world's whole state. It pickles."""

class World:
    """A running simulation. It pickles. A body is given by its id or by its name."""

    def __init__(
        self, scene: d.Scene | None = None, *, backend: d.Backend = "auto", threads: int = 0, device: int | None = None
    ) -> None:
        """Checks the scene and builds it. `threads` is 0 for all, and `device` is a GPU's number."""
    @staticmethod
    def load(file: _File, *, backend: d.Backend = "auto", threads: int = 0, device: int | None = None) -> World:
        """Opens a checkpoint."""
    def save(self, file: _File) -> None:
        """Writes a checkpoint, whole or not at all."""

    def snapshot(self) -> Snapshot:
        """Its whole state, in memory."""
    def restore(self, snapshot: Snapshot) -> None:
        """Goes on exactly as the snapshot did, from any world and back end."""
    @overload
    def add(self, definition: d.BodyDef | d.PlaneDef) -> r.BodyId: ...
    @overload
    def add(self, definition: d.TowerDef) -> list[r.BodyId]: ...
    @overload
    def add(
        self, definition: d.MaterialDef | d.GrainsDef | d.PocketDef | d.EventDef | d.EmitterDef | d.SinkDef
    ) -> None: ...
    @overload
    def add(self, definition: j.JointDef) -> str: ...
    @overload
    def add(self, definition: j.GlueDef | d.Robot) -> list[str]: ...
    @overload
    def add(self, definition: _Definition) -> r.BodyId | list[r.BodyId] | str | list[str] | None:
        """Gives the id of a body or a plane, those of a tower's blocks, or the names of the joints that it makes."""
    def remove_joint(self, joint: str) -> None:
        """Frees its two bodies."""
    def set_motor(self, joint: str, motor: j.Motor) -> None:
        """Replaces its motor. The times of a path count from now."""
    def set_joint_targets(self, joints: _Names, targets: ArrayLike) -> None:
        """One for each joint or one for all, in the sense of its motor's mode. They hold until they are set again."""
    def set_joint_states(self, joints: _Names, positions: ArrayLike, velocities: ArrayLike = 0.0) -> None:
        """Moves what hangs on these hinges and sliders, which may be in no closed loop. Targets stay as they are."""
    def joint_names(self) -> list[str]:
        """Of those that are whole, in the order that they were added."""
    def joint_states(self, joints: _Names | None = None) -> r.JointStates:
        """As arrays; by default of all that are whole."""
    def breaks(self) -> list[r.Break]:
        """The joints that have broken so far, in order of time."""
    def set_state(
        self,
        body: _Body,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """What is left out stays as it is. The body keeps its id and what acts on it, and its contacts start afresh."""
    def set_mass(self, body: _Body, mass: float) -> None:
        """Its inertia changes in proportion."""
    def set_friction(self, material: str, friction: float) -> None:
        """A PairDef that gives a friction still holds."""
    def remove(self, body: _Body) -> None:
        """Takes a body or a plane away. Its id goes stale."""
    def drive(self, body: _Body, pull: d.Pull) -> None:
        """Holds the body's speed along a direction from now on."""
    def push(
        self, body: _Body, force: ArrayLike, point: ArrayLike | None = None, duration: float | None = None
    ) -> None:
        """By default at the centre of mass, and for one step."""

    def twist(self, body: _Body, torque: ArrayLike, duration: float | None = None) -> None:
        """Applies a torque in the world's axes, by default for one step."""
    def grip(self, body: _Body, grip: d.Grip) -> None:
        """Holds a point of the body from now on, as a hand does."""
    def servo(self, body: _Body, servo: d.Servo) -> None:
        """Holds the body's velocities from now on."""
    def follow(self, body: _Body, path: d.Path) -> None:
        """Gives a kinematic body a new path, from where it is now."""

    def release(self, body: _Body) -> None:
        """Ends the pulls, grips, servos, forces and torques that act on it now."""

    def step(self, count: int = 1) -> None:
        """Each step is `step_time` long. Other threads run meanwhile."""

    def sample(self, shares: ArrayLike) -> list[r.States]:
        """Takes one step, and gives the states at these shares of it, ascending and in (0, 1]."""

    @property
    def frame(self) -> int:
        """Steps taken."""
    @property
    def time(self) -> float:
        """Seconds simulated."""
    @property
    def substeps(self) -> int:
        """Per 1/60 s, in the last step."""
    @property
    def step_time(self) -> float:
        """Seconds in one step."""
    @property
    def backend(self) -> d.Backend:
        """The one that it runs on."""
    @property
    def device(self) -> int | None:
        """CUDA's number for its GPU, if it has one."""
    def find(self, name: str) -> r.BodyId | None:
        """The id of the body or plane of that name, if there is one."""
    def contains(self, body: _Body | None) -> bool:
        """Whether it is still there."""
    def name(self, body: _Body) -> str:
        """As it was given or made up."""
    def names(self) -> list[str]:
        """Of the moving bodies."""

    def mass(self, body: _Body) -> float:
        """In kg; infinite for a static or kinematic body."""
    def inertia(self, body: _Body) -> r.Floats:
        """The three moments about its own axes."""
    def inertia_tensor(self, body: _Body) -> r.Floats:
        """3 x 3, in the world's axes."""
    def centre_of_mass(self, body: _Body) -> r.Floats:
        """Where it is now."""
    def state(self, body: _Body) -> r.BodyState:
        """Of any body or plane, with the force and torque of its contacts."""
    def transform(self, body: _Body) -> r.Floats:
        """The 4 x 4 matrix that takes its shape's points to the world. For a mesh those are the file's own."""
    def states(self) -> r.States:
        """Of all moving bodies, as arrays."""
    def device_states(self) -> _DLPack:
        """On its device, a row of `columns.State` in float32 for each BodyId.index. A removed body's is zero."""

    def scene(self) -> d.Scene:
        """What is in the world as it stands, without its events."""

    def grains(self) -> list[d.GrainsDef]:
        """The loose grains that are in the world, group by group."""
    def contacts(self) -> list[r.Contact]:
        """Between rigid bodies, as of the end of the last step."""
    def record_impacts(self, recorded: bool = True) -> None:
        """From now on, or no longer. It changes no result."""
    def impacts(self) -> list[r.Impact]:
        """Those of the last step, if they are being recorded."""
    def pocketed(self) -> list[r.Pocketed]:
        """The bodies that pockets have taken so far."""
    def totals(self) -> r.Totals:
        """The energies and momenta of all that moves."""
    def cast_ray(self, origin: ArrayLike, direction: ArrayLike, max_distance: float = ...) -> r.RayHit | None:
        """The nearest body or plane along the ray, other than one that it starts inside."""
    def cast_rays(self, origins: ArrayLike, directions: ArrayLike, max_distance: float = ...) -> r.RayHits:
        """Many rays in one launch. They meet loose grains too. The two arrays end in an axis of 3, and broadcast."""
    def flows(self) -> list[r.Flow]:
        """What each emitter has made so far, and then what each sink has taken."""
    def capture(self, camera: d.Camera | str) -> r.Capture:
        """Colour, depth, ids and normals through that camera, or through the scene's camera of that name."""
    def statistics(self) -> r.Statistics:
        """Counts, memory and times."""
    def warnings(self) -> list[r.RunWarning]:
        """The first of each kind that the run has given."""
    def hash(self) -> int:
        """Equal runs give equal hashes, on any back end."""

    def render(
        self,
        width: int = 640,
        height: int = 480,
        *,
        view: Literal["solid", "particles", "grid", "contacts", "collisions", "load"] = "solid",
        quality: Literal["auto", "high", "low"] = "auto",
        yaw: float | None = None,
        pitch: float | None = None,
        distance: float | None = None,
        target: ArrayLike | None = None,
        fov: float | None = None,
    ) -> NDArray[np.uint8]:
        """Rows of RGB from the top. Unless it is given a distance and a target, the camera frames what moves."""

class Batch:
    """Many independent worlds that step together. Each gives the bits that it gives alone."""

    def __init__(
        self, scenes: Iterable[d.Scene], *, backend: d.Backend = "auto", threads: int = 0, device: int | None = None
    ) -> None:
        """One world for each scene, all on one device."""
    def __len__(self) -> int:
        """How many worlds it has."""
    def __getitem__(self, index: int, /) -> World:
        """One of its worlds, which can be read and edited by itself."""
    def step(self, count: int = 1) -> None:
        """Steps every world."""
    def reset(
        self, index: int | _Array | None = None, scene: d.Scene | None = None, *, mask: _Array | None = None
    ) -> None:
        """Starts worlds again: one by its index, those of a mask of bools, or all.

        Ids, and masses and frictions that have been set, are kept. One world may get a new scene, which keeps none.
        """
    def set_forces(self, bodies: _Names, loads: _Array, *, mask: _Array | None = None) -> None:
        """Worlds x bodies x `columns.Load`, or x 3 for forces alone, at the centres of mass.

        They act until they are set again, the body is released or its world is reset. In all these calls, one name
        needs no axis of bodies, arrays broadcast, and the worlds that the mask leaves out stay as they are.
        """
    def set_servos(
        self,
        bodies: _Names,
        targets: _Array,
        *,
        max_force: ArrayLike = ...,
        max_torque: ArrayLike = ...,
        mask: _Array | None = None,
    ) -> None:
        """Worlds x bodies x `columns.Servo`, which hold as forces do.

        A limit is one number, or one for each of the world's axes. With both limits zero the servo is off.
        """
    def set_states(self, bodies: _Names, states: _Array, *, mask: _Array | None = None) -> None:
        """Worlds x bodies x `columns.State`, or its first 13 columns, as World.set_state."""
    def set_masses(self, bodies: _Names, masses: ArrayLike, *, mask: _Array | None = None) -> None:
        """Worlds x bodies, on the host. Inertias change in proportion."""
    def set_frictions(self, materials: _Names, frictions: ArrayLike, *, mask: _Array | None = None) -> None:
        """Worlds x materials, on the host."""
    def set_joint_targets(self, joints: _Names, targets: _Array, *, mask: _Array | None = None) -> None:
        """Worlds x joints, as World.set_joint_targets."""
    def set_joint_states(self, joints: _Names, states: _Array, *, mask: _Array | None = None) -> None:
        """Worlds x joints x a position and a velocity, or x 1 for a position at rest, as World.set_joint_states."""
    @overload
    def joint_rows(self, joints: _Names, *, on_device: Literal[False] = False) -> NDArray[np.float32]: ...
    @overload
    def joint_rows(self, joints: _Names, *, on_device: bool = False) -> NDArray[np.float32] | _DLPack:
        """Worlds x joints x `columns.Joint`."""
    @overload
    def state_rows(self, bodies: _Names, *, on_device: Literal[False] = False) -> NDArray[np.float32]: ...
    @overload
    def state_rows(self, bodies: _Names, *, on_device: bool = False) -> NDArray[np.float32] | _DLPack:
        """Worlds x bodies x `columns.State`; with `on_device` for DLPack. A body that a world lacks has NaN."""
    @overload
    def contact_forces(self, bodies: _Names, *, on_device: Literal[False] = False) -> NDArray[np.float32]: ...
    @overload
    def contact_forces(self, bodies: _Names, *, on_device: bool = False) -> NDArray[np.float32] | _DLPack:
        """Worlds x bodies x `columns.Load`: the means over the last step. Static bodies and planes have them too."""

    def states(self) -> r.States:
        """Of the moving bodies of every world."""
    def device_states(self) -> _DLPack:
        """Those of World.device_states, with a first axis of worlds."""

def load_scene(file_or_name: _File, overrides: Iterable[str] = ()) -> d.Scene:
    """A scene file, or a built-in scene. Each override is KEY=VALUE."""

def parse_scene(text: str, origin: str = "scene", overrides: Iterable[str] = ()) -> d.Scene:
    """The same from text. `origin` stands for the file, in messages and for the paths of meshes."""

def load_robot(robot: j.RobotDef) -> d.Robot:
    """Reads a URDF file, and warns of whatever it leaves out."""

def expanded(scene: d.Scene) -> d.Scene:
    """With its bins, tables, towers, fills, robots, pieces and glue written out."""

def built_in_scenes() -> list[str]:
    """Their names."""

def load_mesh(file: _File) -> MeshData:
    """Reads OBJ, STL, PLY, glTF or GLB, and warns if a colour or a texture is left out."""

def load_points(file: _File) -> NDArray[np.float64]:
    """The points of a mesh file, for `hull`."""

def tetrahedron(edge: float) -> d.Mesh:
    """A regular one."""

def tessellated_sphere(radius: float, triangles: int) -> d.Mesh:
    """Its corners lie on the sphere."""

def lathe(profile: ArrayLike) -> d.Mesh:
    """Turns rows of (radius, y) about the y axis."""

def hull(points: ArrayLike) -> d.Mesh:
    """The smallest convex solid that holds the points."""

def compound(parts: Iterable[d.CompoundPart]) -> d.Mesh | d.Clump:
    """Shapes that move as one."""

def gear(module: float, teeth: int, width: float, bore: float = 0, backlash: float | None = None) -> d.Mesh:
    """A spur gear with involute teeth, about the y axis."""

def bolt(diameter: float, pitch: float, length: float, clearance: float | None = None) -> d.Mesh:
    """With an ISO metric thread from y = 0 up."""

def nut(diameter: float, pitch: float, length: float, clearance: float | None = None) -> d.Mesh:
    """It fits the bolt of the same diameter and pitch."""

def inspect(shape: d.Shape, spacing: float | None = None) -> r.Inspection:
    """What the voxelizer makes of a shape."""

def backend_info(backend: d.Backend = "auto", *, device: int | None = None) -> r.BackendInfo:
    """Whether a back end works here, and on what."""

def step_together(one: World, other: World, every_stage: bool = False) -> r.Divergence | None:
    """Steps both once, and says where their bits part."""

def load_objects(paths: _File | Iterable[_File], scale: float = 1) -> list[d.DatasetObject]:
    """Mesh files, and all those in folders and below, in the order of their paths."""

def begin_dataset(dataset: d.DatasetDef, folder: _File) -> list[int]:
    """The first step of `write_dataset`. It writes the models, and gives the scenes that the folder lacks."""

def make_dataset_scene(
    dataset: d.DatasetDef, number: int, *, backend: d.Backend = "auto", threads: int = 0
) -> dict[str, bytes]:
    """The files of one scene, by their paths in its folder. It writes nothing."""

def store_dataset_scene(folder: _File, number: int, files: dict[str, bytes]) -> None:
    """Writes those files, all or none."""

def finish_dataset(dataset: d.DatasetDef, folder: _File) -> None:
    """Joins the scenes' COCO annotations."""
